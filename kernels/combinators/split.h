// A stable split of elements, of at most 8 bytes, into as many as kMostWays ways.
//
// The elements are cut into pieces, and one block takes each piece twice: CountWays, and then
// ScatterWays. Between the two, a scan of the counts in order of (way, piece) gives each piece its
// place in each way. The result depends on neither the cuts nor the team.
#pragma once

#include <array>
#include <cstring>
#include <numeric>

#include "kernels/combinators/block.h"
#include "kernels/combinators/warp.h"

#ifdef __CUDACC__
#include <cub/util_ptx.cuh>
#endif

namespace hearth::kernels {

// More ways would scatter runs shorter than a cache line.
inline constexpr uint32_t kWayBits = 8;
inline constexpr uint32_t kMostWays = 1 << kWayBits;
// Elements that a block scatters at a time: as many as its registers hold. A piece is best a
// multiple of this.
inline constexpr uint32_t kSplitTile = 16 * kCudaBlockThreads;

// What a scatter does besides moving elements as they are.
template <typename Codec>
struct Cargo {
  // If asked, elements pass through its Encode as they arrive, and its Decode as they leave.
  Codec codec;
  bool encodes = false;
  bool decodes = false;
  // The elements are one tile and there are no others, so each way starts where the last ends.
  bool is_whole = false;
  // If not 0, each element takes a value of 4 or 8 bytes with it.
  uint32_t bytes = 0;
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
};

struct NoCodec {
  HEARTH_FN static uint64_t Encode(uint64_t element) { return element; }
  HEARTH_FN static uint64_t Decode(uint64_t element) { return element; }
};

namespace split_internal {

// The arena. A Splitters lasts through both collectives, which leave its tree alone.
template <typename T>
struct Arena {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  union {
    // A counter for each lane: those of a warp never share a word or a bank, whatever the input.
    uint32_t lane_counts[kMostWays][kLanes];
    // A tile, in order of way. It comes first because BlockScan runs while it is free.
    T staged[kSplitTile];
    uint64_t staged_values[kSplitTile];
  };
  uint8_t staged_ways[kSplitTile];
  // How many of each way a warp has, and then where they are staged.
  alignas(Quad) uint16_t warp_places[kWarps][kMostWays];
  // What turns a place in `staged` into one in the output.
  Index shifts[kMostWays];
  T tree[kMostWays];
};
static_assert(sizeof(Arena<uint64_t>) <= kArenaBytes);

#ifdef __CUDACC__
// Reads elements a warp's width apart, all at once. One that is not there reads as the last.
template <typename T, uint32_t kItems>
HEARTH_FN void LoadStriped(Span<const T> in, uint32_t first, T (&values)[kItems]) {
  const auto last = static_cast<uint32_t>(in.size() - 1);
  if ((first | (kLanes - 1)) + (kItems - 1) * kLanes <= last) {
    const T* own = &in[first];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) values[k] = own[k * kLanes];
  } else {
    const T* all = &in[0];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) values[k] = all[Min(first + k * kLanes, last)];
  }
}

// Counts a warp's 32 ways, and returns what this lane's counter would hold if they went in turn.
// CUB's match is a vote on each bit, so unlike the hardware's it takes the same time on any input.
HEARTH_FN inline uint32_t CountInTurn(uint16_t* counts, uint32_t way) {
  const uint32_t peers = cub::MatchAny<kWayBits>(way);
  const uint32_t earlier = __popc(peers & ((1U << (threadIdx.x % kLanes)) - 1));
  const uint32_t count = counts[way];
  __syncwarp();
  if (earlier == 0) counts[way] = static_cast<uint16_t>(count + __popc(peers));
  __syncwarp();
  return count + earlier;
}

// Turns the warps' counts into places. Thread w moves `cursor`, that of way w, past the tile.
template <typename T>
HEARTH_FN void PlaceWays(Team team, Arena<T>& arena, bool is_whole, Index& cursor) {
  const uint32_t way = team.thread();
  uint32_t count = 0;
  if (way < kMostWays) {
    HEARTH_UNROLL
    for (uint32_t warp = 0; warp < kWarps; ++warp) count += arena.warp_places[warp][way];
  }
  uint32_t place = BlockScan(team, count, 0U, Plus{}).before;
  if (way < kMostWays) {
    arena.shifts[way] = is_whole ? 0 : cursor - place;
    cursor += count;
    HEARTH_UNROLL
    for (uint32_t warp = 0; warp < kWarps; ++warp) {
      const uint32_t own = arena.warp_places[warp][way];
      arena.warp_places[warp][way] = static_cast<uint16_t>(place);
      place += own;
    }
  }
}

