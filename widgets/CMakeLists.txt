stallview_glob_sources(sources)
add_library(stallview_widgets STATIC ${sources})
set_target_properties(stallview_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(stallview_widgets
    PUBLIC stallview_core Qt6::Widgets Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6)
# A QCustomPlot that was built for an older Qt crashes if it finds our copies of Qt's templates.
# A sanitizer's runtime is a static library too, and its malloc must stay visible.
if(NOT STALLVIEW_SANITIZE)
    target_link_options(stallview_widgets INTERFACE LINKER:--exclude-libs,ALL)
endif()
stallview_precompile(stallview_widgets)
stallview_compile_cheaply(stallview_widgets -O1 charts tables)
stallview_compile_cheaply(stallview_widgets -O1 state stalls)
stallview_compile_cheaply(stallview_widgets -O1 timeline figure)
stallview_compile_cheaply(stallview_widgets -Og inspect compare sql)
stallview_compile_cheaply(stallview_widgets -Og common panels print)
