// A scan that reads its input once, at the speed of memory, and whose tree depends only on
// position.
//
// A thread folds a chunk of adjacent elements from the left. 32 chunks are a row, 4 rows a warp's
// strip, 16 strips a tile and 32 tiles a group. Rows and groups are folded from the left, and the
// rest by ScanLanes. A block publishes each tile's own sum and nothing else, so no block waits for
// another's wait, and how far the others have got cannot change a result.
//
// A Stream has:
//   Word, kHasFlags                 what its chunks hold
//   Sum, identity(), (a, b)         an associative operator, on whole words with 65 bits in use
//   Load<kPlain>(position)          an element past the end is one that adds nothing
//   IsPlain(end)                    whether chunks before `end` are whole and aligned
//   Fold(chunk)
//   Store<kPlain>(position, chunk, before)   all of a row's lanes call it. It may overwrite the
//   chunk
#pragma once

#include <cstring>

#include "kernels/combinators/packet.h"
#include "kernels/combinators/warp.h"

namespace hearth::kernels {

inline constexpr uint32_t kStripRows = 4;
inline constexpr uint32_t kTileChunks = kStripRows * kCudaBlockThreads;
inline constexpr uint32_t kGroupTiles = kLanes;
// The start of the arena is the scan's, and the rest is the stream's.
inline constexpr uint32_t kStreamScanBytes = 80 * 1024;

template <typename Word>
struct Chunk {
  static constexpr uint32_t kWidth = sizeof(Word) == 8 ? 2 : 4;
  using Words = Packet<Word, kWidth>;