// Writes the `count` staged elements of a tile. way_at(place, element) gives each one's way, and
// finish(first place, elements) may change a few at a time.
template <typename T, typename WayAt, typename Finish>
HEARTH_FN void WriteStaged(const T* staged, const Index* shifts, uint32_t count, T* out,
                           WayAt way_at, Finish finish) {
  constexpr uint32_t kAtOnce = 8;
  HEARTH_UNROLL_BY(1)
  for (uint32_t first = threadIdx.x; first < count; first += kAtOnce * Team::kBlockThreads) {
    T elements[kAtOnce];
    Index moves[kAtOnce];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kAtOnce; ++k) elements[k] = staged[first + k * Team::kBlockThreads];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kAtOnce; ++k) {
      moves[k] = shifts[way_at(first + k * Team::kBlockThreads, elements[k])];
    }
    finish(first, elements);
    T* own = &InDeviceMemory(out + first);
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kAtOnce; ++k) {
      if (first + k * Team::kBlockThreads < count) {
        (own + moves[k])[k * Team::kBlockThreads] = elements[k];
      }
    }
  }
}
#endif

}  // namespace split_internal

// Gives an unsigned key the way whose range holds it, by a search tree in the arena.
template <typename T>
class Splitters {
 public:
  static constexpr bool kIsQuick = false;

  // All the block's threads make one. least(way), for 0 < way < ways, never falls.
  template <typename Least>
  HEARTH_FN Splitters(Team team, uint32_t ways, Least least)
      : tree_(team.arena<split_internal::Arena<T>>()->tree), last_way_(ways - 1) {
    // Level by level, so that the nodes which a warp reads together lie in different banks.
    for (uint32_t node = 1 + team.thread(); node < kMostWays; node += Team::kBlockThreads) {
      const uint32_t way = ((2 * node + 1) << (kWayBits - BitWidth(node))) - kMostWays;
      tree_[node] = way < ways ? static_cast<T>(least(way)) : ~T{0};
    }
    team.SyncBlock();
  }

  // The depth is fixed, so that the searches for a thread's keys overlap.
  HEARTH_FN uint32_t operator()(T key) const {
    uint32_t offset = sizeof(T);  // In bytes, which spares each level an instruction.
    HEARTH_UNROLL
    for (uint32_t level = 0; level < kWayBits; ++level) {
      const T node = *reinterpret_cast<const T*>(reinterpret_cast<const char*>(tree_) + offset);
      offset *= 2;
      if (node <= key) offset += sizeof(T);
    }
    return Min(offset / uint32_t{sizeof(T)} - kMostWays, last_way_);
  }

 private:
  T* tree_;
  uint32_t last_way_;
};

// One block calls store(way, count) for each way, with the number of elements to which way_of gives
// it. `in` has from 1 to 2^31, and is also written to `copy` unless that is empty. A barrier of the
// block follows.
template <uint32_t kItems = 8, typename T, typename WayOf, typename Store>
HEARTH_FN void CountWays([[maybe_unused]] Team team, Span<const std::type_identity_t<T>> in,
                         Span<T> copy, uint32_t ways, WayOf way_of, Store store) {
#ifdef __CUDACC__
  auto& counts = team.arena<split_internal::Arena<T>>()->lane_counts;
  const auto n = static_cast<uint32_t>(in.size());
  const uint32_t lane = team.thread() % kLanes;
  const uint32_t warp = team.thread() / kLanes;
  for (uint32_t way = warp; way < ways; way += kWarps) counts[way][lane] = 0;
  team.SyncBlock();
  for (uint32_t first = warp * kLanes * kItems; first < n; first += Team::kBlockThreads * kItems) {
    T values[kItems];
    uint32_t found[kItems];
    split_internal::LoadStriped(in, first + lane, values);
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) found[k] = way_of(values[k]);
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) {
      const uint32_t i = first + lane + k * kLanes;
      AtomicAdd(counts[found[k]][lane], i < n ? 1 : 0);
      if (i < copy.size()) copy[i] = values[k];
    }
  }
  team.SyncBlock();
  if (const uint32_t way = team.thread(); way < ways) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < kLanes; ++i) count += counts[way][(lane + i) % kLanes];
    store(way, count);
  }
  team.SyncBlock();
#else
  std::array<uint32_t, kMostWays> counts{};
  for (Index i = 0; i < in.size(); ++i) ++counts[way_of(in[i])];
  for (Index i = 0; i < copy.size(); ++i) copy[i] = in[i];
  for (uint32_t way = 0; way < ways; ++way) store(way, counts[way]);
#endif
}

