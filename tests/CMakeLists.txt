find_package(GTest REQUIRED)
# The model for the BDD tests.
find_library(HEARTH_BUDDY bdd REQUIRED)

# One binary runs every test, against either back end.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS harness/*.cc kernels/*.cc nest/*.cc offload/lift/*.cc
     server/*.cc)
add_executable(hearth_tests ${sources})
# Tests are most of the code to compile, and little of the time to run.
target_compile_options(hearth_tests PRIVATE -O1 -g0)
target_link_libraries(hearth_tests PRIVATE hearth_client hearth_lift hearth_server PkgConfig::gmp
                                           "${HEARTH_BUDDY}" GTest::gmock_main)
add_dependencies(hearth_tests hearth hearthd)

add_subdirectory(client)
add_subdirectory(examples)
add_subdirectory(fuzz)
add_subdirectory(linearizability)