  Words words;
  uint32_t flags;  // A byte for each.
};

template <typename Stream>
inline constexpr uint32_t kWidthOf = Chunk<typename Stream::Word>::kWidth;

// The most elements for one call. A lone block takes less than a group.
template <typename Stream>
HEARTH_FN Index StreamScanStep(Team team) {
  const Index groups = team.tuning().tiny        ? 1
                       : Team::kBlockThreads > 1 ? kMostTileSums / kGroupTiles / 2
                                                 : team.blocks();
  return groups * kGroupTiles * kTileChunks * kWidthOf<Stream>;
}

namespace stream_scan_internal {

// The rest of the second word is the epoch.
template <typename Sum>
HEARTH_FN Quad Pack(Sum sum, uint64_t epoch) {
  Quad quad{0, 0};
  std::memcpy(&quad, &sum, sizeof sum);
  return {quad.low, epoch << 1 | (quad.high & 1)};
}

template <typename Sum>
HEARTH_FN Sum Unpack(Quad quad) {
  quad.high &= 1;
  Sum sum;
  std::memcpy(&sum, &quad, sizeof sum);
  return sum;
}

struct Arena {
  Quad total;
  Quad tile_sums[kGroupTiles];  // A lone block's.
  // Rounds alternate between two of each, so that one barrier serves a round.
  Quad strip_sums[2][kWarps];
  Quad group_sums[2][kWarps];
  // The tile that waits for its prefix, for which there are too few registers. Each thread has its
  // own part.
  Quad waiting_words[kTileChunks];
  Quad waiting_sums[kTileChunks];
  uint32_t waiting_flags[kTileChunks];
};
static_assert(sizeof(Arena) <= kStreamScanBytes);
static_assert(kMaxBlocks / kGroupTiles + 2 <= kWarps);

#ifdef __CUDACC__
// In each round a block loads one tile, sums the last, and stores the one before that. So its reads
// are always in flight, and the sums that it needs were published a round ago. One more tile, with
// no elements, finds the total.
template <typename Stream, typename Sum = Stream::Sum>
HEARTH_FN void ScanTiles(Team team, const Stream& stream, Index begin, Index end, int tiles,
                         Sum base, Quad& total) {
  using Own = Chunk<typename Stream::Word>;
  constexpr uint32_t kRow = kLanes * kWidthOf<Stream>;
  constexpr uint32_t kStrip = kStripRows * kRow;
  Arena& arena = *team.arena<Arena>();
  Quad* published = team.grid().tile_sums;
  const uint64_t epoch = team.is_grid() ? team.grid().epoch + 1 : 0;
  const auto stride = static_cast<int>(team.blocks());
  const auto strip_of = [&](int tile) { return begin + (tile * kWarps + Warp()) * kStrip; };

  auto* waiting_words = reinterpret_cast<Own::Words*>(arena.waiting_words) + threadIdx.x;
  auto* waiting_sums = reinterpret_cast<Sum*>(arena.waiting_sums) + threadIdx.x;
  uint32_t* waiting_flags = arena.waiting_flags + threadIdx.x;

  Own arriving[kStripRows] = {};
  int base_group = 0;  // `base` is the fold of all before this group.
  uint32_t side = 0;
  for (int tile = static_cast<int>(team.block()) - 2 * stride; tile <= tiles;
       tile += stride, side ^= 1) {
    const int next = tile + stride;
    const bool sums = next >= 0 && next < tiles;
    Own chunks[kStripRows];
    Sum before[kStripRows];
    HEARTH_UNROLL
    for (uint32_t row = 0; row < kStripRows; ++row) {
      chunks[row] = arriving[row];
      before[row] = stream.Fold(chunks[row]);
    }

    // Reads return in order, so this one goes ahead of the tile's.
    const int earlier = base_group * kGroupTiles + threadIdx.x;
    Quad seen = Pack(stream.identity(), epoch);
    if (earlier < tile) {
      seen = team.is_grid() ? LoadQuad(published[earlier]) : arena.tile_sums[earlier];
    }
    if (next + stride < tiles) {
      const Index strip = strip_of(next + stride);
      const Index own = strip + Lane() * kWidthOf<Stream>;
      if (stream.IsPlain(strip + kStrip)) {
        HEARTH_UNROLL
        for (uint32_t row = 0; row < kStripRows; ++row) {
          arriving[row] = stream.template Load<true>(own + row * kRow);
        }
      } else {
        HEARTH_UNROLL
        for (uint32_t row = 0; row < kStripRows; ++row) {
          arriving[row] = stream.template Load<false>(own + row * kRow);
        }
      }
      __syncwarp();
    }
    if (next < 0) continue;

    if (sums) {
      Sum rows = stream.identity();
      HEARTH_UNROLL
      for (uint32_t row = 0; row < kStripRows; ++row) {
        const Sum through = ScanLanes(before[row], stream);
        const Sum lanes = FromEarlierLane(through, 1);
        before[row] = Lane() == 0 ? rows : stream(rows, lanes);
        rows = stream(rows, FromLane(through, kLanes - 1));
      }
      if (Lane() == 0) arena.strip_sums[side][Warp()] = Pack(rows, 0);
    }
    const int groups = tile < 0 ? -1 : tile / static_cast<int>(kGroupTiles) - base_group;
    if (static_cast<int>(Warp()) <= groups) {
      if (seen.high >> 1 != epoch) {
        SpinUntil([&] {
          seen = LoadQuad(published[earlier]);
          return seen.high >> 1 == epoch;
        });
      }
      __syncwarp();
      const Sum group = ScanLanes(Unpack<Sum>(seen), stream);
      if (Lane() == kLanes - 1) arena.group_sums[side][Warp()] = Pack(group, 0);
    }
    team.SyncBlock();

    if (sums) {
      const Sum through =
          ScanLanes<kWarps>(Unpack<Sum>(arena.strip_sums[side][Lane() % kWarps]), stream);
      if (threadIdx.x == kWarps - 1) {
        if (team.is_grid()) {
          StoreQuad(published[next], Pack(through, epoch));
        } else {
          arena.tile_sums[next] = Pack(through, epoch);
        }
      }
      __syncwarp();
      const Sum strips = FromLane(through, Warp() - 1);
      HEARTH_UNROLL
      for (uint32_t row = 0; row < kStripRows; ++row) {
        if (Warp() != 0) before[row] = stream(strips, before[row]);
      }
    }
    if (tile >= 0) {
      HEARTH_UNROLL_BY(1)
      for (int group = 0; group < groups; ++group) {
        base = stream(base, Unpack<Sum>(arena.group_sums[side][group]));
      }
      base_group += groups;
      const Sum prefix = stream(base, Unpack<Sum>(arena.group_sums[side][groups]));
      const Index strip = strip_of(tile);
      const Index own = strip + Lane() * kWidthOf<Stream>;
      const auto store = [&]<bool kPlain>(uint32_t row) {
        const uint32_t slot = row * Team::kBlockThreads;
        stream.template Store<kPlain>(
            own + row * kRow, Own{waiting_words[slot], Stream::kHasFlags ? waiting_flags[slot] : 0},
            stream(prefix, waiting_sums[slot]));
      };
      if (tile == tiles) {
        if (threadIdx.x == 0) total = Pack(prefix, 0);
      } else if (stream.IsPlain(strip + kStrip)) {
        HEARTH_UNROLL_BY(2)
        for (uint32_t row = 0; row < kStripRows; ++row) store.template operator()<true>(row);
      } else {
        HEARTH_UNROLL_BY(1)
        for (uint32_t row = 0; row < kStripRows && strip + row * kRow < end; ++row) {
          store.template operator()<false>(row);
        }
      }
      __syncwarp();
    }
    HEARTH_UNROLL
    for (uint32_t row = 0; row < kStripRows; ++row) {
      const uint32_t slot = row * Team::kBlockThreads;
      waiting_words[slot] = chunks[row].words;
      waiting_sums[slot] = before[row];
      if (Stream::kHasFlags) waiting_flags[slot] = chunks[row].flags;
    }
  }
}
#else
// Returns a tile's sum, and sets what comes before each of its chunks up to `end`.
template <typename Stream, typename Sum = Stream::Sum>
Sum SumTile(const Stream& stream, Index first, Index end, std::array<Sum, kTileChunks>& before) {
  constexpr uint32_t kStripChunks = kStripRows * kLanes;
  std::array<Sum, kWarps> strips{};
  strips.fill(stream.identity());
  uint32_t chunk = 0;
  for (; chunk < kTileChunks && first + Index{chunk} * kWidthOf<Stream> < end; chunk += kLanes) {
    std::array<Sum, kLanes> row{};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const Index position = first + Index{chunk + lane} * kWidthOf<Stream>;
      row[lane] = stream.Fold(stream.template Load<false>(position));
    }
    ScanLanes(row, stream);
    Sum& rows = strips[chunk / kStripChunks];
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      before[chunk + lane] = lane == 0 ? rows : stream(rows, row[lane - 1]);
    }
    rows = stream(rows, row.back());
  }
  ScanLanes(strips, stream);
  for (uint32_t i = kStripChunks; i < chunk; ++i) {
    before[i] = stream(strips[i / kStripChunks - 1], before[i]);
  }
  return strips.back();
}

