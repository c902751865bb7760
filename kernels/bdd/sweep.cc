#include "kernels/bdd/sweep.h"

#include "kernels/bdd/unique_table.h"

namespace hearth::kernels::bdd {
namespace {

// Each place of a level has a Quad of the table of duplicates at most, which must fit in 32 bits.
constexpr Index kMostInLevel = Index{1} << 30;

HEARTH_FN uint32_t DuplicateSlots(uint32_t requests) {
  return BitCeil(Max<Index>(2 * Index{requests}, 4));
}

// Done when the array can take `more` requests, whatever their levels, beside the `open` places of
// the buckets that may get them.
HEARTH_FN Step ReservePlaces(Team team, Frame frame, Index places, Index open, Index more) {
  const Index most = places + Buckets::MostGrowth(open, more, VariableCount(frame));
  if (most > UINT32_MAX) return Fail(team, frame, Error::kTooLarge);
  return Reserve<Place>(team, frame, kPlaceRegion, most);
}

// In a Once.
HEARTH_FN void MoveTo(Level level, const Buckets& buckets, Sweep& sweep) {
  sweep.level = level;
  sweep.level_count = buckets.count(level);
}

// Leaves one of each set of equal requests in the level. The others become {0, its place}, which no
// request is. An entry of the table is one more than a rank, with bits of the hash above it.
HEARTH_OUTLINED_FN Step CompareLevel(Team team, Frame frame, Sweep& sweep) {
  if (sweep.level_count > kMostInLevel) return Fail(team, frame, Error::kTooLarge);
  const uint32_t size = DuplicateSlots(sweep.level_count);
  if (size > sweep.cleared_slots) {
    HEARTH_TRY(Reserve<uint32_t>(team, frame, kDuplicateRegion, size));
    HEARTH_TRY(ClearPass(team, frame,
                         frame.region<uint32_t>(kDuplicateRegion)
                             .Slice(sweep.cleared_slots, size - sweep.cleared_slots),
                         [&] { sweep.cleared_slots = size; }));
  }
  const Places places(frame, sweep);
  const Span<uint32_t> slots = frame.region<uint32_t>(kDuplicateRegion);
  const uint32_t mask = size - 1;
  const Level level = sweep.level;
  const auto compare = [&](const Burst& burst) {
    struct Item {
      Request request;
      uint32_t place, slot, entry, found;
    } items[Burst::kItems];
    burst.Each([&](uint32_t k) {
      Item& item = items[k];
      item.place = places.buckets().Place(level, burst[k]);
      item.request = places[item.place].request();
    });
    burst.Each([&](uint32_t k) {
      Item& item = items[k];
      const uint64_t hash = item.request.hash();
      item.slot = (hash >> 32) & mask;
      item.entry = (static_cast<uint32_t>(hash) & ~mask) | (1 + burst[k]);
      PrefetchForCpu(slots[item.slot]);
    });
    burst.Each([&](uint32_t k) {
      items[k].found = CompareAndSwap(slots[items[k].slot], 0, items[k].entry);
    });
    burst.Each([&](uint32_t k) {
      for (Item& item = items[k]; item.found != 0;) {
        if ((item.found ^ item.entry) <= mask) {
          const uint32_t other = places.buckets().Place(level, (item.found & mask) - 1);
          if (places[other].request() == item.request) {
            places[item.place].first = 0;
            places[item.place].second = other;
            break;
          }
        }
        item.slot = (item.slot + 1) & mask;
        item.found = CompareAndSwap(slots[item.slot], 0, item.entry);
      }
    });
  };
  return BurstPass(team, frame, sweep.level_count, compare,
                   [&] { sweep.stage = Sweep::Stage::kExpand; });
}

// Turns a burst of a level's requests into promises.
HEARTH_FN void Expand(const Places& places, Level level, Level next_level, const Burst& burst) {
  struct Item {
    uint32_t place;
    Request request;
    Simplified children[2];
    Level levels[2];
    uint32_t ranks[2];
  } items[Burst::kItems];
  const auto each_child = [&](auto f) {
    burst.Each([&](uint32_t k) {
      if (items[k].request.f.constant()) return;
      f(items[k], 0);
      f(items[k], 1);
    });
  };
  const Buckets& buckets = places.buckets();
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.place = buckets.Place(level, burst[k]);
    item.request = places[item.place].request();
    if (item.request.f.constant()) return;
    PrefetchForCpu(places.nodes()[item.request.f.node()]);
    PrefetchForCpu(places.nodes()[item.request.g.node()]);
  });
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    if (item.request.f.constant()) return;
    const Split split(Split::Read(places.nodes(), item.request), item.request);
    item.children[0] = Simplify(split.low);
    item.children[1] = Simplify(split.high);
  });
  each_child(
      [&](Item& item, int side) { item.levels[side] = places.TopLevel(item.children[side]); });

  // Claiming ranks is what would limit a large sweep, and most are in the very next level.
  uint32_t in_next = 0;
  each_child([&](Item& item, int side) { in_next += item.levels[side] == next_level ? 1 : 0; });
  uint32_t rank = ClaimTogether(buckets.count(next_level), in_next);
  each_child([&](Item& item, int side) {
    const Level own = item.levels[side];
    if (own == kTerminalLevel) return;
    item.ranks[side] = own == next_level ? rank++ : Claim(buckets.count(own));
    buckets.Open(own, item.ranks[side]);
  });
  burst.Each([&](uint32_t k) {
    const Item& item = items[k];
    if (item.request.f.constant()) {
      places[item.place] = {item.request.g.bits, 0, Promise::kPending | Place::kDuplicate};
      return;
    }
    places[item.place] = Place::Of(places.Store(item.children[0], item.levels[0], item.ranks[0]),
                                   places.Store(item.children[1], item.levels[1], item.ranks[1]));
  });
}

