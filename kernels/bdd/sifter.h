// Decides which levels to swap next, to sift a unit: a variable, or a group of them.
//
// The unit goes towards the nearer end of the order, then towards the other, and then back to where
// the nodes were fewest. It turns round early where they have grown by a fifth, or where those in
// the levels that it has passed, which it cannot change, are already too many.
#pragma once

#include "kernels/bdd/swap.h"

namespace hearth::kernels::bdd {

inline constexpr uint32_t kNoSwap = UINT32_MAX;

// In kSequenceRegion, from the top down: the layers that take part in a reordering, and the levels
// that they share out.
struct Position {
  Level label;
  Level level;
};

class Sequence {
 public:
  HEARTH_FN explicit Sequence(Frame frame)
      : positions_(frame.region<Position>(kSequenceRegion)),
        layers_(frame.region<Layer>(kLayerRegion)) {}

  HEARTH_FN Position& operator[](uint32_t position) const { return positions_[position]; }
  HEARTH_FN Layer& layer(uint32_t position) const { return layers_[positions_[position].label]; }

  HEARTH_FN uint32_t NodesIn(uint32_t first, uint32_t count) const {
    uint32_t nodes = 0;
    for (uint32_t i = 0; i < count; ++i) nodes += layer(first + i).count;
    return nodes;
  }

 private:
  Span<Position> positions_;
  Span<Layer> layers_;
};

// For use in a Once.
class Sifter {
 public:
  // The unit is at `top`, with `above` of the `live` nodes over it, in a sequence of `length`.
  HEARTH_FN void Begin(uint32_t top, uint32_t size, uint32_t length, uint32_t above,
                       uint32_t live) {
    *this = {};
    top_ = best_top_ = top;
    size_ = size;
    above_ = above;
    best_ = least_ = live;
    down_ = length - (top + size) < top;
  }

  // Whether the unit is part of the way past another, and so nearly there that it should go on
  // after a cancel rather than split a group. `pending` says that the last swap given is not done.
  HEARTH_FN bool IsNearlyPast(bool pending) const {
    constexpr uint32_t kFewSwaps = 64;
    const uint32_t done = step_ - (pending ? 1 : 0);
    return done != 0 && done != size_ * neighbour_ && size_ * neighbour_ - done <= kFewSwaps;
  }

  // The position of the upper of the next two layers to swap, or kNoSwap when the unit has its
  // place. It tries no position that is more than `budget` swaps on.
  HEARTH_FN uint32_t Next(const Sequence& sequence, uint32_t length, uint32_t live,
                          uint32_t budget) {
    if (step_ == size_ * neighbour_) {
      if (neighbour_ != 0) Arrive(sequence, live);
      if (!Depart(sequence, length, live, budget)) return kNoSwap;
    }
    // Each layer of the lower unit in turn rises through the upper one.
    const uint32_t upper = down_ ? size_ : neighbour_;
    const uint32_t step = step_++;
    return (down_ ? top_ : top_ - neighbour_) + step / upper + (upper - 1 - step % upper);
  }

 private:
  enum Leg : uint8_t { kNearer, kFarther, kBack };

  HEARTH_FN void Arrive(const Sequence& sequence, uint32_t live) {
    if (down_) above_ += sequence.NodesIn(top_, neighbour_);
    top_ = down_ ? top_ + neighbour_ : top_ - neighbour_;
    least_ = Min(least_, live);
    if (live < best_) best_top_ = top_;
    best_ = Min(best_, live);
  }

  HEARTH_FN bool Depart(const Sequence& sequence, uint32_t length, uint32_t live, uint32_t budget) {
    while (leg_ != kBack && !IsWorthGoingOn(sequence, length, live, budget)) {
      leg_ = leg_ == kNearer ? kFarther : kBack;
      down_ = leg_ == kBack ? best_top_ > top_ : !down_;
      least_ = live;
    }
    if (leg_ == kBack && top_ == best_top_) return false;
    neighbour_ = NextUnitSize(sequence);
    if (!down_) above_ -= sequence.NodesIn(top_ - neighbour_, neighbour_);
    step_ = 0;
    return true;
  }

  HEARTH_FN uint32_t NextUnitSize(const Sequence& sequence) const {
    return sequence.layer(down_ ? top_ + size_ : top_ - 1).unit_size;
  }

  HEARTH_FN bool IsWorthGoingOn(const Sequence& sequence, uint32_t length, uint32_t live,
                                uint32_t budget) const {
    if (top_ == (down_ ? length - size_ : 0) || live - least_ > least_ / 5) return false;
    if (size_ * NextUnitSize(sequence) > budget) return false;
    return (down_ ? above_ : live - above_ - sequence.NodesIn(top_, size_)) < best_;
  }

  uint32_t top_;
  uint32_t size_;
  uint32_t above_;
  // The size of the unit that it is passing, and the swaps of that done.
  uint32_t neighbour_;
  uint32_t step_;
  uint32_t best_top_;
  uint32_t best_;
  // The fewest nodes on this leg.
  uint32_t least_;
  Leg leg_;
  bool down_;
};

}  // namespace hearth::kernels::bdd