template <typename Stream, typename Sum = Stream::Sum>
Sum SumBefore(const Stream& stream, const Quad* tile_sums, Index tile, Sum base) {
  for (Index first = 0; first < tile; first += kGroupTiles) {
    std::array<Sum, kGroupTiles> group{};
    for (Index i = 0; i < kGroupTiles; ++i) {
      group[i] = first + i < tile ? Unpack<Sum>(tile_sums[first + i]) : stream.identity();
    }
    ScanLanes(group, stream);
    base = stream(base, group.back());
  }
  return base;
}
#endif

}  // namespace stream_scan_internal

// One block scans a whole stream of at most one tile, by the same tree but with a warp to
// each row. Returns the fold of them all. No barrier follows.
template <typename Stream, typename Sum = Stream::Sum>
HEARTH_FN Sum ScanLoneTile([[maybe_unused]] Team block, const Stream& stream, uint32_t n) {
#ifdef __CUDACC__
  constexpr uint32_t kRow = kLanes * kWidthOf<Stream>;
  Sum* row_sums = block.arena<Sum>();
  Sum* lane_sums = row_sums + kTileChunks / kLanes;
  const uint32_t rows = (n + kRow - 1) / kRow;
  const auto position_in = [&](uint32_t row) { return row * kRow + Lane() * kWidthOf<Stream>; };
  const auto load = [&](uint32_t row) {
    return stream.IsPlain((row + 1) * kRow) ? stream.template Load<true>(position_in(row))
                                            : stream.template Load<false>(position_in(row));
  };
  HEARTH_UNROLL_BY(1)
  for (uint32_t row = Warp(); row < rows; row += kWarps) {
    const Sum through = ScanLanes(stream.Fold(load(row)), stream);
    lane_sums[row * kLanes + Lane()] = FromEarlierLane(through, 1);
    if (Lane() == kLanes - 1) row_sums[row] = through;
  }
  block.SyncBlock();

  // A lane takes a strip. All a warp's rows have the same place in theirs.
  static_assert(kWarps % kStripRows == 0);
  Sum strip = stream.identity();
  Sum rows_before = strip;
  HEARTH_UNROLL
  for (uint32_t k = 0; k < kStripRows; ++k) {
    const uint32_t row = Lane() * kStripRows + k;
    if (k == Warp() % kStripRows) rows_before = strip;
    if (row < rows) strip = stream(strip, row_sums[row]);
  }
  const Sum strips = ScanLanes<kWarps>(strip, stream);
  HEARTH_UNROLL_BY(1)
  for (uint32_t row = Warp(); row < rows; row += kWarps) {
    const auto chunk = load(row);
    Sum before = FromLane(rows_before, row / kStripRows);
    if (Lane() != 0) before = stream(before, lane_sums[row * kLanes + Lane()]);
    if (row >= kStripRows) before = stream(FromLane(strips, row / kStripRows - 1), before);
    if (stream.IsPlain((row + 1) * kRow)) {
      stream.template Store<true>(position_in(row), chunk, before);
    } else {
      stream.template Store<false>(position_in(row), chunk, before);
    }
    __syncwarp();
  }
  return FromLane(strips, kWarps - 1);
#else
  std::array<Sum, kTileChunks> before;
  const Sum total = stream_scan_internal::SumTile(stream, 0, n, before);
  for (uint32_t position = 0; position < n; position += kWidthOf<Stream>) {
    stream.template Store<false>(position, stream.template Load<false>(position),
                                 before[position / kWidthOf<Stream>]);
  }
  return total;
#endif
}

