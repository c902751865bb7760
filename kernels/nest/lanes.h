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

// A thread's part of a slot is a few of these. On the GPU a warp's lie side by side.
inline constexpr uint32_t kPieceLanes = kHasWarps ? 4 : kThreadLanes;
inline constexpr uint32_t kSlotPieces = kThreadLanes / kPieceLanes;
struct alignas(16) Piece {
  uint32_t words[kPieceLanes];
};
inline constexpr uint32_t kThreadSlotBytes = kSlotPieces * sizeof(Piece);
static_assert(kMostSlots * kLaneGap * kThreadSlotBytes <= kArenaBytes);

// The latest value that one thread has been offered for one result.
struct alignas(16) Offer {
  uint64_t after;  // One more than its position. 0: there is none.
  uint64_t value;
};

// A Head's fields as whole words, which a GPU compares with no conversion.
struct Decoded {
  HEARTH_FN explicit Decoded(Quad head)
      : code(head.low & 0xff),
        which(head.low >> 8 & 0xff),
        a(head.low >> 16 & 0xff),
        b(head.low >> 24 & 0xff),
        c(head.low >> 32 & 0xff),
        to(head.low >> 40 & 0xff),
        number(head.high) {}

  HEARTH_FN bool Is(Code other) const { return code == static_cast<uint32_t>(other); }

  uint32_t code;
  uint32_t which;
  uint32_t a;
  uint32_t b;
  uint32_t c;
  uint32_t to;
  uint64_t number;
};
static_assert(offsetof(Head, to) == 5 && offsetof(Head, number) == 8);

class Lanes {
 public:
  // The pieces of its warp's slots lie one after another, and `pieces` is this thread's first.
  HEARTH_FN explicit Lanes(Piece* pieces) : pieces_(pieces) {}

  // Its first lane is `first`, of `lanes`. Those past the end repeat others, with no effect.
  HEARTH_FN void Begin(Index first, Index lanes) {
    first_ = first;
    last_ = lanes - 1;
    count_ = first < lanes ? Min(DivideUp(lanes - first, kLaneGap), kThreadLanes) : 0;
    present_ = count_ == 0 ? 0 : ~Mask{0} >> (8 * sizeof(Mask) - count_);
  }

  // Brings `a` to hand, and `b` and `c` beside it.
  HEARTH_FN void Fetch(const Decoded& head) {
    mask_ = present_;
    if (head.c != kNowhere) {
      Read(head.c, head.number, b_);
      Each([&](uint32_t k) { mask_ &= ~(Mask{b_[k] == 0} << k); });
    }
    if (head.b != kNowhere) Read(head.b, head.number, b_);
    if (head.a != kAtHand) Read(head.a, head.number, hand_);
  }

  HEARTH_FN void Keep(uint32_t place) {
    if (place == kNowhere) return;
    WriteSlot(place % kWide, hand_.low);
    if (place >= kWide) WriteSlot(place - kWide + 1, hand_.high);
  }

