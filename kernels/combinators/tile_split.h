// How a block of a GPU puts one tile in order of way, stably. split.h is its user's view.
//
// A warp holds consecutive elements, a warp's width apart in each lane. It draws a ticket for each,
// the block turns the warps' counts into places, and a ticket then gives its element's place.
#pragma once

#include "kernels/combinators/block.h"
#include "kernels/combinators/warp.h"

namespace hearth::kernels {

// More ways would scatter runs shorter than a cache line.
inline constexpr uint32_t kWayBits = 8;
inline constexpr uint32_t kMostWays = 1 << kWayBits;
// Elements that a block scatters at a time: as many as its registers hold.
inline constexpr uint32_t kSplitTile = 16 * kCudaBlockThreads;
// The most tiles whose ways a block counts apart in one go.
inline constexpr uint32_t kMostCountedTiles = 64;

namespace tile_split {

// The arena. A Splitters lasts through every collective, since they leave its tree alone.
template <typename T>
struct Arena {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  union {
    // A counter for each lane: those of a warp never share a word or a bank, whatever the input.
    uint32_t lane_counts[kMostWays][kLanes];
    uint32_t tile_counts[kMostCountedTiles][kMostWays];
    // A tile, in order of way.
    T staged[kSplitTile];
    uint64_t staged_values[kSplitTile];
  };
  uint8_t staged_ways[kSplitTile];
  // How many of each way a warp has, and then where they are staged.
  alignas(Quad) uint16_t warp_places[kWarps][kMostWays];
  // What turns a place in `staged` into one in the output.
  alignas(Quad) Index shifts[kMostWays];
  Index cursors[kMostWays];
  T tree[kMostWays];
  alignas(Quad) T warp_words[kWarps];
  uint32_t next_tile;
};
static_assert(sizeof(Arena<uint64_t>) <= kArenaBytes);

#ifdef __CUDACC__
// The threads that place the ways, two each.
inline constexpr uint32_t kPlacers = kMostWays / 2;

// Reads elements a warp's width apart, all at once. One that is not there reads as `absent`.
template <typename T, typename To, uint32_t kItems>
HEARTH_FN void LoadStriped(Span<const T> in, uint32_t first, To (&values)[kItems],
                           std::type_identity_t<T> absent = 0) {
  const T* own = &InDeviceMemory(in.data() + first);
  const auto left = static_cast<int>(in.size() - first);
  if (left + static_cast<int>(Lane()) >= int{kItems * kLanes}) {
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) values[k] = own[k * kLanes];
  } else {
    HEARTH_UNROLL
    for (int k = 0; k < int{kItems}; ++k)
      values[k] = k * int{kLanes} < left ? own[k * kLanes] : absent;
  }
}

// One warp's counts of the ways.
class Tickets {
 public:
  template <typename T>
  HEARTH_FN explicit Tickets(Arena<T>& arena)
      : counts_(arena.warp_places[Warp()]),
        earlier_lanes_((1U << Lane()) - 1),
        ones_(__shfl_sync(kWholeWarp, ~0U, 0)) {}

  HEARTH_FN void Clear() const {
    static_assert(kMostWays * sizeof(uint16_t) == kLanes * sizeof(Quad));
    __syncwarp();
    reinterpret_cast<Quad*>(counts_)[Lane()] = Quad{0, 0};
    __syncwarp();
  }

  // A ticket is a way, and above it the element's turn among the warp's of that way.
  HEARTH_FN uint32_t Draw(uint32_t way) const {
    const uint32_t peers = Peers(way);
    const uint32_t turn = counts_[way] + __popc(peers & earlier_lanes_);
    __syncwarp();
    if (peers >> Lane() == 1) counts_[way] = static_cast<uint16_t>(turn + 1);
    __syncwarp();
    return turn * kMostWays + way;
  }

  // Once the ways are placed.
  HEARTH_FN uint32_t PlaceOf(uint32_t ticket) const {
    return counts_[ticket % kMostWays] + ticket / kMostWays;
  }

