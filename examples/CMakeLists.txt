add_executable(hearth_tour tour.cc)
target_link_libraries(hearth_tour PRIVATE hearth_client)

add_executable(hearth_interpreter interpreter/environments.cc interpreter/evaluator.cc
                                  interpreter/main.cc interpreter/syntax.cc)
target_link_libraries(hearth_interpreter PRIVATE hearth_client)

add_executable(hearth_search search/main.cc search/salesman.cc search/worker.cc)
target_link_libraries(hearth_search PRIVATE hearth_client)

add_executable(hearth_conjugate_gradient conjugate_gradient.cc)
target_link_libraries(hearth_conjugate_gradient PRIVATE hearth_client hearth_formats)

# A stripped library and a program for `hearth offload`. They take none of the project's options,
# such as a sanitizer's, since they stand for a stranger's.
add_library(hearth_example_kernels SHARED offload/kernels.c)
set_target_properties(
  hearth_example_kernels
  PROPERTIES COMPILE_OPTIONS "-O2;$<$<C_COMPILER_ID:Clang>:-fno-vectorize;-fno-slp-vectorize>"
             LINK_OPTIONS "-s;LINKER:--build-id"
             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_executable(hearth_loops offload/main.cc)
target_link_libraries(hearth_loops PRIVATE hearth_example_kernels)
set_target_properties(hearth_loops PROPERTIES COMPILE_OPTIONS "-O2;-Wall;-Wextra" LINK_OPTIONS ""
                                              BUILD_RPATH_USE_ORIGIN ON)
