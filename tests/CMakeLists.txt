find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp support/*.h)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC stallview_core Qt6::Test rapidcheck
                      simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB PkgConfig::ISAL PkgConfig::ZSTD)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# Programs share this library's precompiled header, which GCC rejects if they use -fPIE instead.
target_compile_options(test_support PUBLIC -fPIC)
stallview_precompile(test_support)

if(STALLVIEW_GUI)
    file(GLOB support_sources CONFIGURE_DEPENDS gui/support/*.cpp gui/support/*.h)
    add_library(gui_test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
    target_link_libraries(gui_test_support PUBLIC test_support stallview_app)
    stallview_precompile(gui_test_support)
endif()

add_custom_target(tests)
add_custom_target(benchmarks)

# This overrides the exit status, so it must match neither a failure nor a sanitizer's last words.
set(lacks_samples "needs the samples in .*, 0 failed, .*Finished testing of [A-Za-z]+ \\*+\n$")

# One program for each tests/KIND/**/NAME_test.cpp. KIND says what it needs: core links the core
# alone, cli also runs the stallview program, and gui links the window.
set(kinds core)
if(STALLVIEW_GUI)
    list(APPEND kinds cli gui)
endif()
foreach(kind IN LISTS kinds)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${kind}/*_test.cpp)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        add_executable(${name} EXCLUDE_FROM_ALL ${file})
        set_target_properties(${name} PROPERTIES AUTOMOC ON UNITY_BUILD OFF)
        # A test spends its time in the libraries, so optimising its own code only slows the build.
        target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-Og>)
        set(support test_support)
        if(kind STREQUAL "gui")
            set(support gui_test_support)
        endif()
        target_link_libraries(${name} PRIVATE ${support})
        target_precompile_headers(${name} REUSE_FROM ${support})
        if(kind STREQUAL "cli")
            add_dependencies(${name} stallview)
        endif()
        add_dependencies(tests ${name})
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${kind} TIMEOUT 600
                             ENVIRONMENT "QT_QPA_PLATFORM=offscreen"
                             SKIP_REGULAR_EXPRESSION "${lacks_samples}")
    endforeach()
endforeach()

if(STALLVIEW_SANITIZE STREQUAL "thread")
    include(tsan/thread_tests.cmake)
endif()

if(STALLVIEW_GUI)
    file(GLOB files CONFIGURE_DEPENDS bench/*_bench.cpp)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        add_executable(${name} EXCLUDE_FROM_ALL ${file})
        target_link_libraries(${name} PRIVATE gui_test_support)
        target_precompile_headers(${name} REUSE_FROM gui_test_support)
        add_dependencies(${name} stallview)
        add_dependencies(benchmarks ${name})
    endforeach()
endif()
