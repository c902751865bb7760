add_executable(hearth_tour tour.cc)
target_link_libraries(hearth_tour PRIVATE hearth_client)

add_executable(hearth_interpreter interpreter/environments.cc interpreter/evaluator.cc
                                  interpreter/main.cc interpreter/syntax.cc)
target_link_libraries(hearth_interpreter PRIVATE hearth_client)

add_executable(hearth_search search/main.cc search/salesman.cc search/worker.cc)
target_link_libraries(hearth_search PRIVATE hearth_client)

add_executable(hearth_conjugate_gradient conjugate_gradient.cc)
target_link_libraries(hearth_conjugate_gradient PRIVATE hearth_client hearth_formats)
