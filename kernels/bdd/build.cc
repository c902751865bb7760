// Builds a whole plan: its cubes directly, then a batch for each layer of gates.
#include "kernels/bdd/batch.h"
#include "kernels/bdd/layer_pairs.h"
#include "kernels/bdd/order.h"
#include "kernels/combinators/search.h"

namespace hearth::kernels::bdd::build {
namespace {

enum Phase : uint32_t {
  kCheck,
  kInputs,
  kKeyLiterals,
  kSortLiterals,
  kReserveCubes,
  kCubes,
  kGates,
  kIssue
};

// Literals that a cube gains in one pass. Each waits for the last, so this bounds a step.
constexpr uint32_t kLiteralsPerPass = 32;

struct State {
  Batch batch;
  uint32_t literals_done;
  uint32_t layers_done;
  // Two layers at once have proved too large.
  bool unpaired;
};

HEARTH_FN Step LoadInputs(Team team, Frame frame, const Plan& plan) {
  HEARTH_TRY(members::ReserveHandles(team, frame, plan.header().outputs));
  HEARTH_TRY(Reserve<Edge>(team, frame, kValueRegion, plan.signals()));
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  const members::HandleTable handles(frame);
  const Column<uint64_t> inputs = frame.operand<uint64_t>(0);
  const Index first_cube = plan.first_cube();
  return MapPass(
      team, frame, plan.first_gate(),
      [&](Index i) {
        values[i] = i == 0           ? Edge::False()
                    : i < first_cube ? Edge{handles[inputs[i - 1]]}
                                     : Edge::True();
      },
      [&] {
        Progress& progress = frame.progress();
        progress.phase = kKeyLiterals;
        progress.report.total = plan.header().gates;
        progress.keeps_grid =
            Index{plan.header().literals} + plan.header().gates > team.tuning().block_items;
        RequestUpkeepIfDue(team, frame, frame.state<State>().batch.recovery);
      });
}

// The plan has each cube's literals by falling variable. Once the order has changed, they are
// sorted again by falling level, as keys: the cube, and the complement of a literal over levels.
HEARTH_FN bool IsReordered(Frame frame) { return frame.header<Header>().order_changes != 0; }

HEARTH_OUTLINED_FN Step SortLiterals(Team team, Frame frame, const Plan& plan) {
  uint32_t& phase = frame.progress().phase;
  const Span<const uint32_t> literals = plan.literals();
  const Index count = literals.size();
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kLiteralRegion, 2 * count));
  const Span<uint64_t> keys = frame.region<uint64_t>(kLiteralRegion);
  if (phase == kKeyLiterals) {
    const Span<const uint32_t> ends = plan.cube_ends();
    const Order order(frame);
    const auto key = [&](Index i) {
      const Index cube = PartitionPoint(ends.size(), [&](Index c) { return ends[c] <= i; });
      keys[i] = cube << 32 | ~(2 * order.LevelOf(literals[i] / 2) + literals[i] % 2);
    };
    HEARTH_TRY(MapPass(team, frame, count, key, [&] { phase = kSortLiterals; }));
  }
  return SortPass(team, frame, keys.First(count), keys.Slice(count, count), Less{},
                  [&] { phase = kReserveCubes; });
}

HEARTH_FN Step ExtendCubes(Team team, Frame frame, const Plan& plan) {
  auto& state = frame.state<State>();
  const Span<Edge> cubes =
      frame.region<Edge>(kValueRegion).Slice(plan.first_cube(), plan.header().cubes);
  const Span<const uint32_t> ends = plan.cube_ends();
  const Span<const uint32_t> literals = plan.literals();
  const Span<const uint64_t> keys = frame.region<const uint64_t>(kLiteralRegion);
  const bool reordered = IsReordered(frame);
  const UniqueTable table(frame);
  const uint32_t done = state.literals_done;
  const uint32_t longest = plan.header().longest_cube;
  const auto extend = [&](Index cube) {
    const uint32_t begin = (cube == 0 ? 0 : ends[cube - 1]) + done;
    const uint32_t end = Min(ends[cube], begin + kLiteralsPerPass);
    Edge edge = cubes[cube];
    for (uint32_t i = begin; i < end; ++i) {
      const uint32_t literal = reordered ? ~static_cast<uint32_t>(keys[i]) : literals[i];
      const bool negated = literal % 2 != 0;
      edge =
          table.Make(literal / 2, negated ? edge : Edge::False(), negated ? Edge::False() : edge);
    }
    cubes[cube] = edge;
  };
  return MapPass(team, frame, {cubes.size(), Min(Max(longest, 1U), kLiteralsPerPass)}, extend, [&] {
    state.literals_done += kLiteralsPerPass;
    if (state.literals_done >= longest) frame.progress().phase = kGates;
  });
}

