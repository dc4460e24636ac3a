# The tests in which threads meet: the target thread_tests, with the label "threads".
set(names decoding_test pipeline_test loader_test follow_test interrupted_load_test
          perfetto_test survey_test)
add_custom_target(thread_tests)
add_dependencies(thread_tests ${names} first_screen_test)
set_tests_properties(${names} PROPERTIES LABELS threads)

# Others of that program start a process, which ThreadSanitizer does not survive under Qt.
add_test(NAME painting_worker COMMAND first_screen_test aDraftOfManyLanesGivesWayToEveryLine)
set_tests_properties(painting_worker PROPERTIES LABELS threads TIMEOUT 600
                     ENVIRONMENT "QT_QPA_PLATFORM=offscreen")

target_sources(gui_test_support INTERFACE ${CMAKE_CURRENT_LIST_DIR}/qt_handovers.cpp)
target_link_options(gui_test_support INTERFACE
    LINKER:--wrap=_ZN11QThreadPool5startESt8functionIFvvEEi
    LINKER:--wrap=_ZN11QThreadPool11waitForDoneEi
    LINKER:--wrap=_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv)
