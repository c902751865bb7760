// Checks a diagram that is about to be written, and works out what every writer needs.
#pragma once

#include <hearth/diagram_text.h>

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

namespace hearth::formats {

struct DiagramLayout {
  // For each place in the order, from the top down, the nodes there.
  std::vector<std::vector<uint32_t>> rows;
  // One for each variable and each root.
  DiagramNames names;
};

absl::StatusOr<DiagramLayout> LayOut(const Diagram& diagram, const DiagramNames& names);

// Gives a name to each of the diagram's variables and roots that has none.
void FillNames(const Diagram& diagram, DiagramNames& names);

}  // namespace hearth::formats
