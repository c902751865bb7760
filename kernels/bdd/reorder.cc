#include "kernels/bdd/reorder.h"

#include "kernels/bdd/order.h"
#include "kernels/bdd/variable_set.h"

namespace hearth::kernels::bdd::reorder {
namespace {

using Stage = Reordering::Stage;
using Goal = Reordering::Goal;

// A pass of sifting takes time by the square of the variables, so it is cut short here.
constexpr uint32_t kMostUnits = 1000;
constexpr uint32_t kMostSwaps = 2'000'000;
// Swaps of empty layers need no pass, and one thread makes this many before it lets the step end.
constexpr int kMostPlannedAtOnce = 64;

HEARTH_FN Step Consider(Team team, Frame frame, Reordering& reordering) {
  const uint32_t live = frame.header<Header>().nodes;
  const bool due = live >= reordering.threshold;
  if (due) {
    HEARTH_TRY(ReserveOrder(team, frame));
    HEARTH_TRY(Reserve<Layer>(team, frame, kLayerRegion, VariableCount(frame)));
    HEARTH_TRY(Reserve<Position>(team, frame, kSequenceRegion, VariableCount(frame)));
  }
  team.Once([&] {
    reordering.stage = due ? Stage::kDescribe : Stage::kIdle;
    reordering.swapper.live = reordering.nodes_before = live;
    reordering.pass = 1;
    frame.progress().committed = due;
    if (due) frame.progress().keeps_grid = false;
  });
  return Step::kDone;
}

// Gives each level a layer, with its unit or its target.
HEARTH_FN Step Describe(Team team, Frame frame, Reordering& reordering) {
  const uint32_t levels = VariableCount(frame);
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  const Order order(frame);
  if (reordering.goal == Goal::kGivenOrder) {
    const VariableSet set(frame);
    const Index listed = LengthOf(frame, 0);
    return ScanPass(
        team, frame, levels, [&](Index level) { return set.Has(level) ? 0 : 1; },
        [&](Index level, Index before, Index unlisted) {
          layers[level] = {
              .variable = order.VariableAt(level),
              .target = unlisted != 0 ? static_cast<Level>(listed + before) : set.RowOf(level)};
        },
        [&](Index /*total*/) { reordering.stage = Stage::kWeigh; });
  }
  const auto joins_previous = [&](Level level) {
    const uint32_t group = order.GroupOf(order.VariableAt(level));
    return group != 0 && level != 0 && order.GroupOf(order.VariableAt(level - 1)) == group;
  };
  const auto describe_unit = [&](Index first) {
    if (joins_previous(first)) return;
    uint32_t size = 1;
    while (first + size < levels && joins_previous(first + size)) ++size;
    for (uint32_t i = 0; i < size; ++i) {
      layers[first + i] = {
          .variable = order.VariableAt(first + i), .unit_size = size, .unit_offset = i};
    }
  };
  return MapPass(team, frame, levels, describe_unit, [&] { reordering.stage = Stage::kWeigh; });
}

HEARTH_FN Step Weigh(Team team, Frame frame, Reordering& reordering) {
  const Span<const Node> nodes = frame.region<const Node>(kNodeRegion);
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  return MapPass(
      team, frame, frame.header<Header>().nodes,
      [&](Index i) { Tally(layers[nodes[1 + i].level].count); },
      [&] { reordering.stage = Stage::kLineUp; });
}

// On the way to a given order, layers with no nodes need no swaps.
HEARTH_FN Step LineUp(Team team, Frame frame, Reordering& reordering) {
  const bool sifts = reordering.goal != Goal::kGivenOrder;
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  const Sequence sequence(frame);
  return CompactPass(
      team, frame, VariableCount(frame),
      [&](Index level) { return sifts || layers[level].count != 0; },
      [&](Index level, Index position) {
        sequence[position] = {static_cast<Level>(level), static_cast<Level>(level)};
      },
      [&](Index length) {
        reordering.length = length;
        reordering.stage = sifts ? Stage::kChoose : Stage::kPlan;
      });
}

// In a Once.
HEARTH_FN void EndPass(Reordering& reordering) {
  const uint32_t live = reordering.swapper.live;
  // Gains of under a hundredth are not worth another pass.
  const bool again =
      reordering.goal == Goal::kConvergence && reordering.nodes_before - live > live / 100;
  reordering.stage = again ? Stage::kChoose : Stage::kTidy;
  reordering.nodes_before = live;
  reordering.units = reordering.swaps = 0;
  ++reordering.pass;
}

// Finds the widest layer whose unit this pass has not sifted.
HEARTH_FN Step Choose(Team team, Frame frame, Reordering& reordering) {
  const Sequence sequence(frame);
  const uint32_t pass = reordering.pass;
  const auto offer = [&](Index position) {
    const Layer& layer = sequence.layer(position);
    if (layer.count == 0 || sequence.layer(position - layer.unit_offset).sifted_in == pass) return;
    AtomicMax(reordering.widest, uint64_t{layer.count} << 32 | position);
  };
  return MapPass(team, frame, reordering.length, offer, [&] {
    const uint64_t widest = reordering.widest;
    reordering.widest = reordering.above = 0;
    if (widest == 0 || reordering.units == kMostUnits || reordering.swaps >= kMostSwaps) {
      return EndPass(reordering);
    }
    const auto position = static_cast<uint32_t>(widest);
    reordering.position = position - sequence.layer(position).unit_offset;
    reordering.stage = Stage::kMeasure;
  });
}

HEARTH_FN Step Measure(Team team, Frame frame, Reordering& reordering) {
  const Sequence sequence(frame);
  return MapPass(
      team, frame, reordering.position,
      [&](Index position) { AtomicAdd(reordering.above, sequence.layer(position).count); },
      [&] {
        Layer& first = sequence.layer(reordering.position);
        first.sifted_in = reordering.pass;
        reordering.sifter.Begin(reordering.position, first.unit_size, reordering.length,
                                reordering.above, reordering.swapper.live);
        reordering.stage = Stage::kPlan;
        Report& report = frame.progress().report;
        report.nodes = reordering.swapper.live;
        if (frame.instruction().opcode == Opcode::kBddSift) {
          report.done = reordering.units;
          report.total = Min(reordering.length, kMostUnits);
        }
        ++reordering.units;
      });
}

// The next swap of an insertion sort by target, or kNoSwap if it has only moved on.
HEARTH_FN uint32_t NextToSort(const Sequence& sequence, Reordering& reordering) {
  const uint32_t rising = reordering.position;
  if (rising != 0 && sequence.layer(rising - 1).target > sequence.layer(rising).target) {
    return rising - 1;
  }
  reordering.position = ++reordering.sorted;
  if (reordering.sorted >= reordering.length) reordering.stage = Stage::kTidy;
  return kNoSwap;
}

HEARTH_FN void Exchange(const Sequence& sequence, uint32_t position) {
  const Level upper = sequence[position].label;
  sequence[position].label = sequence[position + 1].label;
  sequence[position + 1].label = upper;
}

// Whether there is a cancel, and the work at hand can be dropped. Only relinking changes nodes.
HEARTH_FN bool ShouldStop(Frame frame, const Reordering& reordering) {
  const Stage stage = reordering.stage;
  if (!frame.job().cancelled || stage <= Stage::kConsider || stage > Stage::kSwap) return false;
  if (stage == Stage::kSwap && reordering.swapper.stage == Swapper::Stage::kRelink) return false;
  return stage < Stage::kPlan || reordering.goal == Goal::kGivenOrder ||
         !reordering.sifter.IsNearlyPast(/*pending=*/stage == Stage::kSwap);
}

// In a Once. The dead nodes are left for a later collection.
HEARTH_FN void Stop(Frame frame, Reordering& reordering) {
  const bool begun = reordering.stage > Stage::kLineUp;
  frame.progress().cursor = frame.progress().carry = 0;
  frame.progress().committed = begun;
  reordering.failure = Error::kCancelled;
  reordering.stage = begun ? Stage::kSettle : Stage::kIdle;
}

// In a Once: goes on to the next swap that needs a pass, or to another stage.
HEARTH_OUTLINED_FN void Plan(Frame frame, Reordering& reordering) {
  const Sequence sequence(frame);
  const bool sifts = reordering.goal != Goal::kGivenOrder;

  reordering.stage = Stage::kPlan;
  for (int planned = 0; planned < kMostPlannedAtOnce && reordering.stage == Stage::kPlan;
       ++planned) {
    if (ShouldStop(frame, reordering)) return Stop(frame, reordering);
    const uint32_t budget = kMostSwaps - Min(reordering.swaps, kMostSwaps);
    const uint32_t position =
        sifts ? reordering.sifter.Next(sequence, reordering.length, reordering.swapper.live, budget)
              : NextToSort(sequence, reordering);
    if (position == kNoSwap) {
      if (sifts) reordering.stage = Stage::kChoose;
      continue;
    }
    reordering.position = position;
    ++reordering.swaps;
    if (sequence.layer(position).count == 0 || sequence.layer(position + 1).count == 0) {
      Exchange(sequence, position);
    } else {
      BeginSwap(frame, reordering.swapper, sequence[position].label, sequence[position + 1].label);
      reordering.stage = Stage::kSwap;
    }
  }
}

// Gives the layers the levels that they have got to, unless that is a given order in full.
HEARTH_FN Step Settle(Team team, Frame frame, Reordering& reordering) {
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  const Sequence sequence(frame);
  const uint32_t length = reordering.length;
  const bool arrived = reordering.goal == Goal::kGivenOrder && reordering.failure == Error::kNone;
  const bool all_lined_up = length == VariableCount(frame);
  const auto settle = [&](Index i) {
    if (i < length) sequence.layer(i).target = sequence[i].level;
    if (!all_lined_up && layers[i].count == 0) layers[i].target = i;
  };
  return MapPass(team, frame, arrived ? 0 : VariableCount(frame), settle,
                 [&] { reordering.stage = Stage::kRecord; });
}

HEARTH_FN Step Record(Team team, Frame frame, Reordering& reordering) {
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  const Order order(frame);
  const auto record = [&](Index label) {
    order.Put(layers[label].variable, layers[label].target);
    if (layers[label].target != label) AtomicStore(reordering.changed, 1);
  };
  return MapPass(team, frame, VariableCount(frame), record,
                 [&] { reordering.stage = Stage::kRelabel; });
}

HEARTH_FN Step Relabel(Team team, Frame frame, Reordering& reordering) {
  const Span<Node> nodes = frame.region<Node>(kNodeRegion);
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  Header& header = frame.header<Header>();
  return MapPass(
      team, frame, header.nodes,
      [&](Index i) {
        Node& node = nodes[1 + i];
        if (node.low != node.high) node.level = layers[node.level].target;
      },
      [&] {
        header.order_changes += reordering.changed;
        header.reordered_nodes = reordering.swapper.live;
        header.recent_requests = header.recent_rewrites = 0;
        frame.progress().committed = false;
        reordering.stage = Stage::kIdle;
      });
}

HEARTH_FN Step Advance(Team team, Frame frame, Reordering& reordering, Collection& collection,
                       const LiveValues& values) {
  switch (reordering.stage) {
    case Stage::kSwap:
      HEARTH_TRY(PrepareSwap(team, frame, reordering.swapper, collection, values));
      return AdvanceSwap(team, frame, reordering.swapper, [&] {
        Exchange(Sequence(frame), reordering.position);
        Plan(frame, reordering);
      });
    case Stage::kPlan:
      team.Once([&] { Plan(frame, reordering); });
      return Step::kDone;
    case Stage::kTidy:
      team.Once([&] {
        if (reordering.swapper.littered) {
          RequestCollection(frame, collection, /*trims=*/reordering.swapper.frugal);
        }
        reordering.stage = Stage::kSettle;
      });
      return Step::kMore;
    case Stage::kConsider:
      return Consider(team, frame, reordering);
    case Stage::kDescribe:
      return Describe(team, frame, reordering);
    case Stage::kWeigh:
      return Weigh(team, frame, reordering);
    case Stage::kLineUp:
      return LineUp(team, frame, reordering);
    case Stage::kChoose:
      return Choose(team, frame, reordering);
    case Stage::kMeasure:
      return Measure(team, frame, reordering);
    case Stage::kSettle:
      return Settle(team, frame, reordering);
    case Stage::kRecord:
      return Record(team, frame, reordering);
    default:
      return Relabel(team, frame, reordering);
  }
}

// In a Once, after running out of room: tries the swap again with less, or gives up.
HEARTH_FN void Retreat(Frame frame, Reordering& reordering) {
  const Error error = frame.instruction().error;
  AbandonScratch(frame, kMemberRegion);
  Swapper& swapper = reordering.swapper;
  // After a collection, a swap takes no more than it must.
  if (reordering.stage == Stage::kSwap && (!swapper.frugal || swapper.littered)) {
    swapper.frugal = true;
    swapper.members = swapper.rivals = 0;
    swapper.stage = Swapper::Stage::kCollect;
    return;
  }
  reordering.failure = error;
  reordering.stage = reordering.stage == Stage::kSwap ? Stage::kTidy : Stage::kIdle;
}

}  // namespace
}  // namespace hearth::kernels::bdd::reorder

namespace hearth::kernels::bdd {

HEARTH_FN Step Reorder(Team team, Frame frame, Reordering& reordering, Collection& collection,
                       const LiveValues& values) {
  // A collection may be dropped too, until it moves nodes.
  if (collection.stage <= Collection::Stage::kFindGaps && reorder::ShouldStop(frame, reordering)) {
    team.Once([&] {
      collection.stage = Collection::Stage::kIdle;
      reorder::Stop(frame, reordering);
    });
  }
  HEARTH_TRY(Collect(team, frame, collection, values));
  const uint64_t started = team.now();
  while (reordering.stage != Reordering::Stage::kIdle) {
    const Step step = reorder::Advance(team, frame, reordering, collection, values);
    if (step == Step::kFailed) {
      team.Once([&] { reorder::Retreat(frame, reordering); });
      return Step::kMore;
    }
    HEARTH_TRY(step);
    if (reordering.stage != Reordering::Stage::kIdle && StepIsOver(team, started))
      return Step::kMore;
  }
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
