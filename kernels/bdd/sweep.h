// Breadth-first if-then-else, for a whole batch at once.
//
// Going down, each level's requests are rid of duplicates, and each that remains asks for its two
// cofactors at deeper levels. Coming back up, each finds or makes the node of its two answers. A
// level is one pass each way, and touches memory in proportion to its own size, so that all but
// the unique table tends to stay in the cache.
#pragma once

#include "kernels/bdd/buckets.h"

namespace hearth::kernels::bdd {

// What a request came to. Its edges are promises: one past the sweep's nodes stands for the answer
// to the request in that place.
struct alignas(8) Outcome {
  // The cofactors; and after the way up, the answer in `low`.
  Edge low;
  Edge high;
};
// An outcome whose `high` is this is a duplicate of the request in the place that `low` gives.
inline constexpr uint32_t kDuplicate = UINT32_MAX;

// All zeros before an instruction's first sweep, and after one that was abandoned.
struct Sweep {
  enum class Stage : uint8_t { kIdle, kSeed, kExpand, kReserve, kReduce, kGather };
  Stage stage;
  bool buckets_cleared;
  bool table_cleared;
  BucketCounters counters;
  // The id of the first promise.
  NodeId first_promise;
  Level level;
  uint32_t level_count;
  // Copies of `counters.places` and of the number of nodes, from the last barrier.
  uint32_t places;
  uint32_t nodes;
  // Places and requests in the levels expanded so far.
  uint32_t expanded_places;
  uint32_t expanded;
  // The table of duplicates is cleared only as far as it has been used, and once only: an entry at
  // or below `stale_entries` is of an earlier level.
  Index cleared_slots;
  uint32_t stale_entries;
};

// The requests of a sweep, for its items.
class Requests {
 public:
  HEARTH_FN Requests(Frame frame, Sweep& sweep)
      : buckets_(frame, sweep.counters),
        nodes_(frame.region<const Node>(kNodeRegion)),
        requests_(frame.region<Request>(kRequestRegion)),
        outcomes_(frame.region<Outcome>(kOutcomeRegion)),
        first_promise_(sweep.first_promise) {}

  HEARTH_FN const Buckets& buckets() const { return buckets_; }
  HEARTH_FN Request request(uint32_t place) const { return requests_[place]; }
  HEARTH_FN Outcome& outcome(uint32_t place) const { return outcomes_[place]; }

  // The answers, or promises of them. Claiming places is what limits a large sweep, so the two
  // requests claim together when they can.
  HEARTH_FN Outcome Ask(const Simplified& low, const Simplified& high) const {
    const Level low_level = TopLevel(low);
    const Level high_level = TopLevel(high);
    const Level first_level = low.answered ? high_level : low_level;
    const bool both = !low.answered && !high.answered;
    const bool together = both && low_level == high_level;
    const uint32_t first = first_level == kTerminalLevel ? 0 : buckets_.Add(first_level, together);
    const uint32_t second =
        both && !together ? buckets_.Add(high_level, false) : first + (together ? 1 : 0);
    return {Store(low, low_level, first), Store(high, high_level, second)};
  }

  // An edge's two cofactors by a level at or above its own.
  HEARTH_FN Outcome Cofactors(Edge edge, Level level) const {
    if (edge.constant()) return {edge, edge};
    const Node node = nodes_[edge.node()];
    if (node.level != level) return {edge, edge};
    return {node.low ^ edge.negated(), node.high ^ edge.negated()};
  }

  // What a promise came to, once its level has been reduced.
  HEARTH_FN Edge Redeem(Edge edge) const {
    if (edge.node() < first_promise_) return edge;
    Outcome kept = outcomes_[edge.node() - first_promise_];
    if (kept.high.bits == kDuplicate) kept = outcomes_[kept.low.bits];
    return kept.low ^ edge.negated();
  }

 private:
  HEARTH_FN Level TopLevel(const Simplified& simple) const {
    if (simple.answered) return kTerminalLevel;
    const Request& request = simple.request;  // Only h can be a constant.
    const Level level = Min(nodes_[request.f.node()].level, nodes_[request.g.node()].level);
    return request.h.constant() ? level : Min(level, nodes_[request.h.node()].level);
  }

  HEARTH_FN Edge Store(const Simplified& simple, Level level, uint32_t rank) const {
    if (simple.answered) return simple.request.f;
    const uint32_t place = buckets_.AwaitPlace(level, rank);
    requests_[place] = simple.request;
    return Edge::To(first_promise_ + place) ^ simple.negate;
  }

  Buckets buckets_;
  Span<const Node> nodes_;
  Span<Request> requests_;
  Span<Outcome> outcomes_;
  NodeId first_promise_;
};

// Done when a sweep is ready for `rows` requests.
HEARTH_OUTLINED_FN Step BeginSweep(Team team, Frame frame, Sweep& sweep, Index rows);
// In a Once: moves on from the seeds.
HEARTH_FN void EndSeeding(Frame frame, Sweep& sweep);
// Done when every request has its answer.
HEARTH_OUTLINED_FN Step AnswerRequests(Team team, Frame frame, Sweep& sweep);

// Sets results[i] to the answer to request(i), and calls `then` in a Once. Until then, `results`
// holds promises, and the sweep may be abandoned at any step.
template <typename MakeRequest, typename Then>
HEARTH_FN Step SweepPass(Team team, Frame frame, Sweep& sweep, Span<Edge> results,
                         MakeRequest request, Then then) {
  if (sweep.stage == Sweep::Stage::kIdle)
    HEARTH_TRY(BeginSweep(team, frame, sweep, results.size()));
  if (sweep.stage == Sweep::Stage::kSeed) {
    const Requests requests(frame, sweep);
    HEARTH_TRY(MapPass(
        team, frame, results.size(),
        [&](Index i) {
          const Request asked = request(i);
          results[i] = requests.Ask(Simplify(asked.f, asked.g, asked.h), Answer({})).low;
        },
        [&] { EndSeeding(frame, sweep); }));
  }
  HEARTH_TRY(AnswerRequests(team, frame, sweep));
  const Requests requests(frame, sweep);
  return MapPass(
      team, frame, results.size(), [&](Index i) { results[i] = requests.Redeem(results[i]); },
      [&] {
        sweep.stage = Sweep::Stage::kIdle;
        then();
      });
}

}  // namespace hearth::kernels::bdd
