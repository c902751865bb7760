// Parses formulas as people type them, such as `(a & !b) | c`. Errors give the column.
#pragma once

#include <hearth/circuit.h>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/netlist.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// The inputs are the formula's names, in order of first appearance, and the one output is "f".
absl::StatusOr<Netlist> ParseFormula(absl::string_view formula);
absl::StatusOr<Netlist> ReadFormula(const TextFile& file);

// Adds the gates of a formula over the names of `netlist`'s outputs, variables and bad states,
// and words that only one latch's name has, which are tried in that order. A formula that is
// exactly one such name needs no quotes, whatever characters it has. Adds no pin, and on failure
// changes nothing.
absl::StatusOr<Signal> AddFormula(absl::string_view formula, Netlist& netlist);

}  // namespace hearth::formats