HEARTH_OUTLINED_FN Step ExpandLevel(Team team, Frame frame, Sweep& sweep) {
  const Index capacity = Buckets::Capacity(sweep.level_count);
  HEARTH_TRY(ReservePlaces(team, frame, sweep.places,
                           sweep.places - sweep.expanded_places - capacity,
                           2 * Index{sweep.level_count}));
  const Places places(frame, sweep);
  const Span<Quad> used_slots =
      frame.region<Quad>(kDuplicateRegion).First(DuplicateSlots(sweep.level_count) / 4);
  const Level level = sweep.level;
  const Level next_level = Min(level + 1, VariableCount(frame) - 1);
  const auto expand = [&](const Burst& burst) {
    burst.Each([&](uint32_t k) {
      if (burst[k] < used_slots.size()) used_slots[burst[k]] = {};
    });
    Expand(places, level, next_level, burst);
  };
  return BurstPass(team, frame, sweep.level_count, expand, [&] {
    sweep.places = sweep.counters.places;
    sweep.expanded_places += capacity;
    sweep.expanded += sweep.level_count;
    const bool last = level == sweep.counters.deepest;
    sweep.stage = last ? Sweep::Stage::kReserve : Sweep::Stage::kCompare;
    if (!last) MoveTo(places.buckets().Below(level), places.buckets(), sweep);
  });
}

// Turns a burst of a level's promises into answers.
HEARTH_FN void Reduce(const Places& places, const UniqueTable& table, Level level,
                      const Burst& burst) {
  struct Item {
    uint32_t place;
    bool duplicate;
    Promise low, high;
    // Whether it needs a node, and then whether it needs a new one.
    bool open;
    UniqueTable::Probe probe;
    NodeId id;
  } items[Burst::kItems];
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.place = places.buckets().Place(level, burst[k]);
    const Place place = places[item.place];
    item.duplicate = (place.third & Place::kDuplicate) != 0;
    item.low = item.duplicate ? Promise{} : place.low();
    item.high = place.high();
  });
  for (int link = 0; link < 2; ++link) {
    burst.Each([&](uint32_t k) {
      items[k].low = places.Follow(items[k].low);
      items[k].high = places.Follow(items[k].high);
    });
  }
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.open = Places::Kept(item.low) != Places::Kept(item.high);
    if (!item.open) return;
    item.probe = table.Begin(level, Places::Kept(item.low), Places::Kept(item.high));
    table.Peek(item.probe);
  });
  uint32_t missing = 0;
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.id = item.open ? table.Find(level, item.probe) : 0;
    item.open = item.open && item.id == 0;
    missing += item.open ? 1 : 0;
  });
  NodeId id = table.TakeIds(missing);
  burst.Each([&](uint32_t k) {
    if (items[k].open) table.Offer(level, items[k].probe, items[k].id = id++);
  });
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    if (item.duplicate) return;
    if (item.open) item.id = table.Confirm(level, item.probe, item.id);
    const Edge answer =
        item.id == 0 ? Places::Kept(item.low) : Edge::To(item.id) ^ item.probe.negate;
    places[item.place] = {answer.bits, 0, 0};
  });
}

