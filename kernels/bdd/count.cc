// Node counts, and exact model counts.
//
// A node's model count is over all the manager's variables, which makes it half the sum of its two
// edges' counts, whatever levels they skip. The nodes are sorted by level, and summed from the
// deepest up.
#include "kernels/bdd/collect.h"
#include "kernels/bdd/plan.h"

namespace hearth::kernels::bdd::count {
namespace {

enum Phase : uint32_t {
  kCheck,
  kRoots,
  kSpread,
  kClearLevels,
  kCountLevels,
  kScan,
  kSort,
  kSum,
  kOutput
};

struct State {
  Recovery recovery;
  bool retried;
  Marking marking;
  // Nodes from this position on have their counts.
  uint32_t summed_from;
};

// Lists the nodes under operand 0 in kReachedRegion.
HEARTH_FN Step ListNodes(Team team, Frame frame, State& state) {
  uint32_t& phase = frame.progress().phase;
  if (phase == kCheck)
    HEARTH_TRY(members::CheckHandlesPass(team, frame, 1, [&] { phase = kRoots; }));
  if (phase == kRoots) {
    HEARTH_TRY(BeginMarking(team, frame, state.marking, kReachedRegion, frame.rows()));
    const Marker marker(frame, state.marking, kReachedRegion);
    const members::HandleTable handles(frame);
    const Column<uint64_t> functions = frame.operand<uint64_t>(0);
    HEARTH_TRY(MapPass(
        team, frame, frame.rows(), [&](Index row) { marker.Reach({handles[functions[row]]}); },
        [&] {
          EndRoots(state.marking);
          phase = kSpread;
        }));
  }
  if (phase == kSpread) {
    HEARTH_TRY(Spread(team, frame, state.marking, kReachedRegion));
    team.Once([&] { phase = kClearLevels; });
  }
  return Step::kDone;
}

// Sorts the list into kByLevelRegion. Each node's `visit` becomes the stamp plus its position.
HEARTH_FN Step SortByLevel(Team team, Frame frame, State& state) {
  uint32_t& phase = frame.progress().phase;
  const Index count = state.marking.wave_end;
  const Index levels = DivideUp(VariableCount(frame), 4) * 4;
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kLevelStartRegion, levels));
  HEARTH_TRY(Reserve<NodeId>(team, frame, kByLevelRegion, count));
  const Span<Node> nodes = frame.region<Node>(kNodeRegion);
  const Span<NodeId> reached = frame.region<NodeId>(kReachedRegion);
  const Span<uint32_t> starts = frame.region<uint32_t>(kLevelStartRegion).First(levels);
  const uint32_t stamp = state.marking.stamp;
  if (phase == kClearLevels)
    HEARTH_TRY(ClearPass(team, frame, starts, [&] { phase = kCountLevels; }));
  if (phase == kCountLevels) {
    HEARTH_TRY(MapPass(
        team, frame, count,
        [&](Index i) {
          Node& node = nodes[reached[i]];
          node.visit = stamp + Claim(starts[node.level]);
        },
        [&] { phase = kScan; }));
  }
  if (phase == kScan) {
    HEARTH_TRY(ScanPass(
        team, frame, levels, [&](Index level) { return starts[level]; },
        [&](Index level, Index before, Index /*own*/) { starts[level] = before; },
        [&](Index /*total*/) { phase = kSort; }));
  }
  const Span<NodeId> by_level = frame.region<NodeId>(kByLevelRegion);
  return MapPass(
      team, frame, count,
      [&](Index i) {
        Node& node = nodes[reached[i]];
        node.visit += starts[node.level];
        by_level[node.visit - stamp] = reached[i];
      },
      [&] {
        state.summed_from = count;
        phase = kSum;
      });
}

// Reads an edge's model count, a limb at a time from the least significant.
class CountReader {
 public:
  HEARTH_FN CountReader(Frame frame, uint32_t stamp, Edge edge)
      : variables_(VariableCount(frame)), negated_(edge.negated()) {
    if (edge.constant()) return;
    const Index limbs = CountLimbs(variables_);
    const Index position = frame.region<Node>(kNodeRegion)[edge.node()].visit - stamp;
    limbs_ = frame.region<const uint64_t>(kCountRegion).Slice(position * limbs, limbs);
  }

