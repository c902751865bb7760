// The instructions that read and change the order.
#include "kernels/bdd/order.h"

#include "kernels/bdd/reorder.h"
#include "kernels/bdd/variable_set.h"

namespace hearth::kernels::bdd::order {
namespace {

enum Phase : uint32_t { kBegin, kChange };

struct State {
  Binding binding;
  Collection collection;
  Reordering reordering;
};

// `request` is called in a Once.
template <typename Request>
HEARTH_FN Step Change(Team team, Frame frame, Request request) {
  auto& state = frame.state<State>();
  if (frame.progress().phase == kBegin) {
    team.Once([&] {
      RequestCollection(frame, state.collection, /*trims=*/false);
      request(state.reordering);
      frame.progress().phase = kChange;
    });
  }
  HEARTH_TRY(Reorder(team, frame, state.reordering, state.collection, {}));
  if (state.reordering.failure != Error::kNone) return Fail(team, frame, state.reordering.failure);
  team.Once([&] { frame.SetValue<uint64_t>(0, frame.header<Header>().nodes); });
  return Step::kDone;
}

}  // namespace

HEARTH_FN Step OrderStep(Team team, Frame frame) {
  return WriteOrderPass(team, frame, 0, [] {});
}

HEARTH_FN Step SetOrderStep(Team team, Frame frame) {
  HEARTH_TRY(BindVariables(team, frame, frame.state<State>().binding, 0));
  return Change(team, frame, [](Reordering& reordering) { RequestGivenOrder(reordering); });
}

HEARTH_FN Step SiftStep(Team team, Frame frame) {
  return Change(team, frame, [&](Reordering& reordering) {
    RequestSifting(reordering, 0, frame.immediate(0) != 0);
  });
}

HEARTH_FN Step AutoSiftStep(Team team, Frame frame) {
  team.Once([&] { frame.header<Header>().sifts_itself = frame.immediate(0) != 0; });
  return Step::kDone;
}

HEARTH_FN Step GroupStep(Team team, Frame frame) {
  HEARTH_TRY(BindVariables(team, frame, frame.state<State>().binding, 0));
  HEARTH_TRY(ReserveOrder(team, frame));
  if (!frame.progress().committed) team.Once([&] { frame.progress().committed = true; });
  const Order order(frame);
  const Column<uint32_t> variables = frame.operand<uint32_t>(0);
  const Column<uint32_t> groups = frame.operand<uint32_t>(1);
  return MapPass(
      team, frame, LengthOf(frame, 0),
      [&](Index row) { order.SetGroup(variables[row], groups[row]); }, [] {});
}

}  // namespace hearth::kernels::bdd::order
