file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(hearth ${sources})
set_source_files_properties(grammar.cc PROPERTIES COMPILE_DEFINITIONS
                                                  HEARTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  hearth PRIVATE hearth_logic hearth_offload absl::flat_hash_set absl::function_ref absl::int128
                 absl::str_format CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::gmp PNG::PNG
                 Threads::Threads)
