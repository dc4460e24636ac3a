stallview_glob_sources(sources)
# The CMSSW demo is a recorded log, which is compiled in so that the program needs no data files.
set(demo_path ${PROJECT_SOURCE_DIR}/resources/cmssw-demo.log)
file(READ ${demo_path} cmssw_demo_log)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${demo_path})
configure_file(formats/cmssw/demo/demo_log.cpp.in demo/demo_log.cpp @ONLY)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/demo/demo_log.cpp)
add_library(stallview_core STATIC ${sources})
add_library(Stallview::core ALIAS stallview_core)
target_compile_features(stallview_core PUBLIC cxx_std_20)
target_include_directories(stallview_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
set_source_files_properties(base/version.cpp PROPERTIES
    COMPILE_DEFINITIONS STALLVIEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(stallview_core
    PUBLIC Threads::Threads fmt::fmt
    PRIVATE simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA LibArchive::LibArchive
            PkgConfig::ISAL PkgConfig::ZSTD PkgConfig::LZ4 PkgConfig::RE2)
# glibc has iconv built in, but a prefix such as conda's hides its header behind GNU libiconv's.
find_library(STALLVIEW_ICONV iconv)
if(STALLVIEW_ICONV)
    target_link_libraries(stallview_core PRIVATE ${STALLVIEW_ICONV})
endif()
stallview_precompile(stallview_core)
stallview_compile_cheaply(stallview_core -O1 compare compare/noise)
stallview_compile_cheaply(stallview_core -O1 diagnosis/threads)
stallview_compile_cheaply(stallview_core -O1 load import/producers)
stallview_compile_cheaply(stallview_core -O1 report survey panels/gpu panels/threads)
stallview_compile_cheaply(stallview_core -O1
    formats/cmssw formats/cmssw/limits formats/cmssw/summaries formats/cmssw/verdict)
stallview_compile_cheaply(stallview_core -O1 formats/darshan/findings formats/darshan/causes)
stallview_compile_cheaply(stallview_core -O1
    formats/darshan formats/darshan/panels formats/darshan/simulation)
stallview_compile_cheaply(stallview_core -O1 formats/spinnaker formats/spinnaker/record)
stallview_compile_cheaply(stallview_core -O1 formats/spinnaker/diagnosis formats/spinnaker/panels)
# Under ASan the tests spend longer in an unoptimised core than it takes to optimise it.
if(STALLVIEW_SANITIZE MATCHES address)
    target_compile_options(stallview_core PRIVATE -O1)
endif()
