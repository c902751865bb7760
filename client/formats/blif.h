// Reads one flat model in the Berkeley Logic Interchange Format.
#pragma once

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

absl::StatusOr<Netlist> ReadBlif(const TextFile& file);

}  // namespace hearth::formats
