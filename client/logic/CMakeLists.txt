add_library(
  hearth_logic STATIC
  build.cc
  cluster.cc
  equivalence.cc
  miter.cc
  random_search.cc
  reach.cc
  relation.cc
  schedule.cc
  state_machine.cc)
target_link_libraries(
  hearth_logic
  PUBLIC hearth_client hearth_formats
  PRIVATE absl::flat_hash_map absl::strings)
