// Breadth-first if-then-else for a large batch, a level at a time.
//
// Going down, each level's requests are rid of duplicates, and each that remains asks for its two
// cofactors at deeper levels. Coming back up, each finds or makes the node of its two answers. A
// pass touches memory in proportion to its level's size, so that all but the unique table tends to
// stay in the cache. A request takes 12 bytes, in which it is replaced by what it comes to.
#pragma once

#include "kernels/bdd/buckets.h"
#include "kernels/bdd/request.h"

namespace hearth::kernels::bdd {

// An edge, or a promise of the answer to the request in some place.
struct Promise {
  static constexpr uint32_t kPending = 1;
  static constexpr uint32_t kNegated = 2;

  uint32_t value;
  uint32_t flags;
};

// What a place holds, in turn: a Request, if only for the duplicates to be found; two promises; and
// the answer, as the first of them. The first places are for the batch's rows, a promise each.
struct Place {
  // Set, with the first promise being of an equal request, in a duplicate.
  static constexpr uint32_t kDuplicate = 16;

  HEARTH_FN static Place Of(const Request& request) {
    return {request.f.bits, request.g.bits, request.h.bits};
  }
  HEARTH_FN static Place Of(Promise low, Promise high) {
    return {low.value, high.value, low.flags | high.flags << 2};
  }
  HEARTH_FN Request request() const { return {{first}, {second}, {third}}; }
  HEARTH_FN Promise low() const { return {first, third & 3}; }
  HEARTH_FN Promise high() const { return {second, third >> 2 & 3}; }

  uint32_t first;
  uint32_t second;
  uint32_t third;
};

// All zeros before an instruction's first sweep, and after one that was abandoned.
struct Sweep {
  enum class Stage : uint8_t { kIdle, kSeed, kCompare, kExpand, kReserve, kReduce, kGather };
  Stage stage;
  bool buckets_cleared;
  bool table_cleared;
  BucketCounters counters;
  Level level;
  uint32_t level_count;
  // Copies of `counters.places` and of the number of nodes, from the last barrier.
  uint32_t places;
  uint32_t nodes;
  // Those that there were before the sweep.
  uint32_t old_nodes;
  // Places and requests in the levels expanded so far.
  uint32_t expanded_places;
  uint32_t expanded;
  // Between levels, the table of duplicates is zeros up to here.
  uint32_t cleared_slots;
};

// The places of a sweep, for its items.
class Places {
 public:
  HEARTH_FN Places(Frame frame, Sweep& sweep)
      : buckets_(frame, sweep.counters),
        nodes_(frame.region<const Node>(kNodeRegion)),
        places_(frame.region<Place>(kPlaceRegion)) {}

  HEARTH_FN const Buckets& buckets() const { return buckets_; }
  HEARTH_FN Span<const Node> nodes() const { return nodes_; }
  HEARTH_FN Place& operator[](uint32_t place) const { return places_[place]; }

  // The level of an edge's node, or kTerminalLevel.
  HEARTH_FN Level LevelOf(Edge edge) const {
    return edge.constant() ? kTerminalLevel : nodes_[edge.node()].level;
  }

  HEARTH_FN void Prefetch(const Request& request) const {
    PrefetchForCpu(nodes_[request.f.node()]);
    PrefetchForCpu(nodes_[request.g.node()]);
  }

  // Stores a request at a rank that has been opened. `end` is from Buckets::PeekEnd, or 0.
  HEARTH_FN Promise Store(const Simplified& simple, Level level, uint32_t rank,
                          uint32_t end) const {
    const uint32_t place = buckets_.AwaitPlace(level, rank, end);
    places_[place] = Place::Of(simple.request);
    return {place, Promise::kPending | (simple.negate ? Promise::kNegated : 0)};
  }

  // Following a link has two halves, so that several can wait for memory together. Two links take
  // any promise to its edge, once its level has been reduced.
  HEARTH_FN Place Look(Promise promise) const {
    return (promise.flags & Promise::kPending) != 0 ? places_[promise.value]
                                                    : Place{promise.value, 0, 0};
  }
  HEARTH_FN static Promise Follow(Promise promise, const Place& seen) {
    return {seen.first, (seen.third & Promise::kPending) | (promise.flags & Promise::kNegated)};
  }
  HEARTH_FN Promise Follow(Promise promise) const { return Follow(promise, Look(promise)); }
  HEARTH_FN static Edge Kept(Promise promise) {
    return Edge{promise.value} ^ ((promise.flags & Promise::kNegated) != 0);
  }

 private:
  Buckets buckets_;
  Span<const Node> nodes_;
  Span<Place> places_;
};

// Done when a sweep is ready for `rows` requests.
HEARTH_OUTLINED_FN Step BeginSweep(Team team, Frame frame, Sweep& sweep, Index rows);
// In a Once: moves on from the seeds.
HEARTH_FN void EndSeeding(Frame frame, Sweep& sweep);
// Done when every request has its answer.
HEARTH_OUTLINED_FN Step AnswerRequests(Team team, Frame frame, Sweep& sweep);

// Sets result(i) to the answer to request(i), and calls `then` in a Once. Until then the sweep may
// be abandoned at any step.
template <typename MakeRequest, typename Result, typename Then>
HEARTH_FN Step SweepPass(Team team, Frame frame, Sweep& sweep, Index rows, MakeRequest request,
                         Result result, Then then) {
  if (sweep.stage == Sweep::Stage::kIdle) HEARTH_TRY(BeginSweep(team, frame, sweep, rows));
  if (sweep.stage == Sweep::Stage::kSeed) {
    const Places places(frame, sweep);
    const auto seed = [&](Index i) {
      const Simplified simple = Simplify(request(i));
      const auto [f, g, h] = simple.request;
      Promise promise{f.bits, 0};
      if (!simple.answered) {
        const Level level = Min(places.LevelOf(f), Min(places.LevelOf(g), places.LevelOf(h)));
        const uint32_t rank = Claim(places.buckets().count(level));
        places.buckets().Open(level, rank);
        promise = places.Store(simple, level, rank, 0);
      }
      places[i] = Place::Of(promise, {});
    };
    HEARTH_TRY(MapPass(team, frame, rows, seed, [&] { EndSeeding(frame, sweep); }));
  }
  HEARTH_TRY(AnswerRequests(team, frame, sweep));
  const Places places(frame, sweep);
  return MapPass(
      team, frame, rows,
      [&](Index i) { result(i) = Places::Kept(places.Follow(places.Follow(places[i].low()))); },
      [&] {
        frame.header<Header>().recent_requests = sweep.expanded;
        sweep.stage = Sweep::Stage::kIdle;
        then();
      });
}

}  // namespace hearth::kernels::bdd
