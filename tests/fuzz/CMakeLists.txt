add_executable(fuzzer fuzzer.cpp)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fuzzer PRIVATE stallview_core)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
