// Reads a graph from rows of FROM TO, or of FROM TO WEIGHT.
#pragma once

#include "absl/status/statusor.h"
#include "client/formats/graph_file.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// The vertices are those that the rows name. With no weights, each arc weighs 1. A row
// whose type is "undirected" gives two arcs.
absl::StatusOr<GraphFile> ReadEdgeList(const TextFile& file);

}  // namespace hearth::formats