// In a Once.
HEARTH_FN void EndLayers(Team team, Frame frame, const Plan& plan, uint32_t count) {
  auto& state = frame.state<State>();
  const uint32_t done = state.layers_done += count;
  frame.progress().report.done = plan.GatesIn(done);
  frame.progress().report.nodes = frame.header<Header>().nodes;
  if (done == plan.header().layers) return;
  BeginPart(team, frame, state.batch, plan.GatesIn(done + 1) - plan.GatesIn(done));
}

HEARTH_FN Step BuildLayer(Team team, Frame frame, const Plan& plan) {
  auto& state = frame.state<State>();
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  const Span<const uint32_t> gates = plan.gates();
  const Index first = plan.GatesIn(state.layers_done);
  const auto request = [&](Index i) {
    const Index gate = 3 * (first + i);
    return Request{ValueOf(values, gates[gate]), ValueOf(values, gates[gate + 1]),
                   ValueOf(values, gates[gate + 2])};
  };
  return IteBatchPass(
      team, frame, state.batch,
      values.Slice(plan.first_gate() + first, plan.GatesIn(state.layers_done + 1) - first), request,
      [&] { EndLayers(team, frame, plan, 1); });
}

// Whether a pair is given up depends on the team, and when to sift must not.
HEARTH_FN bool MayPair(Frame frame) {
  const auto& state = frame.state<State>();
  return !state.unpaired && !state.batch.lean && !frame.header<Header>().sifts_itself;
}

HEARTH_FN Step BuildTwoLayers(Team team, Frame frame, const Plan& plan) {
  auto& state = frame.state<State>();
  Ites& ites = state.batch.ites;
  HEARTH_TRY(AnswerLayerPair(team, frame, ites, state.layers_done, state.unpaired));
  if (state.unpaired) return Step::kMore;
  const Span<Edge> results = LayerPairValues(frame, plan, state.layers_done);
  return GatherFlow(
      team, frame, ites.flow, results.size(), [&](Index i) -> Edge& { return results[i]; },
      [&] {
        EndFlow(frame, ites);
        EndLayers(team, frame, plan, 2);
      });
}

// Takes one phase a step further. Only the last is ever done.
HEARTH_FN Step Compute(Team team, Frame frame, const Plan& plan) {
  auto& state = frame.state<State>();
  uint32_t& phase = frame.progress().phase;
  if (phase == kInputs) {
    HEARTH_TRY(LoadInputs(team, frame, plan));
  } else if (phase < kReserveCubes && IsReordered(frame) && plan.header().literals != 0) {
    HEARTH_TRY(SortLiterals(team, frame, plan));
  } else if (phase <= kReserveCubes) {
    HEARTH_TRY(ReserveNodes(team, frame, state.batch.ites.flow.table_cleared,
                            plan.header().literals, [&] { phase = kCubes; }));
  } else if (phase == kCubes) {
    HEARTH_TRY(ExtendCubes(team, frame, plan));
  } else if (state.layers_done < plan.header().paired_layers && MayPair(frame)) {
    HEARTH_TRY(BuildTwoLayers(team, frame, plan));
  } else if (state.layers_done < plan.header().layers) {
    HEARTH_TRY(BuildLayer(team, frame, plan));
  } else {
    team.Once([&] { phase = kIssue; });
    return Step::kDone;
  }
  return Step::kMore;
}

}  // namespace

HEARTH_FN Step BuildStep(Team team, Frame frame) {
  uint32_t& phase = frame.progress().phase;
  if (phase == kCheck)
    HEARTH_TRY(members::CheckHandlesPass(team, frame, 1, [&] { phase = kInputs; }));
  const Plan plan(frame);
  auto& state = frame.state<State>();
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  if (phase != kIssue) {
    LiveValues live{};
    if (phase != kInputs && state.batch.recovery.pending()) {
      live = {values.First(plan.first_gate() + plan.GatesIn(state.layers_done) + state.batch.done),
              plan.last_layers(), state.layers_done + 1};
    }
    HEARTH_TRY(RecoveringStep(
        team, frame, state.batch.recovery, live, [&] { return Compute(team, frame, plan); },
        [&] {
          if (phase == kSortLiterals || phase == kReserveCubes) phase = kKeyLiterals;
          return RetryBatch(state.batch);
        }));
  }
  const Span<const uint32_t> outputs = plan.outputs();
  return members::IssuePass(team, frame, outputs.size(),
                            [&](Index i) { return ValueOf(values, outputs[i]).bits; });
}

}  // namespace hearth::kernels::bdd::build
