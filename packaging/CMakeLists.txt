include(CMakePackageConfigHelpers)

# Component "development": the core as the CMake package Stallview.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Stallview)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/stallview)
set_target_properties(stallview_core PROPERTIES EXPORT_NAME core)
install(TARGETS stallview_core EXPORT StallviewTargets COMPONENT development
        INCLUDES DESTINATION ${header_folder})
install(EXPORT StallviewTargets NAMESPACE Stallview:: DESTINATION ${package_folder}
        COMPONENT development)
write_basic_package_version_file(StallviewConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES StallviewConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/StallviewConfigVersion.cmake
              ${PROJECT_SOURCE_DIR}/cmake/core_dependencies.cmake
        DESTINATION ${package_folder} COMPONENT development)

# The public headers are these and what they include: enough to load a trace and find its stalls.
set(pending core/load/loader.h core/analysis/stall_set.h
            core/base/error.h core/base/text.h core/base/units.h)
set(public_headers)
while(pending)
    list(POP_FRONT pending header)
    list(APPEND public_headers ${header})
    set(path ${PROJECT_SOURCE_DIR}/${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${path} DESTINATION ${header_folder}/${folder} COMPONENT development)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(STRINGS ${path} included REGEX "^#include \"core/")
    list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending ${included})
    list(REMOVE_ITEM pending ${public_headers})
endwhile()

if(NOT STALLVIEW_GUI)
    return()
endif()

# Component "runtime": the program and what makes a desktop and a shell know it.
function(stallview_install_file file folder)
    install(FILES ${file} DESTINATION ${folder} COMPONENT runtime ${ARGN})
endfunction()

install(TARGETS stallview COMPONENT runtime)
set(grapher_link ${CMAKE_CURRENT_BINARY_DIR}/edmStreamStallGrapher.py)
file(CREATE_LINK stallview ${grapher_link} SYMBOLIC)
stallview_install_file(${grapher_link} ${CMAKE_INSTALL_BINDIR})

set(data ${CMAKE_INSTALL_DATADIR})
stallview_install_file(stallview.desktop ${data}/applications)
stallview_install_file(stallview.metainfo.xml ${data}/metainfo
                       RENAME org.stallview.Stallview.metainfo.xml)
stallview_install_file(stallview.mime.xml ${data}/mime/packages RENAME stallview.xml)
stallview_install_file(${PROJECT_SOURCE_DIR}/resources/stallview.svg
                       ${data}/icons/hicolor/scalable/apps)
stallview_install_file(stallview.1 ${CMAKE_INSTALL_MANDIR}/man1)
stallview_install_file(completion.bash ${data}/bash-completion/completions RENAME stallview)
stallview_install_file(completion.zsh ${data}/zsh/site-functions RENAME _stallview)
stallview_install_file(${PROJECT_SOURCE_DIR}/README.md ${data}/doc/stallview)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/stallview COMPONENT runtime)
