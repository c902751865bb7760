// The priority queue as a search on the device uses it: each round deletes the whole root, so the
// root is never sorted. A search must therefore correct its labels, and may not depend on which of
// the least entries come together. Any team can run one, a lone block too.
//
//   while (!frontier.empty()) {
//     if (!frontier.ready()) { frontier.Prepare(team); continue; }
//     ForEach(team, frontier.batch().size(), ... frontier.Push(successor) ...);
//     team.Once([&] { frontier.EndRound(); });
//   }
//
// A successor within the root's bound joins the next round, and any other the leaves. When the root
// runs out, or grows too wide, it is refilled with the least entries, whose greatest is the new
// bound. So this is delta-stepping, with each delta chosen to give the team enough to do.
#pragma once

#include "kernels/combinators/map.h"
#include "kernels/combinators/vote.h"
#include "kernels/heap/entry.h"
#include "kernels/heap/refill.h"

namespace hearth::kernels::heap {

class Frontier {
 public:
  using Item = Entry<uint64_t>;

  // Zeros are an empty queue. It may lie in a block's arena, past the first 64 KiB. A search begins
  // by pushing its sources, and ending that round.
  struct State {
    RefillState<Item> refill;
    // Items change these two: what this round has pushed to the root, and to the leaves.
    uint32_t near;
    uint32_t far;
    Index leaves;
    uint64_t bound_complement;
    uint64_t floor;
    uint32_t batch;
    // Entries of the root that are yet to go back to the leaves.
    uint32_t spilled;
    uint8_t side;
    bool overflowed;
  };

  // Each part may move or grow while the frontier is ready and the round has pushed nothing.
  struct Memory {
    // Room for every entry that is queued at once, the batch aside.
    Span<Item> leaves;
    // Three of one size, RootRoom.
    Span<Item> even;
    Span<Item> odd;
    Span<Item> spare;
  };

  HEARTH_FN static Index RootRoom(Index leaves, Index width) {
    return Max(kSwing * width, 2 * DivideUp(leaves, kLeavesPerRoom));
  }

  // A refill takes about `width` entries, or more of a large queue. A wider one makes for fewer
  // rounds, and more labels to correct.
  HEARTH_FN Frontier(State& state, const Memory& memory, Index width)
      : state_(&state),
        memory_(memory),
        width_(width),
        bound_(~state.bound_complement),
        root_(state.side == 0 ? memory.even : memory.odd),
        next_(state.side == 0 ? memory.odd : memory.even),
        held_(state.leaves) {}

  // A Frontier is a view, good until the next EndRound or Prepare: make a new one after each.

  HEARTH_FN Index size() const { return state_->leaves + state_->spilled + state_->batch; }
  HEARTH_FN bool empty() const { return size() == 0; }
  HEARTH_FN bool ready() const { return state_->batch != 0; }
  HEARTH_FN Span<const Item> batch() const { return root_.First(state_->batch); }
  // No queued key is less, provided that no successor's key is less than its parent's.
  HEARTH_FN uint64_t floor() const { return state_->floor; }
  // The leaves had no room, so entries are lost. The search must start again with more.
  HEARTH_FN bool overflowed() const { return state_->overflowed; }

  // From an item. A round, which may take many steps, pushes fewer than 2^32.
  HEARTH_FN void Push(Item item) const {
    const bool near = item.key <= bound_;
    uint32_t place = Claim(near ? state_->near : state_->far);
    if (near) {
      if (place < next_.size()) {
        next_[place] = item;
        return;
      }
      place = AtomicAdd(state_->far, 1);
    }
    if (held_ + place < memory_.leaves.size()) memory_.leaves[held_ + place] = item;
  }

  // Pushes the items whose bits are set, with two atomics for a warp. All its lanes call.
  template <uint32_t kCount>
  HEARTH_FN void PushTogether(const Item (&items)[kCount], uint32_t bits) const {
    uint32_t near = 0;
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kCount; ++i) near |= (items[i].key <= bound_ ? 1U << i : 0) & bits;
    uint32_t place = ClaimTogether(state_->near, BitCount(near));
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kCount; ++i) {
      if ((near >> i & 1) == 0 || place >= next_.size()) continue;
      next_[place++] = items[i];
      bits ^= 1U << i;
    }
    if (!AnyInWarp(bits != 0)) return;
    Index leaf = held_ + ClaimTogether(state_->far, BitCount(bits));
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kCount; ++i) {
      if ((bits >> i & 1) != 0 && leaf < memory_.leaves.size()) memory_.leaves[leaf++] = items[i];
    }
  }

  // In a Once: how many entries this round has pushed.
  HEARTH_FN uint32_t pushed() const {
    return state_->far + static_cast<uint32_t>(Min<Index>(state_->near, next_.size()));
  }

  // Between rounds a search may rearrange the leaves, and then in a Once keep only the first few.
  HEARTH_FN Span<Item> leaves() const { return memory_.leaves.First(held_); }
  HEARTH_FN void KeepLeaves(Index count) const { state_->leaves = count; }

  // In a Once between rounds: lowers the root's bound, so that more successors wait in the leaves.
  HEARTH_FN void Narrow(uint64_t bound) const { state_->bound_complement = ~Min(bound, bound_); }

  // In a Once: deletes the batch.
  HEARTH_FN void EndRound() const {
    State& state = *state_;
    const uint32_t pushed = state.near;
    const auto near = static_cast<uint32_t>(Min<Index>(pushed, next_.size()));
    const Index leaves = held_ + state.far;
    const bool spills = pushed > Min(next_.size(), kSwing * Wanted(leaves));
    state.near = state.far = 0;
    state.side ^= 1;
    state.overflowed = leaves + near > memory_.leaves.size();
    state.leaves = state.overflowed ? 0 : leaves;
    state.batch = spills || state.overflowed ? 0 : near;
    state.spilled = spills && !state.overflowed ? near : 0;
    if (pushed == 0) state.floor = bound_;
  }

  // One bounded step towards being ready, which ends with a barrier. The queue is not empty.
  HEARTH_FN void Prepare(Team team) const {
    State& state = *state_;
    if (state.spilled != 0) return Spill(team);
    const Span<Index> gaps(reinterpret_cast<Index*>(next_.data()), next_.size());
    Refill(team, state.refill, {memory_.leaves.First(held_), root_, memory_.spare, gaps},
           Wanted(held_), ByKey{}, [&](Index taken) {
             state.leaves -= taken;
             state.batch = static_cast<uint32_t>(taken);
             state.bound_complement = state.leaves == 0 ? 0 : ~state.refill.pivot.key;
           });
  }

 private:
  // The root may grow to this many times what a refill wants.
  static constexpr Index kSwing = 4;

  struct ByKey {
    HEARTH_FN bool operator()(Item a, Item b) const { return a.key < b.key; }
  };

  // A share of a large queue, so that reading all the leaves costs little for each entry taken.
  HEARTH_FN Index Wanted(Index leaves) const {
    return Max(width_, DivideUp(leaves, kLeavesPerRoom));
  }

  HEARTH_FN void Spill(Team team) const {
    const Index count = Min(Index{state_->spilled}, StreamChunk(team));
    const Index first = state_->spilled - count;
    ForEach(team, count, [&](Index i) { memory_.leaves[held_ + i] = root_[first + i]; });
    team.Once([&] {
      state_->leaves += count;
      state_->spilled = static_cast<uint32_t>(first);
    });
  }

  State* state_;
  Memory memory_;
  Index width_;
  uint64_t bound_;
  Span<Item> root_;
  Span<Item> next_;
  Index held_;
};

}  // namespace hearth::kernels::heap
