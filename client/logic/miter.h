// Joins two circuits into one that has a bad state wherever they differ. It needs no daemon.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/logic/reach.h"

namespace hearth::logic {

enum class Matching : uint8_t { kByName, kByPosition };

struct Miter {
  // A's inputs; A's latches as "A:NAME", then B's as "B:NAME"; and under A's name for it, a bad
  // state for each pair of outputs, of bad states and of constraints.
  formats::Netlist netlist;
  // B's name for each of those pairs.
  std::vector<std::string> names_in_b;
  // Each undetermined latch of A's with the one of B's that corresponds to it, if that is
  // undetermined too. Latches correspond by position if pins do and the circuits have as many, and
  // otherwise by name.
  LatchPairs equal_at_start;
  // A variable order that suits both circuits.
  std::vector<uint32_t> order;
};

// Fails with InvalidArgument unless every pin has a partner. Latches need none.
absl::StatusOr<Miter> MakeMiter(const formats::Netlist& a, const formats::Netlist& b,
                                Matching matching);

}  // namespace hearth::logic
