// Cuts from a circuit the part that some of its signals need.
#pragma once

#include <hearth/circuit.h>

#include "absl/types/span.h"

namespace hearth::formats {

// A circuit with the same inputs, whose outputs are `roots`, and with no gate that they do not
// need.
Circuit Cone(const Circuit& logic, absl::Span<const Signal> roots);

}  // namespace hearth::formats
