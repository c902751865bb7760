// Reads a variable order: names, top first, parted by white space. `#` starts a comment.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"

namespace hearth::formats {

// Every variable of `netlist`, from the top down. Those that the file leaves out follow the rest,
// as declared. A name that is unknown or repeated is refused. The path "-" is standard input.
absl::StatusOr<std::vector<uint32_t>> ReadOrder(const std::string& path, const Netlist& netlist);

}  // namespace hearth::formats
