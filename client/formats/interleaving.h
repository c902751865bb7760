// Orders variables by depth-first walks from a circuit's roots, with Fujii's interleaving: a
// variable that a later walk finds goes next to the old ones that the walk found it with.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "client/formats/gates.h"

namespace hearth::formats {

struct Walks {
  // In the order to take them.
  absl::Span<const uint32_t> roots;
  // For each node. A gate's fan-ins are taken by rising key.
  absl::Span<const int32_t> keys;
  // For each node, set if it says nothing about what belongs beside it.
  absl::Span<const uint8_t> hubs;
  // For each variable, a root to take early once the variable is found, or 0.
  absl::Span<const uint32_t> sequels;
};

// Every variable, from the top down, with those that no root reads last. Takes each gate once.
std::vector<uint32_t> Interleave(const FaninTable& fanins, uint32_t variable_count,
                                 const Walks& walks);

}  // namespace hearth::formats
