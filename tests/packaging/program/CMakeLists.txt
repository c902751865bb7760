# A user's project, which knows Hearth only as it is installed. docs/install.md shows these lines.
cmake_minimum_required(VERSION 3.25)
project(Program CXX)

find_package(Hearth 0.1 REQUIRED)
add_executable(program main.cc)
target_link_libraries(program PRIVATE Hearth::client Hearth::formats)