  HEARTH_FN uint64_t Limb(uint32_t limb) {
    const uint64_t own = limbs_.size() == 0 ? 0 : limbs_[limb];
    if (!negated_) return own;
    const uint64_t all = limb == variables_ / 64 ? uint64_t{1} << variables_ % 64 : 0;
    const uint64_t difference = all - own - (borrow_ ? 1 : 0);
    borrow_ = all < own || (all == own && borrow_);
    return difference;
  }

 private:
  Span<const uint64_t> limbs_;
  uint32_t variables_;
  bool negated_;
  bool borrow_ = false;
};

HEARTH_FN void WriteHalfSum(CountReader a, CountReader b, Span<uint64_t> half) {
  uint64_t carry = 0;
  uint64_t previous = 0;
  for (uint32_t limb = 0; limb < half.size(); ++limb) {
    const uint64_t first = a.Limb(limb);
    const uint64_t partial = first + b.Limb(limb);
    const uint64_t sum = partial + carry;
    carry = partial < first || sum < partial ? 1 : 0;
    if (limb != 0) half[limb - 1] = previous >> 1 | sum << 63;
    previous = sum;
  }
  half[half.size() - 1] = previous >> 1;
}

HEARTH_FN Step SumLevels(Team team, Frame frame, State& state) {
  const Index limbs = CountLimbs(VariableCount(frame));
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kCountRegion, state.marking.wave_end * limbs));
  const Span<Node> nodes = frame.region<Node>(kNodeRegion);
  const Span<NodeId> by_level = frame.region<NodeId>(kByLevelRegion);
  const Span<uint64_t> counts = frame.region<uint64_t>(kCountRegion);
  const uint32_t stamp = state.marking.stamp;
  const uint64_t started = team.now();
  while (state.summed_from != 0) {
    const Level level = nodes[by_level[state.summed_from - 1]].level;
    const uint32_t begin = frame.region<uint32_t>(kLevelStartRegion)[level];
    HEARTH_TRY(MapPass(
        team, frame, {state.summed_from - begin, DivideUp(limbs, 8)},
        [&](Index i) {
          const Node node = nodes[by_level[begin + i]];
          WriteHalfSum({frame, stamp, node.low}, {frame, stamp, node.high},
                       counts.Slice((begin + i) * limbs, limbs));
        },
        [&] { state.summed_from = begin; }));
    if (StepIsOver(team, started)) return Step::kMore;
  }
  team.Once([&] { frame.progress().phase = kOutput; });
  return Step::kDone;
}

HEARTH_FN Step CountModels(Team team, Frame frame, State& state) {
  const Index limbs = CountLimbs(VariableCount(frame));
  HEARTH_TRY(ReserveOutput(team, frame, 0, frame.rows() * limbs));
  HEARTH_TRY(ListNodes(team, frame, state));
  if (frame.progress().phase < kSum) HEARTH_TRY(SortByLevel(team, frame, state));
  if (frame.progress().phase == kSum) HEARTH_TRY(SumLevels(team, frame, state));
  const members::HandleTable handles(frame);
  const Column<uint64_t> functions = frame.operand<uint64_t>(0);
  const Span<uint64_t> out = frame.output<uint64_t>(0);
  return MapPass(
      team, frame, {frame.rows(), DivideUp(limbs, 8)},
      [&](Index row) {
        CountReader count(frame, state.marking.stamp, {handles[functions[row]]});
        for (uint32_t limb = 0; limb < limbs; ++limb) out[row * limbs + limb] = count.Limb(limb);
      },
      [&] { frame.SetLength(0, frame.rows() * limbs); });
}

// A count that runs out of memory starts again, once, after a collection.
template <typename Body>
HEARTH_FN Step Count(Team team, Frame frame, Body body) {
  auto& state = frame.state<State>();
  return RecoveringStep(
      team, frame, state.recovery, {}, [&] { return body(state); },
      [&] {
        const bool again = !state.retried;
        state.retried = true;
        state.marking = {};
        frame.progress().phase = kCheck;
        return again;
      });
}

}  // namespace

HEARTH_FN Step NodeCountStep(Team team, Frame frame) {
  return Count(team, frame, [&](State& state) {
    HEARTH_TRY(ListNodes(team, frame, state));
    team.Once([&] { frame.SetValue<uint64_t>(0, state.marking.wave_end); });
    return Step::kDone;
  });
}

HEARTH_FN Step ModelCountStep(Team team, Frame frame) {
  return Count(team, frame, [&](State& state) { return CountModels(team, frame, state); });
}

}  // namespace hearth::kernels::bdd::count
