// The order of a manager's variables. Level 0 is the top.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

// Entry i is about both variable i and level i. Numbers are stored XORed with i, so that zeros, and
// the entries past the region's end, put each variable at its own number. New variables then need
// no work on the device.
struct OrderEntry {
  Level level;
  uint32_t variable;
  uint32_t group;
};

class Order {
 public:
  HEARTH_FN explicit Order(Frame frame) : entries_(frame.region<OrderEntry>(kOrderRegion)) {}

  HEARTH_FN Level LevelOf(uint32_t variable) const { return Entry(variable).level ^ variable; }
  HEARTH_FN uint32_t VariableAt(Level level) const { return Entry(level).variable ^ level; }
  HEARTH_FN uint32_t GroupOf(uint32_t variable) const { return Entry(variable).group; }

  // These two need ReserveOrder.
  HEARTH_FN void Put(uint32_t variable, Level level) const {
    entries_[variable].level = level ^ variable;
    entries_[level].variable = variable ^ level;
  }
  HEARTH_FN void SetGroup(uint32_t variable, uint32_t group) const {
    entries_[variable].group = group;
  }

 private:
  HEARTH_FN OrderEntry Entry(uint32_t i) const {
    return i < entries_.size() ? entries_[i] : OrderEntry{};
  }

  Span<OrderEntry> entries_;
};

HEARTH_FN inline Step ReserveOrder(Team team, Frame frame) {
  return Reserve<OrderEntry>(team, frame, kOrderRegion, VariableCount(frame));
}

// Fills an output with the variables from the top down, and calls `then` in a Once.
template <typename Then>
HEARTH_FN Step WriteOrderPass(Team team, Frame frame, int output, Then then) {
  const uint32_t count = VariableCount(frame);
  HEARTH_TRY(ReserveOutput(team, frame, output, count));
  const Order order(frame);
  const Span<uint32_t> variables = frame.output<uint32_t>(output);
  return MapPass(
      team, frame, count, [&](Index level) { variables[level] = order.VariableAt(level); },
      [&] {
        frame.SetLength(output, count);
        then();
      });
}

}  // namespace hearth::kernels::bdd
