// Reads a diagram in DDDMP text as a circuit.
#pragma once

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// The inputs are in the diagram's order, the outputs are its roots, and each node is a gate.
absl::StatusOr<Netlist> ReadDddmp(const TextFile& file);

}  // namespace hearth::formats
