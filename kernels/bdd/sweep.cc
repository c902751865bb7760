#include "kernels/bdd/sweep.h"

#include "kernels/bdd/unique_table.h"

namespace hearth::kernels::bdd {
namespace {

// On an H100 larger bursts measure no faster.
using CompareBurst = Burst<2>;
using ExpandBurst = Burst<1>;
using ReduceBurst = Burst<1>;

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

// Turns a burst's requests that are duplicates into {0, the place of an equal one}, which no
// request is. An entry of the table is one more than a rank, with bits of the hash above it.
//
// A duplicate that is missed only does work twice, and its own requests are duplicates in turn. So
// a search ends after a few slots, which spares each warp the wait for its unluckiest lane.
HEARTH_FLAT_FN void Compare(const Places& places, Span<uint32_t> slots, Level level,
                            const CompareBurst& burst) {
  constexpr int kTries = 3;
  const uint32_t mask = slots.size() - 1;
  struct Item {
    Request request;
    uint32_t place, slot, entry, found;
    bool open;
  } items[CompareBurst::kItems];
  burst.Each([&](uint32_t k) { items[k].place = places.buckets().Place(level, burst[k]); });
  burst.Each([&](uint32_t k) { items[k].request = places[items[k].place].request(); });
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    const uint64_t hash = item.request.hash();
    item.slot = (hash >> 32) & mask;
    item.entry = (static_cast<uint32_t>(hash) & ~mask) | (1 + burst[k]);
    item.found = 0;
    item.open = burst.Has(k);
    PrefetchForCpu(slots[item.slot]);
  });
  for (int tries = 0; tries < kTries; ++tries) {
    burst.Each([&](uint32_t k) {
      Item& item = items[k];
      if (item.open) item.found = CompareAndSwap(slots[item.slot], 0, item.entry);
    });
    burst.Each([&](uint32_t k) {
      Item& item = items[k];
      item.open = item.found != 0 && (item.found ^ item.entry) > mask;
      item.slot = (item.slot + 1 + tries) & mask;
    });
  }
  Place others[CompareBurst::kItems];
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.open = item.found != 0 && !item.open;
    if (item.open) item.found = places.buckets().Place(level, (item.found & mask) - 1);
  });
  burst.Each([&](uint32_t k) { others[k] = items[k].open ? places[items[k].found] : Place{}; });
  burst.Each([&](uint32_t k) {
    const Item& item = items[k];
    if (item.open && others[k].request() == item.request) places[item.place] = {0, item.found, 0};
  });
}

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
  const Span<uint32_t> slots = frame.region<uint32_t>(kDuplicateRegion).First(size);
  const Level level = sweep.level;
  return BurstPass<CompareBurst>(
      team, frame, sweep.level_count,
      [&](const CompareBurst& burst) { Compare(places, slots, level, burst); },
      [&] { sweep.stage = Sweep::Stage::kExpand; });
}

