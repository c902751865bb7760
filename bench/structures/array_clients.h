// Clients that use an array a little at a time, for long. Each gives a row's figures.
#pragma once

#include <string>

#include "bench/structures/version_tree.h"

namespace hearth::bench {

// An update of the newest version and then a lookup in the result, over and over.
absl::StatusOr<std::string> PairsInOneProgram(const Rig& rig, const VersionTree& tree);
absl::StatusOr<std::string> PairsInCalls(const Rig& rig, const VersionTree& tree);

// A chain of updates, of which only the last thousand versions are kept.
absl::StatusOr<std::string> SlidingWindow(const Rig& rig);

}  // namespace hearth::bench
