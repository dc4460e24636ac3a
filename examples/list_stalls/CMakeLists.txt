cmake_minimum_required(VERSION 3.25)
project(ListStalls LANGUAGES CXX)

find_package(Stallview 0.1 REQUIRED)

add_executable(list_stalls list_stalls.cpp)
target_link_libraries(list_stalls PRIVATE Stallview::core)
