#include "client/offload/lift/changing_slots.h"

#include <utility>

namespace hearth::offload::lift {
namespace {

// Takes nothing to change, goes through the blocks, and tries again until it finds nothing new.
class ChangeFinder {
 public:
  ChangeFinder(const Flow& flow, const FixedLoads& fixed, Trace& scratch)
      : flow_(flow), fixed_(fixed), scratch_(scratch), values_(scratch.values) {}

  std::map<BlockId, SlotSet> Find(const Region& function) {
    const State at_entry = StateAtEntry(values_);
    for (found_more_ = true; std::exchange(found_more_, false) && !scratch_.failed();) {
      scratch_.effects.clear();
      states_ = {{function.head, at_entry}};
      Visit(function);
    }
    return std::move(changing_);
  }

 private:
  Value Anything(int slot) {
    Value unknown = values_.Unknown(Kind::kVariable, Type::kU64, 0);
    return IsFlagSlot(slot) ? values_.IsZero(unknown) : unknown;
  }

  void Visit(const Region& region) {
    const SlotSet& changing = changing_[region.head];
    for (int slot = 0; slot < kSlots; ++slot) {
      if (changing[slot]) states_.at(region.head)[slot] = Anything(slot);
    }
    open_.insert(region.head);
    for (const auto& part : region.parts) {
      if (scratch_.failed()) return;
      std::visit([this](const auto& which) { Visit(which); }, part);
    }
    open_.erase(region.head);
  }

  void Visit(BlockId id) {
    State state = states_.at(id);
    Machine machine(scratch_, fixed_, state, values_.Truth(true), 0);
    for (const Instruction& instruction : flow_.blocks[id].instructions) {
      if (!scratch_.failed()) machine.Run(instruction);
    }
    for (const BlockId next : flow_.blocks[id].successors) Arrive(next, state);
  }

  void Arrive(BlockId id, const State& state) {
    State& known = states_.try_emplace(id, state).first->second;
    const bool goes_back = open_.contains(id);
    for (int slot = 0; slot < kSlots; ++slot) {
      if (known[slot] == state[slot]) continue;
      if (goes_back) {
        found_more_ |= !changing_[id][slot];
        changing_[id].set(slot);
      } else {
        known[slot] = Anything(slot);
      }
    }
  }

  const Flow& flow_;
  const FixedLoads& fixed_;
  Trace& scratch_;
  Values& values_;
  // At the start of each block that has been reached.
  std::map<BlockId, State> states_;
  // The heads of the loops round the block that it is at.
  std::set<BlockId> open_;
  std::map<BlockId, SlotSet> changing_;
  bool found_more_ = false;
};

}  // namespace

std::map<BlockId, SlotSet> FindChangingSlots(const Flow& flow, const Region& function,
                                             const FixedLoads& fixed, Trace& trace) {
  Trace scratch(trace.code);
  std::map<BlockId, SlotSet> changing = ChangeFinder(flow, fixed, scratch).Find(function);
  if (scratch.failed()) trace.refusal = scratch.refusal;
  return changing;
}

}  // namespace hearth::offload::lift
