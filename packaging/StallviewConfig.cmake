# The core is a static library, so its users link its dependencies too.
include(${CMAKE_CURRENT_LIST_DIR}/core_dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/StallviewTargets.cmake)
