// Reads two-level logic in espresso's PLA format.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>

#include "absl/status/statusor.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

struct Pla {
  static constexpr uint32_t kMaxOutputs = 1 << 20;

  uint32_t input_count = 0;
  uint32_t output_count = 0;
  // Each output is the OR of the cubes with 1 in its column. Cubes in no output are left out.
  CubeList on_set;

  bool operator==(const Pla&) const = default;
};

absl::StatusOr<Pla> ReadPla(const TextFile& file);

}  // namespace hearth::formats
