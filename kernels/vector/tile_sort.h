// A stable sort of a column that fits in one block's arena.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/combinators/tile_split.h"
#include "kernels/vector/order.h"

namespace hearth::kernels::vector {

// Half a tile, which leaves room for where each key came from.
inline constexpr uint32_t kBlockSortRows = kSplitTile / 2;

// One block sorts from 1 to kBlockSortRows keys, and calls store(place, key, row) for each. The row
// is right only if it is wanted. No barrier follows.
template <typename Word, typename Store>
HEARTH_FN void SortOneTile(Team block, Span<const Word> in, Order<Word> order,
                           [[maybe_unused]] bool wants_rows, Store store) {
  const auto n = static_cast<uint32_t>(in.size());
#ifdef __CUDACC__
  constexpr uint32_t kItems = kBlockSortRows / Team::kBlockThreads;
  auto& arena = *block.arena<tile_split::Arena<Word>>();
  auto* staged_rows = reinterpret_cast<uint16_t*>(arena.staged + kBlockSortRows);
  const tile_split::Tickets warp(arena);
  // All the warps share a short column.
  const uint32_t items = (n + Team::kBlockThreads - 1) / Team::kBlockThreads;
  const uint32_t own = Warp() * kLanes * items + Lane();
  const auto each = [&](auto f) {
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) f(k, own + k * kLanes);
  };

  Word keys[kItems];
  uint32_t rows[kItems];
  const Word any = in[0];
  tile_split::LoadStriped(in, own, keys, any);
  const Word reference = order.Encode(any);
  if (!order.is_plain()) each([&](uint32_t k, uint32_t) { keys[k] = order.Encode(keys[k]); });
  Word differing = 0;
  // Keys that are not there are the greatest, and so stay last.
  each([&](uint32_t k, uint32_t row) {
    differing |= keys[k] ^ reference;
    rows[k] = row;
    if (row >= n) keys[k] = ~Word{0};
  });
  differing = OrOfLanes(differing);
  if (Lane() == 0) arena.warp_words[Warp()] = differing;
  block.SyncBlock();
  differing = OrOfLanes(arena.warp_words[Lane() % kWarps]);

  HEARTH_UNROLL_BY(1)
  for (uint32_t shift = 0; differing != 0; shift += kWayBits, differing >>= kWayBits) {
    if (differing % kMostWays == 0) continue;
    uint32_t tickets[kItems];
    warp.Clear();
    each([&](uint32_t k, uint32_t) {
      tickets[k] = k < items ? warp.Draw(static_cast<uint32_t>(keys[k] >> shift) % kMostWays) : 0;
    });
    tile_split::PlaceWays(block, arena, [](uint32_t, uint32_t, uint32_t) {});
    each([&](uint32_t k, uint32_t) { tickets[k] = warp.PlaceOf(tickets[k]); });
    each([&](uint32_t k, uint32_t) {
      if (k >= items) return;
      arena.staged[tickets[k]] = keys[k];
      if (wants_rows) staged_rows[tickets[k]] = static_cast<uint16_t>(rows[k]);
    });
    block.SyncBlock();
    each([&](uint32_t k, uint32_t place) {
      keys[k] = arena.staged[place];
      if (wants_rows) rows[k] = staged_rows[place];
    });
  }
  if (!order.is_plain()) each([&](uint32_t k, uint32_t) { keys[k] = order.Decode(keys[k]); });
  each([&](uint32_t k, uint32_t place) {
    if (k < items && place < n) store(place, keys[k], rows[k]);
  });
#else
  auto* pairs = block.arena<std::pair<Word, uint32_t>>();
  for (uint32_t row = 0; row < n; ++row) pairs[row] = {order.Encode(in[row]), row};
  std::sort(pairs, pairs + n);
  for (uint32_t i = 0; i < n; ++i) store(i, order.Decode(pairs[i].first), pairs[i].second);
#endif
}

}  // namespace hearth::kernels::vector
