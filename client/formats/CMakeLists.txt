add_library(
  hearth_formats STATIC
  aiger.cc
  bench.cc
  blif.cc
  clause_schedule.cc
  cnf.cc
  cone.cc
  dddmp.cc
  dddmp_notes.cc
  dddmp_writer.cc
  diagram_layout.cc
  dot_writer.cc
  formula.cc
  formula_tokens.cc
  gates.cc
  interleaving.cc
  lines.cc
  netlist.cc
  order_file.cc
  pla.cc
  pla_cubes.cc
  read.cc
  source.cc
  structural_order.cc
  text_file.cc
  wiring.cc)
target_link_libraries(
  hearth_formats
  PUBLIC hearth_client absl::strings
  PRIVATE absl::cleanup absl::flat_hash_map absl::flat_hash_set ZLIB::ZLIB)