// Scans [begin, end), which starts a group and follows elements whose fold is `carry`. Ends with a
// Once that calls finish(the fold of them all).
template <typename Stream, typename Finish>
HEARTH_FN void StreamScan(Team team, const Stream& stream, Index begin, Index end,
                          typename Stream::Sum carry, Finish finish) {
  namespace internal = stream_scan_internal;
  using Sum = Stream::Sum;
  constexpr Index kTile = Index{kTileChunks} * kWidthOf<Stream>;
  const Index tiles = DivideUp(end - begin, kTile);
  internal::Arena& arena = *team.arena<internal::Arena>();
#ifdef __CUDACC__
  Quad& total = team.is_grid() ? *team.partials<Quad>() : arena.total;
  internal::ScanTiles(team, stream, begin, end, static_cast<int>(tiles), carry, total);
  team.Once([&] {
    if (team.is_grid()) ++team.grid().epoch;
    finish(internal::Unpack<Sum>(total));
  });
#else
  Quad* tile_sums = team.is_grid() ? team.grid().tile_sums : arena.tile_sums;
  std::array<Sum, kTileChunks> before;
  ForEachTile(team, tiles, [&](Index tile) {
    tile_sums[tile] =
        internal::Pack(internal::SumTile(stream, begin + tile * kTile, end, before), 0);
  });
  team.Sync();
  ForEachTile(team, tiles, [&](Index tile) {
    const Index first = begin + tile * kTile;
    if (tiles > team.blocks()) internal::SumTile(stream, first, end, before);
    const Sum prefix = internal::SumBefore(stream, tile_sums, tile, carry);
    for (Index chunk = 0; chunk < kTileChunks && first + chunk * kWidthOf<Stream> < end; ++chunk) {
      const Index position = first + chunk * kWidthOf<Stream>;
      stream.template Store<false>(position, stream.template Load<false>(position),
                                   stream(prefix, before[chunk]));
    }
  });
  team.Once([&] { finish(internal::SumBefore(stream, tile_sums, tiles, carry)); });
#endif
}

}  // namespace hearth::kernels
