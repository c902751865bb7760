// Sizes. A few versions are walked. For more, it is quicker to find the size of every version: each
// endpoint changes the sizes from its code on, and each cell those of its descendants.
#include "kernels/esfa/passes.h"
#include "kernels/esfa/tiers.h"
#include "kernels/esfa/walk.h"
#include "kernels/machine/exposed.h"

namespace hearth::kernels::esfa {
namespace sizes {
namespace {

// A size for each code. Changes may be negative, and their sums wrap round to the truth.
constexpr int kSizeRegion = kFirstScratch;
// A link for each cell, whose list ends in its base.
constexpr int kChangeRegion = kFirstScratch + 1;

enum Stage : uint32_t { kClear, kAddEndpoints, kSumCodes, kLinkCells, kSumCells, kAnswer };

struct State {
  uint32_t stage;
  uint32_t links_open;
};

HEARTH_FN uint32_t Change(Content before, Content after) {
  return (after.present ? 1U : 0U) - (before.present ? 1U : 0U);
}

HEARTH_OUTLINED_FN Step EveryVersionStep(Team team, Frame frame) {
  const Header& header = frame.header<Header>();
  const Index codes = header.first_fresh();
  HEARTH_TRY(ReserveOutput(team, frame, 0, frame.rows()));
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kSizeRegion, codes));
  HEARTH_TRY(Reserve<Link>(team, frame, kChangeRegion, header.fresh));

  auto& state = frame.state<State>();
  const Tiers tiers(frame);
  const Span<uint32_t> sizes = frame.region<uint32_t>(kSizeRegion);
  const Span<Link> changes = frame.region<Link>(kChangeRegion).First(header.fresh);
  const auto add_endpoint = [&](Index i) {
    const Endpoint own = tiers.endpoints()[i];
    const uint32_t change = Change(tiers.ContentBefore(i, own.index()), own.content());
    if (change != 0) AtomicAdd(sizes[own.code()], change);
  };
  const auto link_cell = [&](Index i) {
    const Cell& cell = tiers.cell(static_cast<CellId>(i + 1));
    const CellId parent = tiers.CellOf(cell.parent);
    changes[i] = {parent == kNoCell ? Link::kEnd | cell.parent : parent - 1U,
                  Change(tiers.Read(cell.parent, cell.index), cell.content)};
  };
  const auto answer = [&](Index row) {
    Version version = kEmptyVersion;
    if (!members::HandleTable(frame).Find(ExposedColumn<uint64_t>(frame, 0).Read(row), version)) {
      return frame.Reject(Error::kStaleHandle, 0, row);
    }
    const CellId id = tiers.CellOf(version);
    const uint32_t size = sizes[tiers.BaseOf(version)] + (id == kNoCell ? 0 : changes[id - 1].sum);
    frame.output<uint64_t>(0)[row] = size;
  };
  const auto next = NextOf(state.stage);
  switch (state.stage) {
    case kClear:
      return AndMore(StreamPass(team, frame, codes, [&](Index i) { sizes[i] = 0; }, next));
    case kAddEndpoints:
      // The endpoints of a large write all wait at one word.
      return AndMore(
          MapPass(team, frame, {tiers.endpoints().size(), 4 * kScatterWeight}, add_endpoint, next));
    case kSumCodes:
      return AndMore(ScanPass(
          team, frame, codes, [&](Index i) { return sizes[i]; },
          [&](Index i, Index before, Index own) { sizes[i] = static_cast<uint32_t>(before + own); },
          next));
    case kLinkCells:
      return AndMore(MapPass(team, frame, {changes.size(), kReadWeight}, link_cell, next));
    case kSumCells:
      return JumpPass(team, frame, changes, state.links_open, state.stage);
    default:
      return MapPass(team, frame, {frame.rows(), kScatterWeight}, answer,
                     [&] { frame.SetLength(0, frame.rows()); });
  }
}

}  // namespace
}  // namespace sizes

HEARTH_FN Step SizeStep(Team team, Frame frame) {
  const Header& header = frame.header<Header>();
  const Index walk = (Index{header.settled.indices} + header.fresh + 1) * kReadWeight;
  const Index every_version =
      Index{header.settled.endpoints} + header.first_fresh() + header.fresh * kReadWeight;
  return frame.rows() <= every_version / walk ? WalkStep(team, frame)
                                              : sizes::EveryVersionStep(team, frame);
}

}  // namespace hearth::kernels::esfa
