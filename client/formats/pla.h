// Reads two-level logic in espresso's PLA format.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

struct Pla {
  uint32_t input_count = 0;
  uint32_t output_count = 0;
  // Each output is the OR of the cubes with 1 in its column. Cubes in no output are left out.
  CubeList on_set;
  // One for each pin, which is empty if the file has none.
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
};

absl::StatusOr<Pla> ReadPla(const TextFile& file);

// An AND gate for each cube, and an OR gate for each output.
Netlist ToNetlist(Pla pla);

}  // namespace hearth::formats
