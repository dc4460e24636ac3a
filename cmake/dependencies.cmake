include(${CMAKE_CURRENT_LIST_DIR}/core_dependencies.cmake)

# These are headers in the system's own folder, so nothing has to link them.
find_package(utf8cpp REQUIRED)
find_package(date REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

if(STALLVIEW_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
    find_package(QCustomPlotQt6 REQUIRED)
    find_package(CLI11 REQUIRED)
endif()
