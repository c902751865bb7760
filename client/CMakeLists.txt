add_subdirectory(cpp)
add_subdirectory(formats)
add_subdirectory(logic)
add_subdirectory(cli)