HEARTH_OUTLINED_FN Step ReduceLevel(Team team, Frame frame, Sweep& sweep) {
  HEARTH_TRY(ReserveIds(team, frame, Index{sweep.nodes} + sweep.level_count));
  const Places places(frame, sweep);
  const UniqueTable table(frame);
  const Level level = sweep.level;
  return BurstPass(
      team, frame, sweep.level_count,
      [&](const Burst& burst) { Reduce(places, table, level, burst); },
      [&] {
        frame.progress().report.nodes = sweep.nodes = frame.header<Header>().nodes;
        places.buckets().Empty(level, sweep.level_count);
        if (level == sweep.counters.shallowest) {
          sweep.stage = Sweep::Stage::kGather;
        } else {
          MoveTo(places.buckets().Above(level), places.buckets(), sweep);
        }
      });
}

}  // namespace

HEARTH_FN Step BeginSweep(Team team, Frame frame, Sweep& sweep, Index rows) {
  if (!sweep.buckets_cleared) {
    const Index words = Buckets::Words(VariableCount(frame));
    HEARTH_TRY(Reserve<uint32_t>(team, frame, kBucketRegion, words));
    HEARTH_TRY(ClearPass(team, frame, frame.region<uint32_t>(kBucketRegion).First(words),
                         [&] { sweep.buckets_cleared = true; }));
  }
  // Segments then begin on the bounds of a cache line.
  const Index row_places = DivideUp(rows, 32) * 32;
  HEARTH_TRY(ReservePlaces(team, frame, row_places, 0, rows));
  team.Once([&] {
    sweep.stage = Sweep::Stage::kSeed;
    sweep.expanded_places = row_places;
    sweep.counters = {.places = sweep.expanded_places, .shallowest = kTerminalLevel, .deepest = 0};
    sweep.nodes = frame.header<Header>().nodes;
    sweep.expanded = 0;
  });
  return Step::kDone;
}

HEARTH_FN void EndSeeding(Frame frame, Sweep& sweep) {
  sweep.places = sweep.counters.places;
  const bool answered = sweep.places == sweep.expanded_places;
  sweep.stage = answered ? Sweep::Stage::kGather : Sweep::Stage::kCompare;
  if (!answered) MoveTo(sweep.counters.shallowest, Buckets(frame, sweep.counters), sweep);
}

HEARTH_FN Step AnswerRequests(Team team, Frame frame, Sweep& sweep) {
  // Most levels are brief, so a step takes as many as it has time for.
  const uint64_t started = team.now();
  while (sweep.stage != Sweep::Stage::kGather) {
    if (sweep.stage == Sweep::Stage::kCompare) {
      HEARTH_TRY(CompareLevel(team, frame, sweep));
    } else if (sweep.stage == Sweep::Stage::kExpand) {
      HEARTH_TRY(ExpandLevel(team, frame, sweep));
    } else if (sweep.stage == Sweep::Stage::kReduce) {
      HEARTH_TRY(ReduceLevel(team, frame, sweep));
    } else {
      HEARTH_TRY(ReserveTable(team, frame, sweep.table_cleared, sweep.expanded));
      team.Once([&] { sweep.stage = Sweep::Stage::kReduce; });
    }
    if (StepIsOver(team, started)) return Step::kMore;
  }
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
