add_executable(hearth_queue_recorder history.cc recorder.cc)
target_link_libraries(hearth_queue_recorder PRIVATE hearth_client)

target_sources(hearth_tests PRIVATE checker.cc checker_test.cc history.cc recorded_test.cc)
add_dependencies(hearth_tests hearth_queue_recorder)
