# The parsers outside the core are compiled in, so that no sanitizer build needs the whole window.
find_package(Qt6 6.4 REQUIRED COMPONENTS Gui)
add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL
    targets.cpp arguments_target.cpp format_target.cpp view_target.cpp mutator.cpp properties.cpp
    ${PROJECT_SOURCE_DIR}/app/commands/grapher_words.cpp
    ${PROJECT_SOURCE_DIR}/widgets/state/arrangement.cpp
    ${PROJECT_SOURCE_DIR}/widgets/state/view_file.cpp)
target_link_libraries(fuzz_targets PUBLIC stallview_core
                      PRIVATE Qt6::Gui simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB)
# They share most of their headers.
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(STALLVIEW_TESTS)
    add_library(fuzz_seeds STATIC EXCLUDE_FROM_ALL seeds.cpp)
    target_link_libraries(fuzz_seeds PUBLIC test_support)
    add_executable(write_fuzz_seeds EXCLUDE_FROM_ALL write_seeds.cpp)
    target_link_libraries(write_fuzz_seeds PRIVATE fuzz_seeds)
    target_link_libraries(fuzz_replay_test PRIVATE fuzz_targets fuzz_seeds)
endif()

if(STALLVIEW_FUZZ)
    add_executable(fuzzer fuzzer.cpp ../support/cmssw_simulation.cpp ../support/files.cpp
                   ../support/traces.cpp)
    set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_link_libraries(fuzzer PRIVATE fuzz_targets ZLIB::ZLIB)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
