add_executable(
  hearth
  answer.cc
  array_commands.cc
  bdd_commands.cc
  catalog_commands.cc
  checking_commands.cc
  circuit_job.cc
  command_line.cc
  find_program.cc
  graphviz.cc
  invocation.cc
  main.cc
  output_file.cc
  private_daemon.cc
  progress_line.cc
  queue_commands.cc)
set_source_files_properties(command_line.cc PROPERTIES COMPILE_DEFINITIONS
                                                       HEARTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  hearth PRIVATE hearth_logic absl::flat_hash_set absl::function_ref absl::str_format CLI11::CLI11
                 nlohmann_json::nlohmann_json PkgConfig::gmp Threads::Threads)
