// A loop whose body is followed once, from a state that stands for any round's, and is then closed.
#pragma once

#include <optional>
#include <vector>

#include "client/offload/lift/changing_slots.h"
#include "client/offload/lift/machine.h"
#include "client/offload/lift/recurrences.h"

namespace hearth::offload::lift {

// The way to a block.
struct Edge {
  BlockId target;
  // The instruction that takes it.
  uint64_t origin;
  Value when;
  State state;
};

class OpenLoop {
 public:
  // The effects that the trace gains from now on are its body's. It is in the loops `outer`.
  OpenLoop(Trace& trace, const Edge& entry, const SlotSet& changing, int number, LoopMask outer);

  const State& at_head() const { return at_head_; }
  LoopMask loops() const { return round_.loops; }

  // Takes the way round, if there is one, and the ways out, each to a block of its own. Gives those
  // as they are seen from outside the loop, or nothing if it refuses.
  std::vector<Edge> Close(const std::optional<Edge>& back, std::vector<Edge> exits);

 private:
  std::vector<Recurrence> FindRecurrences(const std::optional<Edge>& back,
                                          const std::vector<Edge>& exits);
  // A condition of the body, with the exit test put as a bound on the counter.
  Value ByCounter(Value when);
  void CheckSteadySlots(const Edge& back, Rewriter& solved);
  // What follows from a condition and is the same in every round, and the last round if that holds.
  Value Steady(Value condition);
  Value LastIf(Value steady);
  // What a value of the last round is after the loop.
  Value Afterwards(Value value);
  Value InLastRound(Value value);
  Value Keep(Value value);
  void Write();

  // A variable of the nest. It is read at the head, after the loop, or both.
  struct Variable {
    Value first;
    Value next;
    Value at_head;
    Value after;
  };

  Trace& trace_;
  Values& values_;
  const Edge& entry_;
  const SlotSet& changing_;
  LoopMask outer_;
  size_t first_effect_;
  State at_head_;
  absl::flat_hash_map<Value, int> heads_;
  Round round_;
  uint64_t origin_ = 0;
  Value last_ = nullptr;
  std::optional<Rewriter> in_last_round_;
  std::vector<Variable> variables_;
};

}  // namespace hearth::offload::lift
