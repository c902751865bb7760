// A stable split of elements, of at most 8 bytes, into as many as kMostWays ways.
//
// The elements are cut into pieces, and one block counts each piece's ways. A scan of the counts in
// order of (way, piece) gives each piece its place in each way, and then they are scattered. The
// result depends on neither the cuts nor the team.
#pragma once

#include <array>
#include <cstring>

#include "kernels/combinators/tile_split.h"

namespace hearth::kernels {

// Gives an unsigned key the way whose range holds it, by a search tree in the arena.
template <typename T>
class Splitters {
 public:
  static constexpr bool kIsQuick = false;

  // All the block's threads make one. least(way), for 0 < way < ways, never falls.
  template <typename Least>
  HEARTH_FN Splitters(Team team, uint32_t ways, Least least)
      : tree_(team.arena<tile_split::Arena<T>>()->tree), last_way_(ways - 1) {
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
template <typename T, typename WayOf, typename Store>
HEARTH_FN void CountWays([[maybe_unused]] Team team, Span<const std::type_identity_t<T>> in,
                         Span<T> copy, uint32_t ways, WayOf way_of, Store store) {
#ifdef __CUDACC__
  constexpr uint32_t kItems = 8;
  auto& counts = team.arena<tile_split::Arena<T>>()->lane_counts;
  const auto n = static_cast<uint32_t>(in.size());
  const uint32_t lane = team.thread() % kLanes;
  const uint32_t warp = team.thread() / kLanes;
  for (uint32_t way = warp; way < ways; way += kWarps) counts[way][lane] = 0;
  team.SyncBlock();
  for (uint32_t first = warp * kLanes * kItems; first < n; first += Team::kBlockThreads * kItems) {
    T values[kItems];
    uint32_t found[kItems];
    tile_split::LoadStriped(in, first + lane, values);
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

// CountWays for all the ways, and at most kMostCountedTiles tiles. It also sets
// earlier[tile * kMostWays + way] to the number in the tiles before.
template <typename T, typename WayOf, typename Store>
HEARTH_FN void CountWaysByTile([[maybe_unused]] Team team, Span<const T> in, WayOf way_of,
                               Span<uint32_t> earlier, Store store) {
  const auto n = static_cast<uint32_t>(in.size());
#ifdef __CUDACC__
  constexpr uint32_t kItems = 128 / sizeof(T);
  auto& counts = team.arena<tile_split::Arena<T>>()->tile_counts;
  const T last = in[n - 1];
  const uint32_t tiles = (n - 1) / kSplitTile + 1;
  for (uint32_t i = team.thread(); i < tiles * kMostWays / 4; i += Team::kBlockThreads) {
    reinterpret_cast<Quad*>(counts)[i] = Quad{0, 0};
  }
  team.SyncBlock();
  for (uint32_t first = Warp() * kLanes * kItems; first < n;
       first += Team::kBlockThreads * kItems) {
    T values[kItems];
    tile_split::LoadStriped(in, first + Lane(), values, last);
    uint32_t* own = counts[first / kSplitTile];
    HEARTH_UNROLL
    for (const T value : values) AtomicAdd(own[way_of(value)], 1);
  }
  team.SyncBlock();
  if (const uint32_t way = team.thread(); way < kMostWays) {
    uint32_t count = 0;
    HEARTH_UNROLL_BY(4)
    for (uint32_t tile = 0; tile < tiles; ++tile) {
      earlier[tile * kMostWays + way] = count;
      count += counts[tile][way];
    }
    // Those that were not there have counted as the last.
    if (way == way_of(last)) count -= -n % (kLanes * kItems);
    store(way, count);
  }
  team.SyncBlock();
#else
  std::array<uint32_t, kMostWays> counts{};
  for (uint32_t first = 0; first < n; first += kSplitTile) {
    for (uint32_t way = 0; way < kMostWays; ++way) {
      earlier[first / kSplitTile * kMostWays + way] = counts[way];
    }
    for (uint32_t i = first; i < Min(n, first + kSplitTile); ++i) ++counts[way_of(in[i])];
  }
  for (uint32_t way = 0; way < kMostWays; ++way) store(way, counts[way]);
#endif
}

struct NoCodec {
  HEARTH_FN static uint64_t Encode(uint64_t element) { return element; }
  HEARTH_FN static uint64_t Decode(uint64_t element) { return element; }
};

// What a scatter does besides moving elements as they are.
template <typename Codec>
struct Cargo {
  // If asked, elements pass through its Encode as they arrive, and its Decode as they leave.
  Codec codec;
  bool encodes = false;
  bool decodes = false;
  // If there are values, each element takes one of 4 or 8 bytes with it.
  uint32_t bytes = 0;
  const void* from = nullptr;
  void* to = nullptr;
};

// A block's tiles: `first`, and then those that it claims or else all up to `end`. Blocks that
// claim write next to each other, so that whole lines, and neighbouring ones, go to memory
// together.
struct Tiles {
  HEARTH_FN uint32_t After(uint32_t tile) const {
    return unclaimed == nullptr ? tile + 1 : AtomicAdd(InDeviceMemory(unclaimed), 1);
  }

  uint32_t first;
  uint32_t end;
  uint32_t* unclaimed;
};

// A place, as two parts whose reads are awaited only when it is needed.
struct WayStart {
  Index base;
  uint32_t offset;
};

// One block writes each way's elements of each of its tiles to `out`, in their order, from place
// start(tile, way) on. Unless it claims, it asks that only of the first. `in` does not overlap
// `out`. WayOf::kIsQuick says whether finding a way again costs less than keeping it. A barrier of
// the block follows. A GPU has no registers to spare, so what is passed by reference is best in the
// arena, past tile_split::Arena.
template <bool kHasValues, typename T, typename WayOf, typename Start, typename Codec = NoCodec>
HEARTH_FN void ScatterTiles([[maybe_unused]] Team team,
                            const Span<const std::type_identity_t<T>>& in, const Span<T>& out,
                            const Tiles& tiles, WayOf way_of, Start start,
                            const Cargo<Codec>& cargo = {}) {
  const auto tile_of = [&]<typename U>(const U* column, uint32_t tile) {
    const Index first = Index{tile} * kSplitTile;
    return Span<const U>(column + first, Min(in.size() - first, kSplitTile));
  };
#ifdef __CUDACC__
  using tile_split::LoadStriped;
  using tile_split::Run;
  constexpr uint32_t kItems = kSplitTile / Team::kBlockThreads;
  // Whether there are registers for the next tile while this one draws its tickets.
  constexpr bool kLoadsEarly = sizeof(T) == 4 && !kHasValues;
  auto& arena = *team.arena<tile_split::Arena<T>>();
  const tile_split::Tickets warp(arena);
  const uint32_t own = Warp() * kLanes * kItems + Lane();

  const auto staged_way = [&](uint32_t place, auto) -> uint32_t {
    return arena.staged_ways[place];
  };
  const auto read_elements = [&](uint32_t item) {
    return Run<T>(arena.staged, arena.shifts, item, [&](uint32_t place, T element) {
      const uint32_t way = WayOf::kIsQuick ? way_of(element) : staged_way(place, element);
      if (kHasValues) arena.staged_ways[place] = static_cast<uint8_t>(way);
      return way;
    });
  };
  const auto write_elements = [&](Run<T>& run, uint32_t count) {
    if (cargo.decodes) run.Change([&](T element) { return cargo.codec.Decode(element); });
    run.Write(out.data(), count);
  };
  // A tile leaves with its values last.
  const auto read_last = [&](uint32_t item) {
    if constexpr (kHasValues) {
      return Run<uint64_t>(arena.staged_values, arena.shifts, item, staged_way);
    } else {
      return read_elements(item);
    }
  };
  const auto write_last = [&](auto& run, uint32_t count) {
    if constexpr (kHasValues) {
      cargo.bytes == 4 ? run.Write(static_cast<uint32_t*>(cargo.to), count)
                       : run.Write(static_cast<uint64_t*>(cargo.to), count);
    } else {
      write_elements(run, count);
    }
  };

  T arriving[kItems];
  LoadStriped(tile_of(in.data(), tiles.first), own, arriving);
  const bool claims = team.thread() == Team::kBlockThreads - 1;
  if (claims) arena.next_tile = tiles.After(tiles.first);
  team.SyncBlock();
  uint32_t staged = 0;
  for (uint32_t tile = tiles.first; tile < tiles.end;) {
    const auto count = static_cast<uint32_t>(tile_of(in.data(), tile).size());
    const uint32_t next = arena.next_tile;
    const auto load_next = [&] {
      LoadStriped(tile_of(in.data(), next < tiles.end ? next : tile), own, arriving);
    };
    const bool starts = team.thread() < kMostWays && (staged == 0 || tiles.unclaimed != nullptr);
    WayStart way_start = {0, 0};
    if (starts) way_start = start(tile, team.thread());
    uint32_t after_next = next;
    if (claims) after_next = tiles.After(next);

    T elements[kItems];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) elements[k] = arriving[k];
    if (cargo.encodes) {
      HEARTH_UNROLL
      for (T& element : elements) element = cargo.codec.Encode(element);
    }
    // Elements that are not there take the last way, so they are staged after all that are.
    uint32_t tickets[kItems];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) tickets[k] = way_of(elements[k]);
    if (count != kSplitTile) {
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kItems; ++k) {
        if (own + k * kLanes >= count) tickets[k] = kMostWays - 1;
      }
    }
    warp.Clear();
    if (kLoadsEarly) load_next();

    // The tile before, which was whole, leaves while this one draws its tickets.
    HEARTH_UNROLL
    for (uint32_t item = 0; item < kItems; item += tile_split::kRunItems) {
      auto run = read_last(item);
      HEARTH_UNROLL
      for (uint32_t k = item; k < item + tile_split::kRunItems; ++k)
        tickets[k] = warp.Draw(tickets[k]);
      if (staged != 0) write_last(run, kSplitTile);
    }
    if (starts) arena.cursors[team.thread()] = way_start.base + way_start.offset;
    tile_split::PlaceWays(team, arena, [&](uint32_t way, uint32_t place, uint32_t size) {
      arena.shifts[way] = arena.cursors[way] - place;
      arena.cursors[way] += size;
    });
    if (claims) arena.next_tile = after_next;
    uint32_t places[kItems];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) places[k] = warp.PlaceOf(tickets[k]);
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) {
      arena.staged[places[k]] = elements[k];
      if (!WayOf::kIsQuick) arena.staged_ways[places[k]] = static_cast<uint8_t>(tickets[k]);
    }

