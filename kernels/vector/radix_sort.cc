// Each byte takes a count of each tile's ways, a scan of the counts, and a scatter. Keys are in the
// order of unsigned words from the first scatter to the last.
#include "kernels/vector/radix_sort.h"

#include "kernels/combinators/split.h"
#include "kernels/vector/scan.h"
#include "kernels/vector/short.h"
#include "kernels/vector/tile_sort.h"

namespace hearth::kernels::vector {
namespace {

struct SortState {
  // The bits in which some key differs from the first, as the first count gathers them.
  uint64_t differing;
  // Once that is done, a bit in each byte that is still to be sorted by.
  uint64_t bytes_left;
  uint32_t scatters;
  uint32_t unclaimed;
};

// At least the lowest, so that the keys are copied.
HEARTH_FN uint64_t BytesOfBits(uint64_t bits) {
  bits |= bits >> 4;
  bits |= bits >> 2;
  bits |= bits >> 1;
  return Max(bits & 0x0101'0101'0101'0101, 1);
}

template <typename Word>
struct Digit {
  static constexpr bool kIsQuick = true;
  HEARTH_FN uint32_t operator()(Word key) const {
    return static_cast<uint32_t>(key >> shift) % kMostWays;
  }
  uint32_t shift;
};

// How the grid cuts the rows, and its scratch. A piece is the tiles that one block counts.
struct SortPlan {
  HEARTH_FN SortPlan(Team grid, Workspace& space, const SortWork& work)
      : tiles(static_cast<uint32_t>(DivideUp(work.keys.size(), kSplitTile))),
        step_tiles(grid.blocks() * (grid.tuning().tiny ? 2 : kMostCountedTiles)),
        piece_tiles((tiles - 1) / (((tiles - 1) / step_tiles + 1) * grid.blocks()) + 1),
        pieces((tiles - 1) / piece_tiles + 1),
        spare_keys(space.Take(work.keys.size(), work.keys.type()).data),
        spare_values(space.Take(work.values.size(), work.values.type()).data),
        starts(space.Take(Index{pieces} * kMostWays, Type::kU64).as<Index>()),
        earlier(space.Take(Index{tiles} * kMostWays, Type::kU32).as<uint32_t>()) {}

  uint32_t tiles;
  uint32_t step_tiles;
  uint32_t piece_tiles;
  uint32_t pieces;
  void* spare_keys;
  void* spare_values;
  // By way and piece: first the counts, and then their scan.
  Span<Index> starts;
  // By tile and way: how many the piece has in its tiles before.
  Span<uint32_t> earlier;
};

// Where one byte's split reads and writes. They alternate, so that the last writes the result.
template <typename Word>
struct Leg {
  HEARTH_FN Leg(const SortWork& work, const SortPlan& plan, const SortState& state)
      : digit{state.bytes_left == 0 ? 0U : BitWidth(state.bytes_left & -state.bytes_left) - 1U},
        cargo{Order<Word>(work.keys.type(), work.descending)} {
    const bool first = state.scatters == 0;
    const bool to_sorted = BitCount(state.bytes_left) % 2 == 1;
    const Index n = work.keys.size();
    const void* source = to_sorted ? plan.spare_keys : work.sorted_keys;
    from = {static_cast<const Word*>(first ? work.keys.data() : source), n};
    to = {static_cast<Word*>(to_sorted ? work.sorted_keys : plan.spare_keys), n};
    const void* value_source = to_sorted ? plan.spare_values : work.sorted_values;
    cargo.encodes = first && !cargo.codec.is_plain();
    cargo.decodes = BitCount(state.bytes_left) == 1 && !cargo.codec.is_plain();
    cargo.bytes = work.values.bytes();
    cargo.from = first ? work.values.data() : value_source;
    cargo.to = to_sorted ? work.sorted_values : plan.spare_values;
  }

  Digit<Word> digit;
  Cargo<Order<Word>> cargo;
  Span<const Word> from;
  Span<Word> to;
};

template <typename Word>
HEARTH_OUTLINED_FN void CountPiece(Team block, SortState& state, const SortWork& work,
                                   const SortPlan plan, uint32_t piece) {
  const Leg<Word> leg(work, plan, state);
  const Index first_tile = Index{piece} * plan.piece_tiles;
  const Index first = first_tile * kSplitTile;
  const Index rows = Min(Index{plan.piece_tiles} * kSplitTile, leg.from.size() - first);
  const auto count = [&](auto way_of) {
    CountWaysByTile(
        block, leg.from.Slice(first, rows), way_of,
        plan.earlier.Slice(first_tile * kMostWays, plan.earlier.size() - first_tile * kMostWays),
        [&](uint32_t way, uint32_t size) { plan.starts[Index{way} * plan.pieces + piece] = size; });
  };
  const Order<Word> order = leg.cargo.codec;
  const Word reference = order.Encode(leg.from[0]);
  Word differing = 0;
  const auto noting = [&](Word key) {
    differing |= key ^ reference;
    return leg.digit(key);
  };
  if (leg.cargo.encodes) {
    count([&](Word bits) { return noting(order.Encode(bits)); });
  } else {
    count(noting);
  }
  differing = OrOfLanes(differing);
  if (IsFirstLane(block) && state.bytes_left == 0) AtomicOr(state.differing, differing);
}

// All that a scatter needs to know.
template <typename Word>
struct ScatterOrder {
  Leg<Word> leg;
  SortPlan plan;
  Tiles tiles;
};

template <typename Word>
HEARTH_FN ScatterOrder<Word>& OrderInArena(Team block) {
  static_assert(sizeof(tile_split::Arena<Word>) + sizeof(ScatterOrder<Word>) <= kArenaBytes);
  return *reinterpret_cast<ScatterOrder<Word>*>(block.arena<tile_split::Arena<Word>>() + 1);
}

template <typename Word, bool kHasValues>
HEARTH_OUTLINED_FN void ScatterOwn(Team block) {
  const auto& [leg, plan, tiles] = OrderInArena<Word>(block);
  const auto start = [&plan = plan](uint32_t tile, uint32_t way) {
    return WayStart{plan.starts[Index{way} * plan.pieces + tile / plan.piece_tiles],
                    plan.earlier[Index{tile} * kMostWays + way]};
  };
  ScatterTiles<kHasValues>(block, leg.from, leg.to, tiles, leg.digit, start, leg.cargo);
}

// A GPU's blocks claim tiles, for the sake of the cache that they share. A CPU's have their own.
HEARTH_FN Tiles OwnTiles(Team grid, SortState& state, uint32_t begin, uint32_t end) {
  if (Team::kBlockThreads > 1 || grid.tuning().tiny) {
    return {begin + grid.block(), end, &state.unclaimed};
  }
  const auto share = [&](uint32_t block) { return begin + (end - begin) * block / grid.blocks(); };
  return {share(grid.block()), share(grid.block() + 1), nullptr};
}

template <typename Word>
HEARTH_OUTLINED_FN Step SortOnGrid(Team grid, Frame frame, const SortWork work) {
  Workspace space(frame, work.workspace_used);
  const SortPlan plan(grid, space, work);
  HEARTH_TRY(space.Reserve(grid));
  auto& state = frame.state<SortState>();
  Progress& progress = frame.progress();
  if (progress.phase == work.first_phase + 1) {
    ScanWork scan(Words(plan.starts.data(), plan.starts.size(), Type::kU64), plan.starts.data());
    scan.manner = kExclusive;
    HEARTH_TRY(ScanColumn(grid, frame, scan));
  }

  const bool counting = progress.phase == work.first_phase;
  const uint32_t items = counting ? plan.pieces : plan.tiles;
  const auto begin = static_cast<uint32_t>(progress.cursor);
  const uint32_t end = Min(items, begin + (counting ? grid.blocks() : plan.step_tiles));
  if (counting) {
    const uint32_t piece = begin + grid.block();
    if (piece < end) CountPiece<Word>(grid.Block(), state, work, plan, piece);
  } else if (const Tiles own = OwnTiles(grid, state, begin, end); own.first < own.end) {
    if (grid.thread() == 0) OrderInArena<Word>(grid) = {Leg<Word>(work, plan, state), plan, own};
    grid.SyncBlock();
    if (work.values.size() == 0) {
      ScatterOwn<Word, false>(grid.Block());
    } else {
      ScatterOwn<Word, true>(grid.Block());
    }
  }
  grid.Once([&] {
    Advance(frame, end, items);
    state.unclaimed = static_cast<uint32_t>(progress.cursor) + grid.blocks();
    if (end != items) return;
    if (!counting) {
      ++state.scatters;
      state.bytes_left &= state.bytes_left - 1;
      progress.phase = state.bytes_left == 0 ? kSortedPhase : work.first_phase;
    } else if (state.bytes_left == 0) {
      state.bytes_left = BytesOfBits(state.differing);
      // The first count was by the lowest byte, which may turn out to need no split.
      if (state.bytes_left % 2 == 0) progress.phase = work.first_phase;
    }
  });
  return progress.phase == kSortedPhase ? Step::kDone : Step::kMore;
}

template <typename Word>
HEARTH_OUTLINED_FN void SortOnBlock(Team block, Span<const Word> keys, Order<Word> order,
                                    Word* sorted_keys, Words values, void* sorted_values) {
  const Span<Word> sorted(sorted_keys, keys.size());
  const Sink moved{sorted_values, values.size(), values.type()};
  SortOneTile(block, keys, order, values.size() != 0, [&](uint32_t place, Word key, uint32_t row) {
    sorted[place] = key;
    if (values.size() == 0) return;
    if (values.bytes() == 4) {
      moved.as<uint32_t>()[place] = values.as<uint32_t>()[row];
    } else {
      moved.as<uint64_t>()[place] = values.as<uint64_t>()[row];
    }
  });
}

HEARTH_FN void SortByOneBlock(Team block, const SortWork& work) {
  const auto sort = [&]<typename Word>(Word) {
    SortOnBlock(block, work.keys.as<Word>(), Order<Word>(work.keys.type(), work.descending),
                static_cast<Word*>(work.sorted_keys), work.values, work.sorted_values);
  };
  work.keys.bytes() == sizeof(uint32_t) ? sort(uint32_t{}) : sort(uint64_t{});
}

}  // namespace

HEARTH_FN Step RadixSort(Team team, Frame frame, const SortWork& work) {
  if (work.keys.size() <= kBlockSortRows) {
    if (team.block() == 0 && work.keys.size() != 0) SortByOneBlock(team.Block(), work);
    return Step::kDone;
  }
  if (!team.is_grid()) return Step::kNeedsGrid;
  return work.keys.bytes() == sizeof(uint32_t) ? SortOnGrid<uint32_t>(team, frame, work)
                                               : SortOnGrid<uint64_t>(team, frame, work);
}

HEARTH_INLINED_FN void SortShort(Team block, const ShortCall& call, uint32_t rows) {
  SortByOneBlock(block, {.keys = call.words(0, rows),
                         .values = call.words(1, call.is_paired ? rows : 0),
                         .descending = call.immediate != 0,
                         .sorted_keys = call.outputs[0],
                         .sorted_values = call.outputs[1],
                         .workspace_used = 0,
                         .first_phase = 0});
}

}  // namespace hearth::kernels::vector
