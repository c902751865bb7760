// Reads a graph in the DIMACS shortest-path format, `.gr`.
#pragma once

#include "absl/status/statusor.h"
#include "client/formats/graph_file.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// Whether a `p` or `a` line comes before any that starts with a number.
bool LooksLikeDimacsGraph(const TextFile& file);

absl::StatusOr<GraphFile> ReadDimacsGraph(const TextFile& file);

}  // namespace hearth::formats