    if constexpr (kHasValues) {
      uint64_t values[kItems];
      if (cargo.bytes == 4) {
        LoadStriped(tile_of(static_cast<const uint32_t*>(cargo.from), tile), own, values);
      } else {
        LoadStriped(tile_of(static_cast<const uint64_t*>(cargo.from), tile), own, values);
      }
      team.SyncBlock();
      HEARTH_UNROLL_BY(1)
      for (uint32_t item = 0; item < kItems; item += tile_split::kRunItems) {
        Run<T> run = read_elements(item);
        write_elements(run, count);
      }
      load_next();
      team.SyncBlock();
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kItems; ++k) arena.staged_values[places[k]] = values[k];
    } else if (!kLoadsEarly) {
      load_next();
    }
    staged = count;
    tile = next;
    team.SyncBlock();
  }
  HEARTH_UNROLL_BY(1)
  for (uint32_t item = 0; item < kItems; item += tile_split::kRunItems) {
    auto run = read_last(item);
    write_last(run, staged);
  }
  team.SyncBlock();
#else
  const auto carry = [&]<typename Value>(Value, Index from, Index to) {
    static_cast<Value*>(cargo.to)[to] = static_cast<const Value*>(cargo.from)[from];
  };
  std::array<Index, kMostWays> cursors{};
  for (uint32_t tile = tiles.first; tile < tiles.end; tile = tiles.After(tile)) {
    if (tile == tiles.first || tiles.unclaimed != nullptr) {
      for (uint32_t way = 0; way < kMostWays; ++way) {
        const WayStart way_start = start(tile, way);
        cursors[way] = way_start.base + way_start.offset;
      }
    }
    const Index first = Index{tile} * kSplitTile;
    const Index end = first + tile_of(in.data(), tile).size();
    for (Index i = first; i < end; ++i) {
      const T element = cargo.encodes ? cargo.codec.Encode(in[i]) : in[i];
      const Index place = cursors[way_of(element)]++;
      out[place] = cargo.decodes ? cargo.codec.Decode(element) : element;
      if (kHasValues && cargo.bytes == 4) carry(uint32_t{}, i, place);
      if (kHasValues && cargo.bytes == 8) carry(uint64_t{}, i, place);
    }
  }
#endif
}

// The same for a whole piece, of from 1 to 2^31 elements, whose ways begin at start(way).
template <typename T, typename WayOf, typename Start>
HEARTH_FN void ScatterWays(Team team, Span<const std::type_identity_t<T>> in, Span<T> out,
                           uint32_t ways, WayOf way_of, Start start) {
  const auto tiles = static_cast<uint32_t>(DivideUp(in.size(), kSplitTile));
  ScatterTiles</*kHasValues=*/false>(
      team, in, out, Tiles{0, tiles, nullptr}, way_of,
      [&](uint32_t, uint32_t way) { return WayStart{way < ways ? start(way) : 0, 0}; });
}

}  // namespace hearth::kernels