  template <Formula kFormula>
  HEARTH_FN void Apply() {
    using T = decltype(Rule<kFormula>::Of(0, 0));
    if constexpr (std::is_floating_point_v<T>) {
      T values[kThreadLanes];
      bool has_nan = false;
      Each([&](uint32_t k) {
        values[k] = Rule<kFormula>::Of(hand_[k], b_[k]);
        has_nan |= IsNan(values[k]);
      });
      if (!has_nan) return Each([&](uint32_t k) { hand_.Set(k, ToBits(values[k])); });
    }
    Each([&](uint32_t k) { hand_.Set(k, Compute<kFormula>(hand_[k], b_[k])); });
  }
  HEARTH_FN void Select() {
    Each([&](uint32_t k) { hand_.Set(k, Runs(k) ? hand_[k] : b_[k]); });
  }
  HEARTH_FN void Scale(uint64_t factor, uint64_t addend) {
    Each([&](uint32_t k) { hand_.Set(k, hand_[k] + b_[k] * factor + addend); });
  }
  HEARTH_FN void Fill(uint64_t value) {
    Each([&](uint32_t k) { hand_.Set(k, value); });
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
    if (bytes == 1 && mask_ == present_ && LoadNear<T>(data, addend, command.extent)) return true;
    const bool within = Locate(addend, command.extent);
    Each([&](uint32_t k) {
      uint64_t value = 0;
      for (uint32_t i = 0; i < bytes && Runs(k); ++i) {
        value |= uint64_t{At<T>(data, hand_[k] + i)} << 8 * i;
      }
      hand_.Set(k, value);
    });
    return within;
  }
  template <typename T>
  HEARTH_FN bool Store(const Command& command, uint64_t addend, uint32_t bytes = 1) {
    uint8_t* const data = command.data;
    const bool within = Locate(addend, command.extent);
    Each([&](uint32_t k) {
      for (uint32_t i = 0; i < bytes && Runs(k); ++i) {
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
      const bool offers = Runs(k) && (!last_only || first_ + Index{k} * kLaneGap == last_);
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
  using Words = uint32_t[kThreadLanes];

  // In halves, as slots have them. A GPU would otherwise move each to a pair of registers and back.
  struct Values {
    HEARTH_FN uint64_t operator[](uint32_t k) const { return uint64_t{high[k]} << 32 | low[k]; }
    HEARTH_FN void Set(uint32_t k, uint64_t value) {
      low[k] = static_cast<uint32_t>(value);
      high[k] = static_cast<uint32_t>(value >> 32);
    }

    Words low;
    Words high;
  };

  // On the GPU the values stay in registers only if the count is a constant.
  template <typename F>
  HEARTH_FN void Each(F f) const {
    const uint32_t count = kHasWarps ? kThreadLanes : count_;
    HEARTH_UNROLL
    for (uint32_t k = 0; k < count; ++k) f(k);
  }

  HEARTH_FN bool Runs(uint32_t k) const { return (mask_ >> k & 1) != 0; }

  HEARTH_FN void ReadSlot(uint32_t slot, Words& words) const {
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kSlotPieces; ++i) {
      const Piece piece = pieces_[Index{(slot * kSlotPieces + i) * kLaneGap}];
      memcpy(words + Index{i * kPieceLanes}, piece.words, sizeof piece);
    }
  }

  HEARTH_FN void WriteSlot(uint32_t slot, const Words& words) {
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kSlotPieces; ++i) {
      Piece piece;
      memcpy(piece.words, words + Index{i * kPieceLanes}, sizeof piece);
      pieces_[Index{(slot * kSlotPieces + i) * kLaneGap}] = piece;
    }
  }

  HEARTH_FN void Read(uint32_t place, uint64_t number, Values& values) const {
    if (place < kMostSlots) {
      ReadSlot(place, values.low);
      Each([&](uint32_t k) { values.high[k] = 0; });
    } else if (place >= kWide) {
      ReadSlot(place - kWide, values.low);
      ReadSlot(place - kWide + 1, values.high);
    } else if (place == kAtHand) {
      Each([&](uint32_t k) { values.Set(k, hand_[k]); });
    } else {
      const uint64_t value = place == kNumber ? number : 0;
      Each([&](uint32_t k) { values.Set(k, value); });
    }
  }

  template <typename T>
  HEARTH_FN void NumberAs(uint64_t divisor, uint64_t count) {
    Each([&](uint32_t k) {
      const auto lane = static_cast<T>(first_ + Index{k} * kLaneGap);
      hand_.Set(k, lane / static_cast<T>(divisor) % static_cast<T>(count));
    });
  }

  // The usual load, in a third of the work: where 32 bits hold every address, their low halves do.
  // False, with nothing done, unless all are in range and aligned.
  template <typename T>
  HEARTH_FN bool LoadNear(uint8_t* data, uint64_t addend, uint64_t extent) {
    Words addresses;
    uint32_t greatest = 0;
    auto all = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(data));
    Each([&](uint32_t k) {
      addresses[k] = hand_.low[k] + static_cast<uint32_t>(addend);
      greatest = Max(greatest, addresses[k]);
      all |= addresses[k];
    });
    if (extent > UINT32_MAX || greatest >= extent || all % sizeof(T) != 0) return false;
    Each([&](uint32_t k) {
      hand_.Set(k, InDeviceMemory(reinterpret_cast<T*>(data + addresses[k])));
    });
    return true;
  }

  // Brings the addresses to hand, and stops the lanes whose address is out of range.
  HEARTH_FN bool Locate(uint64_t addend, uint64_t extent) {
    const Mask wanted = mask_;
    Each([&](uint32_t k) {
      hand_.Set(k, hand_[k] + addend);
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

  Piece* pieces_;
  Index first_ = 0;
  Index last_ = 0;
  uint32_t count_ = 0;
  Mask present_ = 0;
  Mask mask_ = 0;
  Values hand_ = {};
  Values b_ = {};
};

}  // namespace hearth::kernels::nest
