// Reads clauses in the DIMACS CNF format.
#pragma once

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// The inputs are x1, x2, ..., and the one output is "f".
absl::StatusOr<Netlist> ReadCnf(const TextFile& file);

}  // namespace hearth::formats
