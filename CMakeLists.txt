cmake_minimum_required(VERSION 3.25)
project(Hearth VERSION 0.1.0 LANGUAGES C CXX)

option(HEARTH_CUDA "Build the CUDA back end if nvcc is found" ON)
option(HEARTH_TESTS "Build the tests and benchmarks" ON)
option(HEARTH_WERROR "Treat warnings as errors" OFF)
set(HEARTH_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(kernels)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(examples)
if(HEARTH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

include(cmake/unity.cmake)
hearth_group_all_sources("${PROJECT_SOURCE_DIR}")