// Turns a burst of a level's requests into promises.
HEARTH_FLAT_FN void Expand(const Places& places, Level level, Level next_level,
                           const ExpandBurst& burst) {
  struct Child {
    Simplified simple;
    Level levels[3];
    Level level;
    PendingClaim claim;
    uint32_t rank, end;
  };
  struct Item {
    uint32_t place;
    // All false for a duplicate, which has this instead.
    Request request;
    uint32_t leader;
    Split::Operands operands;
    Child children[2];
  } items[ExpandBurst::kItems];
  const auto each_child = [&](auto f) {
    burst.Each([&](uint32_t k) {
      f(items[k].children[0]);
      f(items[k].children[1]);
    });
  };
  const auto leads = [&](uint32_t k) { return !items[k].request.f.constant(); };
  const Buckets& buckets = places.buckets();

  burst.Each([&](uint32_t k) { items[k].place = buckets.Place(level, burst[k]); });
  burst.Each([&](uint32_t k) {
    const Place place = places[items[k].place];
    const bool kept = burst.Has(k) && place.first != 0;
    items[k].leader = place.second;
    items[k].request = {
        {kept ? place.first : 0}, {kept ? place.second : 0}, {kept ? place.third : 0}};
    places.Prefetch(items[k].request);
  });
  burst.Each(
      [&](uint32_t k) { items[k].operands = Split::Read(places.nodes(), items[k].request); });
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.children[0].simple = item.children[1].simple = Answer({});
    if (!leads(k)) return;
    const Split split(item.operands, item.request);
    item.children[0].simple = Simplify(split.low);
    item.children[1].simple = Simplify(split.high);
    places.Prefetch(split.low);
    places.Prefetch(split.high);
  });
  each_child([&](Child& child) {
    const Request request = child.simple.answered ? Request{} : child.simple.request;
    child.levels[0] = places.LevelOf(request.f);
    child.levels[1] = places.LevelOf(request.g);
    child.levels[2] = places.LevelOf(request.h);
  });

  // Claiming ranks is what would limit a large sweep, and most are in the very next level.
  uint32_t in_next = 0;
  each_child([&](Child& child) {
    child.level = Min(child.levels[0], Min(child.levels[1], child.levels[2]));
    in_next += child.level == next_level ? 1 : 0;
    const bool elsewhere = child.level != next_level && child.level != kTerminalLevel;
    child.claim = PendingClaim(elsewhere ? &buckets.count(child.level) : nullptr);
  });
  uint32_t rank = ClaimTogether(buckets.count(next_level), in_next);
  each_child([&](Child& child) {
    const uint32_t elsewhere = child.claim.Await();
    child.rank = child.level == next_level ? rank++ : elsewhere;
  });
  each_child([&](Child& child) {
    if (!child.simple.answered) buckets.Open(child.level, child.rank);
  });
  each_child([&](Child& child) {
    child.end = child.simple.answered ? 0 : buckets.PeekEnd(child.level, child.rank);
  });
  const auto promise = [&](const Child& child) {
    return child.simple.answered ? Promise{child.simple.request.f.bits, 0}
                                 : places.Store(child.simple, child.level, child.rank, child.end);
  };
  burst.Each([&](uint32_t k) {
    const Item& item = items[k];
    if (!burst.Has(k)) return;
    places[item.place] = leads(k) ? Place::Of(promise(item.children[0]), promise(item.children[1]))
                                  : Place{item.leader, 0, Promise::kPending | Place::kDuplicate};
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
  const auto expand = [&](const ExpandBurst& burst) {
    burst.Each([&](uint32_t k) {
      if (burst.Has(k) && burst[k] < used_slots.size()) used_slots[burst[k]] = {};
    });
    Expand(places, level, next_level, burst);
  };
  return BurstPass<ExpandBurst>(team, frame, sweep.level_count, expand, [&] {
    sweep.places = sweep.counters.places;
    sweep.expanded_places += capacity;
    sweep.expanded += sweep.level_count;
    const bool last = level == sweep.counters.deepest;
    sweep.stage = last ? Sweep::Stage::kReserve : Sweep::Stage::kCompare;
    if (!last) MoveTo(places.buckets().Below(level), places.buckets(), sweep);
  });
}

// Turns a burst of a level's promises into answers. There were `old_nodes` before the sweep, and
// `earlier_nodes` before the level.
HEARTH_FLAT_FN void Reduce(const Places& places, const UniqueTable& table, Level level,
                           NodeId old_nodes, NodeId earlier_nodes, const ReduceBurst& burst) {
  struct Item {
    uint32_t place;
    bool leads;
    Promise low, high;
    Place seen[2];
    NodeId id;
    uint32_t displaced;
  } items[ReduceBurst::kItems];
  UniqueTable::Probe probes[ReduceBurst::kItems];
  burst.Each([&](uint32_t k) { items[k].place = places.buckets().Place(level, burst[k]); });
  burst.Each([&](uint32_t k) {
    items[k].seen[0] = burst.Has(k) ? places[items[k].place] : Place{0, 0, Place::kDuplicate};
  });
  burst.Each([&](uint32_t k) {
    Item& item = items[k];
    item.leads = (item.seen[0].third & Place::kDuplicate) == 0;
    item.low = item.leads ? item.seen[0].low() : Promise{};
    item.high = item.seen[0].high();
  });
  for (int link = 0; link < 2; ++link) {
    burst.Each([&](uint32_t k) {
      items[k].seen[0] = places.Look(items[k].low);
      items[k].seen[1] = places.Look(items[k].high);
    });
    burst.Each([&](uint32_t k) {
      items[k].low = Places::Follow(items[k].low, items[k].seen[0]);
      items[k].high = Places::Follow(items[k].high, items[k].seen[1]);
    });
  }
  burst.Each([&](uint32_t k) {
    const Edge low = Places::Kept(items[k].low);
    const Edge high = Places::Kept(items[k].high);
    // A node with a child that this sweep has made can only have been made at this level.
    const bool fresh = Max(low.node(), high.node()) > old_nodes;
    probes[k] = table.Begin(level, low, high, fresh ? earlier_nodes + 1 : 0);
  });
  table.Search(level, burst, probes);
  uint32_t missing = 0;
  burst.Each([&](uint32_t k) { missing += probes[k].missing() ? 1 : 0; });
  NodeId id = table.TakeIds(missing);
  burst.Each([&](uint32_t k) {
    const bool is_missing = probes[k].missing();
    items[k].id = is_missing ? id++ : 0;
    items[k].displaced = is_missing ? table.Offer(level, probes[k], items[k].id) : 0;
  });
  burst.Each([&](uint32_t k) {
    const Item& item = items[k];
    if (probes[k].missing()) table.Confirm(level, probes[k], item.id, item.displaced);
    if (item.leads) places[item.place] = {probes[k].edge().bits, 0, 0};
  });
}

HEARTH_OUTLINED_FN Step ReduceLevel(Team team, Frame frame, Sweep& sweep) {
  HEARTH_TRY(ReserveIds(team, frame, Index{sweep.nodes} + sweep.level_count));
  const Places places(frame, sweep);
  const UniqueTable table(frame);
  const Level level = sweep.level;
  const NodeId old_nodes = sweep.old_nodes;
  const NodeId earlier_nodes = sweep.nodes;
  return BurstPass<ReduceBurst>(
      team, frame, sweep.level_count,
      [&](const ReduceBurst& burst) {
        Reduce(places, table, level, old_nodes, earlier_nodes, burst);
      },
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
    sweep.nodes = sweep.old_nodes = frame.header<Header>().nodes;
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
