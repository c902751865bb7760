add_library(
  hearth_client STATIC
  array.cc
  bdd.cc
  bdd_diagram.cc
  bdd_models.cc
  circuit.cc
  client.cc
  draft.cc
  failure.cc
  graph.cc
  grid.cc
  knapsack.cc
  paging.cc
  program.cc
  program_array.cc
  program_bdd.cc
  program_queue.cc
  program_search.cc
  queue.cc
  release_queue.cc
  results.cc
  selection.cc
  session.cc
  structure.cc
  transport.cc
  vector.cc
  wire.cc)
target_include_directories(hearth_client PUBLIC include)
target_link_libraries(
  hearth_client
  PUBLIC absl::span absl::status absl::statusor absl::time
  PRIVATE hearth_proto absl::cleanup absl::cord absl::flat_hash_map absl::function_ref
          absl::inlined_vector absl::strings Threads::Threads)
