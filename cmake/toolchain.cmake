# -O3 costs build time and measures no faster here.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
                    -Wno-missing-field-initializers -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 reports these inside its own std::string and std::variant.
    add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-maybe-uninitialized)
    # Collecting its garbage below 600 MB only costs GCC time.
    add_compile_options(--param=ggc-min-heapsize=600000)
    # From GCC 13, -O2 implies these on x86, and a precompiled header must agree on them at every level.
    include(CheckCXXCompilerFlag)
    check_cxx_compiler_flag(-munroll-only-small-loops STALLVIEW_UNROLLS_SMALL_LOOPS)
    if(STALLVIEW_UNROLLS_SMALL_LOOPS)
        add_compile_options(-munroll-only-small-loops -mvzeroupper)
    endif()
endif()
if(STALLVIEW_WERROR)
    add_compile_options(-Werror)
endif()

if(STALLVIEW_SANITIZE)
    add_compile_options(-fsanitize=${STALLVIEW_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${STALLVIEW_SANITIZE})
    add_compile_definitions(STALLVIEW_SANITIZED _GLIBCXX_ASSERTIONS)
endif()

# moc needs no library, and waiting for one would leave cores idle.
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)

# Every source file below the calling folder belongs to its target.
function(stallview_glob_sources result)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS *.cpp *.h)
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# With CMAKE_UNITY_BUILD, each folder of the target is one translation unit, as in the lint.
function(stallview_unite_folders target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER "${folder}" group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
    endforeach()
endfunction()

function(stallview_precompile target)
    stallview_unite_folders(${target})
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
endfunction()

# Compiles the given folders as one unit, at a lower level. Both shorten the first build: every unit
# spends about two seconds on the same templates. It is for code that reads a trace a few times at
# most, or draws one frame's worth of it.
function(stallview_compile_cheaply target level)
    string(MAKE_C_IDENTIFIER "${ARGV2}" group)
    foreach(folder IN LISTS ARGN)
        file(GLOB sources ${folder}/*.cpp)
        set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${group}")
    endforeach()
    set_source_files_properties(
        ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
        PROPERTIES GENERATED ON COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:${level}>)
endfunction()
