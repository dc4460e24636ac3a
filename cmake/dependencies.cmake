include(${CMAKE_CURRENT_LIST_DIR}/core_dependencies.cmake)

if(STALLVIEW_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
    find_package(QCustomPlotQt6 REQUIRED)
    find_package(CLI11 REQUIRED)
endif()
