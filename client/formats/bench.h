// Reads the .bench format of the ISCAS circuits.
#pragma once

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// Every flip-flop starts at 0.
absl::StatusOr<Netlist> ReadBench(const TextFile& file);

}  // namespace hearth::formats
