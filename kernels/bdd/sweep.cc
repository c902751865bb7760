#include "kernels/bdd/sweep.h"

#include "kernels/bdd/unique_table.h"

namespace hearth::kernels::bdd {
namespace {

// Finds the first of the equal requests in one level. An entry is a request's rank in the level,
// counted on from the entries of earlier levels.
class Duplicates {
 public:
  // Each collision reads a request, so a quarter full is faster than half, though twice the size.
  HEARTH_FN static Index Slots(uint32_t requests) {
    return BitCeil(Min(4 * Index{requests}, Index{1} << 32));
  }

  HEARTH_FN Duplicates(Frame frame, const Sweep& sweep)
      : slots_(frame.region<uint32_t>(kDuplicateRegion)),
        mask_(static_cast<uint32_t>(Slots(sweep.level_count) - 1)),
        stale_(sweep.stale_entries),
        level_(sweep.level) {}

  // The place of the request that stands for all those equal to this one.
  HEARTH_FN uint32_t Leader(const Requests& requests, const Request& request, uint32_t rank,
                            uint32_t place) const {
    auto slot = static_cast<uint32_t>(Hash(request.f.bits, request.g.bits, request.h.bits));
    for (;; ++slot) {
      uint32_t& word = slots_[slot & mask_];
      uint32_t entry = AtomicLoad(word);
      if (entry <= stale_) {
        entry = CompareAndSwap(word, entry, stale_ + 1 + rank);
        if (entry <= stale_) return place;
      }
      const uint32_t other = requests.buckets().Place(level_, entry - stale_ - 1);
      if (requests.request(other) == request) return other;
    }
  }

 private:
  Span<uint32_t> slots_;
  uint32_t mask_;
  uint32_t stale_;
  Level level_;
};

// Done when the buckets can take `more` requests, whatever their levels. A bucket that overflows
// gains at most what it has, twice what is added, and a first segment.
HEARTH_FN Step ReserveRequests(Team team, Frame frame, Index first_promise, Index places,
                               Index open_places, Index more) {
  const Index most = places + open_places + 2 * more +
                     Min<Index>(more, VariableCount(frame)) * Buckets::kFirstSegment;
  if (first_promise + most > kMaxIds) return Fail(team, frame, Error::kTooLarge);
  HEARTH_TRY(Reserve<Request>(team, frame, kRequestRegion, most));
  return Reserve<Outcome>(team, frame, kOutcomeRegion, most);
}

// Done when the table of duplicates has no entry of this level's.
HEARTH_FN Step PrepareDuplicates(Team team, Frame frame, Sweep& sweep) {
  const Index slots = Duplicates::Slots(sweep.level_count);
  const Index last_entry = team.tuning().tiny ? 1000 : UINT32_MAX;
  if (sweep.stale_entries != 0 && Index{sweep.stale_entries} + sweep.level_count > last_entry) {
    team.Once([&] {
      sweep.stale_entries = 0;
      sweep.cleared_slots = 0;
    });
  }
  if (slots <= sweep.cleared_slots) return Step::kDone;
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kDuplicateRegion, slots));
  return ClearPass(team, frame,
                   frame.region<uint32_t>(kDuplicateRegion)
                       .Slice(sweep.cleared_slots, slots - sweep.cleared_slots),
                   [&] { sweep.cleared_slots = slots; });
}

// In a Once.
HEARTH_FN void MoveTo(Level level, const Buckets& buckets, Sweep& sweep) {
  sweep.level = level;
  sweep.level_count = buckets.count(level);
}

HEARTH_FN Step ExpandLevel(Team team, Frame frame, Sweep& sweep) {
  HEARTH_TRY(
      ReserveRequests(team, frame, sweep.first_promise, sweep.places,
                      sweep.places - sweep.expanded_places - Buckets::Capacity(sweep.level_count),
                      2 * Index{sweep.level_count}));
  HEARTH_TRY(PrepareDuplicates(team, frame, sweep));
  const Requests requests(frame, sweep);
  const Duplicates duplicates(frame, sweep);
  const Level level = sweep.level;
  const auto expand = [&](Index i) {
    const auto rank = static_cast<uint32_t>(i);
    const uint32_t place = requests.buckets().Place(level, rank);
    const Request request = requests.request(place);
    const uint32_t leader = duplicates.Leader(requests, request, rank, place);
    if (leader != place) {
      requests.outcome(place) = {{leader}, {kDuplicate}};
      return;
    }
    const Outcome f = requests.Cofactors(request.f, level);
    const Outcome g = requests.Cofactors(request.g, level);
    const Outcome h = requests.Cofactors(request.h, level);
    requests.outcome(place) =
        requests.Ask(Simplify(f.low, g.low, h.low), Simplify(f.high, g.high, h.high));
  };
  return MapPass(team, frame, sweep.level_count, expand, [&] {
    sweep.places = sweep.counters.places;
    sweep.expanded_places += Buckets::Capacity(sweep.level_count);
    sweep.expanded += sweep.level_count;
    sweep.stale_entries += sweep.level_count;
    if (level == sweep.counters.deepest) {
      sweep.stage = Sweep::Stage::kReserve;
    } else {
      MoveTo(requests.buckets().Below(level), requests.buckets(), sweep);
    }
  });
}

HEARTH_FN Step ReduceLevel(Team team, Frame frame, Sweep& sweep) {
  HEARTH_TRY(Reserve<Node>(team, frame, kNodeRegion, Index{1} + sweep.nodes + sweep.level_count));
  const Requests requests(frame, sweep);
  const UniqueTable table(frame);
  const Level level = sweep.level;
  const auto reduce = [&](Index i) {
    Outcome& outcome = requests.outcome(requests.buckets().Place(level, static_cast<uint32_t>(i)));
    const Outcome cofactors = outcome;
    if (cofactors.high.bits == kDuplicate) return;
    outcome.low =
        table.Make(level, requests.Redeem(cofactors.low), requests.Redeem(cofactors.high));
  };
  return MapPass(team, frame, sweep.level_count, reduce, [&] {
    sweep.nodes = frame.header<Header>().nodes;
    requests.buckets().Empty(level, sweep.level_count);
    if (level == sweep.counters.shallowest) {
      sweep.stage = Sweep::Stage::kGather;
    } else {
      MoveTo(requests.buckets().Above(level), requests.buckets(), sweep);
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
  const uint32_t nodes = frame.header<Header>().nodes;
  HEARTH_TRY(ReserveRequests(team, frame, Index{1} + nodes, 0, 0, rows));
  team.Once([&] {
    sweep.stage = Sweep::Stage::kSeed;
    sweep.counters = {.places = 0, .shallowest = kTerminalLevel, .deepest = 0};
    sweep.first_promise = 1 + nodes;
    sweep.nodes = nodes;
    sweep.expanded_places = sweep.expanded = 0;
  });
  return Step::kDone;
}

HEARTH_FN void EndSeeding(Frame frame, Sweep& sweep) {
  sweep.places = sweep.counters.places;
  sweep.stage = sweep.places == 0 ? Sweep::Stage::kGather : Sweep::Stage::kExpand;
  if (sweep.places != 0) MoveTo(sweep.counters.shallowest, Buckets(frame, sweep.counters), sweep);
}

HEARTH_FN Step AnswerRequests(Team team, Frame frame, Sweep& sweep) {
  // Most levels are brief, so a step takes as many as it has time for.
  const uint64_t started = team.now();
  while (sweep.stage != Sweep::Stage::kGather) {
    if (sweep.stage == Sweep::Stage::kExpand) {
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
