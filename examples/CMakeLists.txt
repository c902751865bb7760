add_executable(hearth_tour tour.cc)
target_link_libraries(hearth_tour PRIVATE hearth_client)
