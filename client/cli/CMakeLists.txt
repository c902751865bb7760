add_executable(
  hearth
  answer.cc
  array_changes.cc
  array_questions.cc
  bdd_commands.cc
  catalog_commands.cc
  checking_commands.cc
  circuit_job.cc
  command_line.cc
  complain.cc
  daemon_job.cc
  find_program.cc
  grammar.cc
  graphviz.cc
  invocation.cc
  knapsack_command.cc
  main.cc
  named_queue.cc
  named_version.cc
  output_file.cc
  path_command.cc
  private_daemon.cc
  progress_line.cc
  queue_commands.cc
  queue_push.cc
  route_command.cc
  route_picture.cc
  wide_payload.cc)
set_source_files_properties(grammar.cc PROPERTIES COMPILE_DEFINITIONS
                                                  HEARTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  hearth PRIVATE hearth_logic absl::flat_hash_set absl::function_ref absl::str_format CLI11::CLI11
                 nlohmann_json::nlohmann_json PkgConfig::gmp PNG::PNG Threads::Threads)