 private:
  // The lanes that have this way. A vote on each bit, unlike the hardware's match, takes the same
  // time on any input. The logic unit is the busiest, so the multiplier makes the complements.
  HEARTH_FN uint32_t Peers(uint32_t way) const {
    uint32_t alike[kWayBits];
    HEARTH_UNROLL
    for (uint32_t bit = 0; bit < kWayBits; ++bit) {
      asm volatile(
          "{ .reg .pred set; .reg .b32 bit; and.b32 bit, %1, %2; setp.ne.u32 set, bit, 0;"
          "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set mad.lo.u32 %0, %0, %3, %3; }"
          : "=&r"(alike[bit])
          : "r"(way), "r"(1U << bit), "r"(ones_));
    }
    const auto all = [](uint32_t a, uint32_t b, uint32_t c) {
      asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
      return a;
    };
    return all(all(all(alike[0], alike[1], alike[2]), alike[3], alike[4]), alike[5], alike[6]) &
           alike[7];
  }

  uint16_t* counts_;
  uint32_t earlier_lanes_;
  uint32_t ones_;  // Not a constant, which the compiler would give back to the logic unit.
};

// Turns the warps' counts into places, with a barrier before and after. Calls placed(way, its first
// place, its count) for each.
template <typename T, typename Placed>
HEARTH_FN void PlaceWays(Team team, Arena<T>& arena, Placed placed) {
  constexpr uint32_t kBothHalves = 0x10001;
  const bool places = team.thread() < kPlacers;
  // A word holds two ways, and no sum is large enough to carry from one to the other.
  uint32_t* words = reinterpret_cast<uint32_t*>(arena.warp_places) + team.thread();
  auto* warp_totals = reinterpret_cast<uint32_t*>(arena.warp_words);
  uint32_t before[kWarps] = {};
  uint32_t counts = 0;
  uint32_t first = 0;
  team.SyncBlock();
  if (places) {
    HEARTH_UNROLL
    for (uint32_t warp = 0; warp < kWarps; ++warp) {
      before[warp] = counts;
      counts += words[warp * kPlacers];
    }
    const uint32_t both = counts * kBothHalves >> 16;
    const uint32_t through = ScanLanes(both, Plus{});
    if (Lane() == kLanes - 1) warp_totals[Warp()] = through;
    first = through - both;
  }
  team.SyncBlock();
  if (places) {
    HEARTH_UNROLL
    for (uint32_t warp = 0; warp + 1 < kPlacers / kLanes; ++warp) {
      first += warp < Warp() ? warp_totals[warp] : 0;
    }
    const uint32_t firsts = first * kBothHalves + (counts << 16);
    HEARTH_UNROLL
    for (uint32_t warp = 0; warp < kWarps; ++warp) words[warp * kPlacers] = firsts + before[warp];
    placed(2 * team.thread(), first, counts & 0xffff);
    placed(2 * team.thread() + 1, firsts >> 16, counts >> 16);
  }
  team.SyncBlock();
}

inline constexpr uint32_t kRunItems = 4;

// A few of a thread's share of a staged tile, on their way out.
template <typename T>
class Run {
 public:
  // way_at(place, element) gives each one's way.
  template <typename WayAt>
  HEARTH_FN Run(const T* staged, const Index* shifts, uint32_t item, WayAt way_at)
      : first_(threadIdx.x + item * Team::kBlockThreads) {
    Each([&](uint32_t k, uint32_t step) { elements_[k] = staged[first_ + step]; });
    Each([&](uint32_t k, uint32_t step) {
      shifts_[k] = shifts[way_at(first_ + step, elements_[k])];
    });
  }

  template <typename F>
  HEARTH_FN void Change(F f) {
    Each([&](uint32_t k, uint32_t) { elements_[k] = f(elements_[k]); });
  }

  // The tile has `count`.
  template <typename To>
  HEARTH_FN void Write(To* out, uint32_t count) const {
    To* own = &InDeviceMemory(out + first_);
    Each([&](uint32_t k, uint32_t step) {
      if (count == kSplitTile || first_ + step < count)
        (own + shifts_[k])[step] = static_cast<To>(elements_[k]);
    });
  }

 private:
  template <typename F>
  HEARTH_FN static void Each(F f) {
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kRunItems; ++k) f(k, k * Team::kBlockThreads);
  }

  uint32_t first_;
  T elements_[kRunItems];
  Index shifts_[kRunItems];
};
#endif

}  // namespace tile_split
}  // namespace hearth::kernels
