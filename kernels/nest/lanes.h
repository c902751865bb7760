// One thread's lanes of a sweep, and what each command that does not steer does to them.
#pragma once

#include <cstring>

#include "kernels/machine/frame.h"
#include "kernels/nest/code.h"

namespace hearth::kernels::nest {

inline constexpr bool kHasWarps = Team::kBlockThreads > 1;
inline constexpr uint32_t kThreadLanes = kHasWarps ? kCudaThreadLanes : kCpuThreadLanes;
// A thread's lanes are this far apart, so that a warp's accesses are adjacent.
inline constexpr uint32_t kLaneGap = kHasWarps ? 32 : 1;

struct alignas(16) Slot {
  uint32_t words[kThreadLanes];
};
static_assert(size_t{kMostSlots} * kLaneGap * sizeof(Slot) <= kArenaBytes);

// The latest value that one thread has been offered for one result.
struct alignas(16) Offer {
  uint64_t after;  // One more than its position. 0: there is none.
  uint64_t value;
};

class Lanes {
 public:
  // `slots` is its first, and the next is `pitch` further on.
  HEARTH_FN Lanes(Slot* slots, uint32_t pitch) : slots_(slots), pitch_(pitch) {}

  // Its first lane is `first`, of `lanes`. Those past the end compute, but touch no memory.
  HEARTH_FN void Begin(Index first, Index lanes) {
    first_ = first;
    last_ = lanes - 1;
    count_ = first < lanes ? Min(DivideUp(lanes - first, kLaneGap), kThreadLanes) : 0;
    present_ = count_ == 0 ? 0 : ~Mask{0} >> (8 * sizeof(Mask) - count_);
  }

  // Brings `a` to hand, and `b` and `c` beside it.
  HEARTH_FN void Fetch(const Head& head) {
    mask_ = present_;
    if (head.c != kNowhere) {
      Read(head.c, head.number, b_);
      Each([&](uint32_t k) { mask_ &= ~(Mask{b_[k] == 0} << k); });
    }
    Read(head.b, head.number, b_);
    if (head.a != kAtHand) Read(head.a, head.number, hand_);
  }

  HEARTH_FN void Keep(Place place) {
    if (place == kNowhere) return;
    Slot* const slot = SlotAt(place);
    Slot words;
    Each([&](uint32_t k) { words.words[k] = static_cast<uint32_t>(hand_[k]); });
    slot[0] = words;
    if (place < kWide) return;
    Each([&](uint32_t k) { words.words[k] = static_cast<uint32_t>(hand_[k] >> 32); });
    slot[pitch_] = words;
  }

  template <Formula kFormula>
  HEARTH_FN void Apply() {
    Each([&](uint32_t k) { hand_[k] = Compute<kFormula>(hand_[k], b_[k]); });
  }
  HEARTH_FN void Select() {
    Each([&](uint32_t k) { hand_[k] = Runs(k) ? hand_[k] : b_[k]; });
  }
  HEARTH_FN void Scale(uint64_t factor, uint64_t addend) {
    Each([&](uint32_t k) { hand_[k] += b_[k] * factor + addend; });
  }
  HEARTH_FN void Fill(uint64_t value) {
    Each([&](uint32_t k) { hand_[k] = value; });
  }

  // The GPU divides 32 bits several times as fast.
  HEARTH_FN void Number(uint64_t divisor, uint64_t count) {
    if (last_ < UINT32_MAX) {
      NumberAs<uint32_t>(divisor, count);
    } else {
      NumberAs<uint64_t>(divisor, count);
    }
  }

  // These two are false if an address is out of range, which the host has proved that none is. A T
  // of one byte stands for `bytes` of them.
  template <typename T>
  HEARTH_FN bool Load(const Command& command, uint64_t addend, uint32_t bytes = 1) {
    uint8_t* const data = command.data;
    const bool within = Locate(addend, command.extent);
    Each([&](uint32_t k) {
      const uint64_t address = hand_[k];
      hand_[k] = 0;
      if (!Runs(k)) return;
      for (uint32_t i = 0; i < bytes; ++i) hand_[k] |= uint64_t{At<T>(data, address + i)} << 8 * i;
    });
    return within;
  }
  template <typename T>
  HEARTH_FN bool Store(const Command& command, uint64_t addend, uint32_t bytes = 1) {
    uint8_t* const data = command.data;
    const bool within = Locate(addend, command.extent);
    Each([&](uint32_t k) {
      if (!Runs(k)) return;
      for (uint32_t i = 0; i < bytes; ++i) {
        At<T>(data, hand_[k] + i) = static_cast<T>(b_[k] >> 8 * i);
      }
    });
    return within;
  }

