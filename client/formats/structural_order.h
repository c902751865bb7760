// Derives a variable order from a circuit's structure alone, without building any diagram.
#pragma once

#include <cstdint>
#include <vector>

#include "client/formats/netlist.h"

namespace hearth::formats {

// Every variable, from the top down, in an order that suits all of the netlist's outputs, next
// states, bad states and constraints. A latch lies near the variables that its next state reads.
// The same netlist always gets the same order.
std::vector<uint32_t> StructuralOrder(const Netlist& netlist);

}  // namespace hearth::formats