// One block writes each way's elements to `out`, in their order, from place start(way) on. `in` has
// from 1 to 2^31, and does not overlap `out`. WayOf::kIsQuick says whether finding a way again
// costs less than keeping it. A barrier of the block follows.
template <typename T, typename WayOf, typename Start, typename Codec = NoCodec>
HEARTH_FN void ScatterWays([[maybe_unused]] Team team, Span<const std::type_identity_t<T>> in,
                           Span<T> out, uint32_t ways, WayOf way_of, Start start,
                           const Cargo<Codec> cargo = {}) {
#ifdef __CUDACC__
  using split_internal::LoadStriped;
  constexpr uint32_t kItems = kSplitTile / Team::kBlockThreads;
  auto& arena = *team.arena<split_internal::Arena<T>>();
  const auto n = static_cast<uint32_t>(in.size());
  // A warp has consecutive elements of the tile. This is the thread's first.
  const uint32_t own = Warp() * kLanes * kItems + Lane();
  uint16_t* places = arena.warp_places[Warp()];
  static_assert(sizeof(arena.warp_places[0]) == kLanes * sizeof(Quad));

  T elements[kItems];
  LoadStriped(in, own, elements);
  Index cursor = team.thread() < ways ? start(team.thread()) : 0;
  for (uint32_t tile = 0; tile < n; tile += kSplitTile) {
    const uint32_t count = Min(kSplitTile, n - tile);
    PrefetchTogether(in.data() + tile + count, Min(kSplitTile, n - tile - count),
                     Team::kBlockThreads);
    PrefetchTogether(cargo.from + Index{tile} * cargo.bytes, count * cargo.bytes,
                     Team::kBlockThreads);
    if (cargo.encodes) {
      HEARTH_UNROLL
      for (T& element : elements) element = cargo.codec.Encode(element);
    }
    // Each is a way, and above it the element's turn among the warp's of that way. Elements that
    // are not there take the last way, so they are staged after all that are.
    uint32_t tickets[kItems];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) tickets[k] = way_of(elements[k]);
    if (count != kSplitTile) {
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kItems; ++k) {
        if (own + k * kLanes >= count) tickets[k] = kMostWays - 1;
      }
    }
    reinterpret_cast<Quad*>(places)[Lane()] = Quad{0, 0};
    __syncwarp();
    const bool has_elements = own - Lane() < count;
    if (has_elements) {
      HEARTH_UNROLL
      for (uint32_t& ticket : tickets) {
        ticket |= split_internal::CountInTurn(places, ticket) << kWayBits;
      }
    }
    team.SyncBlock();  // Also ends the reading of the last tile's stage.
    split_internal::PlaceWays(team, arena, cargo.is_whole, cursor);
    team.SyncBlock();
    if (has_elements) {
      uint32_t starts[kItems];
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kItems; ++k) starts[k] = places[tickets[k] % kMostWays];
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kItems; ++k) {
        const auto way = static_cast<uint8_t>(tickets[k]);
        tickets[k] = starts[k] + (tickets[k] >> kWayBits);  // From here on, its place.
        arena.staged[tickets[k]] = elements[k];
        if (!WayOf::kIsQuick) arena.staged_ways[tickets[k]] = way;
      }
    }

    // What comes next arrives while this leaves.
    const auto load_next = [&] {
      LoadStriped(in, tile + kSplitTile < n ? tile + kSplitTile + own : Lane(), elements);
    };
    const auto staged_way = [&](uint32_t place, auto) { return arena.staged_ways[place]; };
    const auto write_elements = [&](bool keeps_ways) {
      team.SyncBlock();
      split_internal::WriteStaged(
          arena.staged, arena.shifts, count, out.data(),
          [&](uint32_t place, T element) -> uint32_t {
            return WayOf::kIsQuick ? way_of(element) : staged_way(place, element);
          },
          [&](uint32_t place, auto& some) {
            HEARTH_UNROLL
            for (const T element : some) {
              if (keeps_ways) arena.staged_ways[place] = static_cast<uint8_t>(way_of(element));
              place += Team::kBlockThreads;
            }
            if (!cargo.decodes) return;
            HEARTH_UNROLL
            for (T& element : some) element = cargo.codec.Decode(element);
          });
    };
    const auto write_pairs = [&]<typename Value>(Value) {
      Value values[kItems];
      LoadStriped(Span(reinterpret_cast<const Value*>(cargo.from), n), tile + own, values);
      write_elements(true);
      team.SyncBlock();
      Value* staged = reinterpret_cast<Value*>(arena.staged_values);
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kItems; ++k) {
        if (has_elements) staged[tickets[k]] = values[k];
      }
      load_next();
      team.SyncBlock();
      split_internal::WriteStaged(staged, arena.shifts, count, reinterpret_cast<Value*>(cargo.to),
                                  staged_way, [](uint32_t, auto&) {});
    };
    if (cargo.bytes == 0) {
      load_next();
      write_elements(false);
    } else if (cargo.bytes == sizeof(uint32_t)) {
      write_pairs(uint32_t{});
    } else {
      write_pairs(uint64_t{});
    }
  }
  team.SyncBlock();
#else
  const auto arriving = [&](Index i) -> T {
    return cargo.encodes ? cargo.codec.Encode(in[i]) : in[i];
  };
  std::array<Index, kMostWays + 1> cursors{};
  if (cargo.is_whole) {
    for (Index i = 0; i < in.size(); ++i) ++cursors[way_of(arriving(i)) + 1];
    std::partial_sum(cursors.begin(), cursors.end(), cursors.begin());
  } else {
    for (uint32_t way = 0; way < ways; ++way) cursors[way] = start(way);
  }
  for (Index i = 0; i < in.size(); ++i) {
    const T element = arriving(i);
    const Index place = cursors[way_of(element)]++;
    out[place] = cargo.decodes ? cargo.codec.Decode(element) : element;
    if (cargo.bytes == 4) std::memcpy(cargo.to + place * 4, cargo.from + i * 4, 4);
    if (cargo.bytes == 8) std::memcpy(cargo.to + place * 8, cargo.from + i * 8, 8);
  }
#endif
}

}  // namespace hearth::kernels
