// Reads and-inverter graphs in AIGER 1.9, text or binary.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/netlist.h"

namespace hearth::formats {

// The bytes of a binary file are as they were saved, and those of a text file have been decoded.
absl::StatusOr<Netlist> ReadAiger(const std::string& name, absl::string_view bytes);

bool IsBinaryAiger(absl::string_view bytes);

}  // namespace hearth::formats
