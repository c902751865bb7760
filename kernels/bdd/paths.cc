// The instructions that follow paths: evaluation, picking an assignment, and cubes.
#include "kernels/bdd/listing.h"
#include "kernels/bdd/recovery.h"
#include "kernels/bdd/variable_set.h"
#include "kernels/bdd/walk.h"

namespace hearth::kernels::bdd::paths {
namespace {

enum Phase : uint32_t { kCheck, kPrepare, kWalk };

struct Work {
  Binding binding;
  Listing listing;
  Walking walking;
};

HEARTH_FN Step CheckOperands(Team team, Frame frame, Work& work) {
  uint32_t& phase = frame.progress().phase;
  if (phase == kCheck) {
    HEARTH_TRY(members::CheckHandlesPass(team, frame, 1, [&] { phase = kPrepare; }));
  }
  return BindVariables(team, frame, work.binding, 1);
}

HEARTH_FN Step Evaluate(Team team, Frame frame, Work& work) {
  HEARTH_TRY(CheckOperands(team, frame, work));
  const Index count = frame.immediate(0);
  HEARTH_TRY(ReserveOutput(team, frame, 0, count));
  const Span<const uint8_t> values = frame.operand<uint8_t>(2).values();
  if (frame.progress().phase == kPrepare) {
    HEARTH_TRY(StreamPass(
        team, frame, values.size(),
        [&](Index i) {
          if (values[i] > 1) frame.Reject(Error::kOutOfRange, 2, i);
        },
        [&] { frame.progress().phase = kWalk; }));
  }
  const VariableSet set(frame);
  const Index width = LengthOf(frame, 1);
  const Span<uint8_t> flags = frame.output<uint8_t>(0);
  const auto step = [&](Index i, const Node& node, Walk& walk) {
    if (set.Has(node.level)) {
      walk.at = node.Child(walk.at, values[i * width + set.RowOf(node.level)] != 0);
    } else {
      RejectUnlisted(frame, 1, node.level);
      walk.at = Edge::False();
    }
  };
  HEARTH_TRY(WalkPass(
      team, frame, work.walking, count, [&](Index i) { return Walk{FunctionAt(frame, 0, i)}; },
      step, [&](Index i, Edge end) { flags[i] = end == Edge::True() ? 1 : 0; }));
  team.Once([&] { frame.SetLength(0, count); });
  return Step::kDone;
}

HEARTH_FN Step Pick(Team team, Frame frame, Work& work) {
  HEARTH_TRY(CheckOperands(team, frame, work));
  const Index rows = frame.rows();
  const Index width = LengthOf(frame, 1);
  HEARTH_TRY(ReserveOutput(team, frame, 1, rows));
  if (frame.progress().phase == kPrepare) {
    HEARTH_TRY(FillAssignmentsPass(
        team, frame, rows, width, [](Index /*i*/) { return 0; },
        [&] { frame.progress().phase = kWalk; }));
  }
  const VariableSet set(frame);
  const Span<uint8_t> values = frame.output<uint8_t>(0);
  const Span<uint8_t> flags = frame.output<uint8_t>(1);
  const auto step = [&](Index i, const Node& node, Walk& walk) {
    const bool value = node.Child(walk.at, false) == Edge::False();
    if (value && set.Has(node.level)) values[i * width + set.RowOf(node.level)] = 1;
    walk.at = node.Child(walk.at, value);
  };
  HEARTH_TRY(WalkPass(
      team, frame, work.walking, rows, [&](Index i) { return Walk{FunctionAt(frame, 0, i)}; }, step,
      [&](Index i, Edge end) { flags[i] = end == Edge::True() ? 1 : 0; }));
  team.Once([&] {
    frame.SetLength(0, rows * width);
    frame.SetLength(1, rows);
  });
  return Step::kDone;
}

// How many paths lead from each node to true, and from its negation. Counts stop at all ones.
class PathCounts {
 public:
  struct Both {
    uint64_t paths[2];
  };

  HEARTH_FN PathCounts(Frame frame, const Listing& listing)
      : listed_(frame, listing), counts_(frame.region<Both>(kFoldRegion)) {}

  HEARTH_FN uint64_t Of(Edge edge) const {
    const int side = edge.negated() ? 1 : 0;
    return edge.constant() ? side : counts_[listed_.PositionOf(edge)].paths[side];
  }

  HEARTH_FN void Add(Index position, const Node& node) const {
    const auto sum = [](uint64_t a, uint64_t b) { return a + Min(b, ~a); };
    counts_[position] = {{sum(Of(node.low), Of(node.high)), sum(Of(!node.low), Of(!node.high))}};
  }

 private:
  ListedNodes listed_;
  Span<Both> counts_;
};

HEARTH_FN Step Cubes(Team team, Frame frame, Work& work) {
  HEARTH_TRY(CheckOperands(team, frame, work));
  const uint64_t revision = 1 + frame.header<Header>().order_changes;
  if (frame.immediate(2) != 0 && frame.immediate(2) != revision) {
    return Fail(team, frame, Error::kOrderChanged);
  }
  HEARTH_TRY(ListNodes(team, frame, work.listing));
  HEARTH_TRY(Reserve<PathCounts::Both>(team, frame, kFoldRegion, work.listing.size()));
  const VariableSet set(frame);
  const PathCounts counts(frame, work.listing);
  HEARTH_TRY(FoldPass(team, frame, work.listing, 1, [&](Index position, const Node& node) {
    if (!set.Has(node.level)) RejectUnlisted(frame, 1, node.level);
    counts.Add(position, node);
  }));

  const Edge function = FunctionAt(frame, 0, 0);
  const uint64_t total = counts.Of(function);
  const uint64_t offset = frame.immediate(0);
  const Index count = Min(frame.immediate(1), total - Min(total, offset));
  const Index width = LengthOf(frame, 1);
  if (frame.progress().phase == kPrepare) {
    HEARTH_TRY(FillAssignmentsPass(
        team, frame, count, width, [](Index /*i*/) { return 2; },
        [&] { frame.progress().phase = kWalk; }));
  }
  const Span<uint8_t> values = frame.output<uint8_t>(0);
  const auto step = [&](Index i, const Node& node, Walk& walk) {
    const uint64_t low_paths = counts.Of(node.Child(walk.at, false));
    const bool value = walk.rank >= low_paths;
    values[i * width + set.RowOf(node.level)] = value ? 1 : 0;
    walk = {node.Child(walk.at, value), walk.rank - (value ? low_paths : 0)};
  };
  HEARTH_TRY(WalkPass(
      team, frame, work.walking, count, [&](Index i) { return Walk{function, offset + i}; }, step,
      [](Index /*i*/, Edge /*end*/) {}));
  team.Once([&] {
    frame.SetLength(0, count * width);
    frame.SetValue(1, total);
    frame.SetValue(2, revision);
  });
  return Step::kDone;
}

}  // namespace

HEARTH_FN Step EvaluateStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame,
                               [&](Work& work) { return Evaluate(team, frame, work); });
}

HEARTH_FN Step PickStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame, [&](Work& work) { return Pick(team, frame, work); });
}

HEARTH_FN Step CubesStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame, [&](Work& work) { return Cubes(team, frame, work); });
}

}  // namespace hearth::kernels::bdd::paths
