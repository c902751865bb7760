add_executable(
  hearth
  answer.cc
  array_commands.cc
  bdd_commands.cc
  catalog_commands.cc
  command_line.cc
  invocation.cc
  main.cc
  private_daemon.cc
  queue_commands.cc)
set_source_files_properties(command_line.cc PROPERTIES COMPILE_DEFINITIONS
                                                       HEARTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(hearth PRIVATE hearth_client hearth_formats absl::str_format CLI11::CLI11
                                     nlohmann_json::nlohmann_json PkgConfig::gmp)
