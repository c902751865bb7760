// immer's map, a persistent trie, on the work of version_tree.h.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "bench/structures/version_tree.h"

namespace hearth::bench {

// Seconds and bytes for one version, or one lookup.
struct TrieCosts {
  double update = 0;
  double lookup = 0;
  double shared_lookup = 0;  // On all the cores.
  double bytes = 0;
};

// Absent if immer was not built.
absl::StatusOr<std::optional<TrieCosts>> MeasureTrie(Shape shape, uint64_t versions);

}  // namespace hearth::bench
