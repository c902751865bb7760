// Chooses the order in which a CNF's clauses are joined, which decides whether it can be built.
#pragma once

#include <hearth/circuit.h>

#include "client/formats/gates.h"

namespace hearth::formats {

// Adds the AND of the clauses, each a list of literals over the inputs of `logic`.
Signal JoinClauses(const FaninTable& clauses, Circuit& logic);

}  // namespace hearth::formats
