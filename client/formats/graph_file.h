// Reads a weighted graph from a DIMACS file or an edge list.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/decimal.h"
#include "client/formats/text_file.h"
#include "client/formats/vertex_numbers.h"

namespace hearth::formats {

// The columns have a row for each arc, in the file's order. Tails and heads are indices.
struct GraphFile {
  VertexNumbers vertices;
  std::vector<uint32_t> tails;
  std::vector<uint32_t> heads;
  DecimalColumn weights;
  // Whether the file says that every arc also leads back. The columns have it one way.
  bool undirected = false;
  // What the user should know of how the file was read.
  std::vector<std::string> warnings;
};

// The content tells the format. The path "-" is standard input.
absl::StatusOr<GraphFile> ReadGraph(const std::string& path);
absl::StatusOr<GraphFile> ReadGraph(const TextFile& file);

}  // namespace hearth::formats