  // Of equal positions the later wins.
  HEARTH_FN void MakeOffer(uint64_t addend, uint64_t least, bool last_only, Offer& held) const {
    Offer best{0, 0};
    Each([&](uint32_t k) {
      const uint64_t position = hand_[k] + addend;
      const bool offers = Runs(k) && (!last_only || first_ + k * kLaneGap == last_);
      if (offers && position >= least && position >= best.after) best = {position + 1, b_[k]};
    });
    if (best.after != 0 && best.after >= held.after) held = best;
  }

  HEARTH_FN bool AllHold() const {
    bool all = true;
    Each([&](uint32_t k) { all &= !Runs(k) || hand_[k] != 0; });
    return all;
  }

 private:
  using Mask = std::conditional_t<(kThreadLanes > 32), uint64_t, uint32_t>;
  using Values = uint64_t[kThreadLanes];

  // On the GPU the values stay in registers only if the count is a constant.
  template <typename F>
  HEARTH_FN void Each(F f) const {
    const uint32_t count = kHasWarps ? kThreadLanes : count_;
    HEARTH_UNROLL
    for (uint32_t k = 0; k < count; ++k) f(k);
  }

  HEARTH_FN bool Runs(uint32_t k) const { return (mask_ >> k & 1) != 0; }
  HEARTH_FN Slot* SlotAt(Place place) const { return slots_ + (place & (kWide - 1U)) * pitch_; }

  HEARTH_FN void Read(Place place, uint64_t number, Values& values) const {
    if ((place & (kWide - 1U)) < kMostSlots) {
      const Slot* const slot = SlotAt(place);
      const Slot low = slot[0];
      Each([&](uint32_t k) { values[k] = low.words[k]; });
      if (place < kWide) return;
      const Slot high = slot[pitch_];
      Each([&](uint32_t k) { values[k] |= uint64_t{high.words[k]} << 32; });
    } else if (place == kAtHand) {
      Each([&](uint32_t k) { values[k] = hand_[k]; });
    } else {
      const uint64_t value = place == kNumber ? number : 0;
      Each([&](uint32_t k) { values[k] = value; });
    }
  }

  template <typename T>
  HEARTH_FN void NumberAs(uint64_t divisor, uint64_t count) {
    Each([&](uint32_t k) {
      hand_[k] =
          static_cast<T>(first_ + k * kLaneGap) / static_cast<T>(divisor) % static_cast<T>(count);
    });
  }

  // Brings the addresses to hand, and stops the lanes whose address is out of range.
  HEARTH_FN bool Locate(uint64_t addend, uint64_t extent) {
    const Mask wanted = mask_;
    Each([&](uint32_t k) {
      hand_[k] += addend;
      if (hand_[k] >= extent) mask_ &= ~(Mask{1} << k);
    });
    return mask_ == wanted;
  }

  // A misaligned access would end the kernel, so the host is not trusted for that either.
  template <typename T>
  HEARTH_FN static T& At(uint8_t* data, uint64_t address) {
    const uintptr_t aligned = (reinterpret_cast<uintptr_t>(data) + address) & ~(sizeof(T) - 1);
    return InDeviceMemory(reinterpret_cast<T*>(aligned));  // NOLINT(performance-no-int-to-ptr)
  }

  Slot* slots_;
  uint32_t pitch_;
  Index first_ = 0;
  Index last_ = 0;
  uint32_t count_ = 0;
  Mask present_ = 0;
  Mask mask_ = 0;
  Values hand_ = {};
  Values b_ = {};
};

}  // namespace hearth::kernels::nest
