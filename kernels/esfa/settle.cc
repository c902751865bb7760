// A settle numbers the live versions (tour.h), makes two endpoints for each unsettled write that
// one of them sees, and merges those with the old endpoints that still matter.
//
// It writes only scratch until it has all its memory. Old endpoints are counted before they are
// copied, so that an array that has filled memory can settle again once versions are deleted.
#include "kernels/esfa/settle.h"

#include "kernels/esfa/tiers.h"
#include "kernels/esfa/tour.h"

namespace hearth::kernels::esfa {
namespace {

constexpr int kAddedRegion = kStartRegion + 1;
// First the sort's spare room, then the old endpoints that are kept.
constexpr int kKeptRegion = kStartRegion + 2;

// What an item costs that makes a few reads or atomics at random places.
constexpr Index kScatterWeight = 2;

enum class Stage : uint32_t {
  kClearTour,
  kAttach,
  kMarkLive,
  kRank,
  kNumber,
  kAddEndpoints,
  kCountKept,
  kSortAdded,
  kCopyKept,
  kMerge,  // The instruction is committed from here on.
  kRecodeHandles,
  kIssue,
};

struct State {
  Stage stage;
  Index least_link;  // Stops that each link of the tour spans, unless it has reached its end.
  Index codes;       // After the settle.
  Index added;
  Index kept;
};

// The write of each unsettled version. Good until the handles are recoded.
class UnsettledWrites {
 public:
  HEARTH_FN explicit UnsettledWrites(Frame frame)
      : frame_(frame), first_row_(frame.header<Header>().next_version()) {}

  HEARTH_FN Write operator[](Version version) const {
    if (version < first_row_) {
      const Tiers tiers(frame_);
      return tiers.cell(tiers.CellOf(version)).write;
    }
    const Index row = version - first_row_;
    return {members::HandleTable(frame_)[frame_.operand<uint64_t>(0)[row]],
            frame_.operand<uint32_t>(1)[row], frame_.operand<uint64_t>(2)[row]};
  }

 private:
  Frame frame_;
  Version first_row_;
};

// The settled tier under the new codes.
class OldEndpoints {
 public:
  HEARTH_FN explicit OldEndpoints(Frame frame)
      : tiers_(frame), tour_(frame), codes_(frame.state<State>().codes) {}

  HEARTH_FN Items items() const { return {tiers_.endpoints().size(), kScatterWeight}; }

  HEARTH_FN Endpoint operator[](Index i) const {
    const Endpoint old = tiers_.endpoints()[i];
    return {old.index(), tour_.NewCode(old.code()), old.content()};
  }

  // Endpoints with no live version between them now share a code. Only the last of them can
  // matter, and only if it differs from what came before them all.
  HEARTH_FN bool Matters(Index i) const {
    const Span<const Endpoint> all = tiers_.endpoints();
    const Endpoint own = all[i];
    const Version code = tour_.NewCode(own.code());
    const auto shares_code = [&](Index other) {
      return all[other].index() == own.index() && tour_.NewCode(all[other].code()) == code;
    };
    if (code == codes_ || (i + 1 < all.size() && shares_code(i + 1))) return false;

    // Gallops back to the first of them, since most share with none.
    Index reach = 1;
    while (reach <= i && shares_code(i - reach)) reach *= 2;
    const Index known = i - reach / 2;
    const Index lowest = reach <= i ? i - reach + 1 : 0;
    const Index first =
        lowest + PartitionPoint(known - lowest, [&](Index j) { return !shares_code(lowest + j); });
    return own.content() != tiers_.ContentBefore(first, own.index());
  }

 private:
  Tiers tiers_;
  Tour tour_;
  Index codes_;
};

// What a pass calls when it is done, if that is only to move on.
HEARTH_FN auto GoTo(Frame frame, Stage stage) {
  return [=] { frame.state<State>().stage = stage; };
}

HEARTH_FN Step ClearTour(Team team, Frame frame) {
  const Tour tour(frame);
  HEARTH_TRY(tour.ReserveScratch(team, frame));
  return MapPass(
      team, frame, tour.versions(), [&](Index i) { tour.Clear(static_cast<Version>(i)); },
      GoTo(frame, Stage::kAttach));
}

HEARTH_FN Step Attach(Team team, Frame frame) {
  const Tour tour(frame);
  const UnsettledWrites writes(frame);
  // Siblings wait for each other at one word.
  const Index weight = 4 * kScatterWeight;
  return MapPass(
      team, frame, {tour.unsettled(), weight},
      [&](Index i) {
        const auto version = static_cast<Version>(tour.settled() + i);
        tour.Attach(version, writes[version].parent);
      },
      GoTo(frame, Stage::kMarkLive));
}

// The roots are the handles, the update's rows, and the empty version, which so keeps its code.
HEARTH_FN Step MarkLive(Team team, Frame frame) {
  const Tour tour(frame);
  const Span<members::Entry> entries = members::HandleTable(frame).entries();
  const Version first_row = frame.header<Header>().next_version();
  const Index last = entries.size() + frame.rows();
  return MapPass(
      team, frame, {last + 1, kScatterWeight},
      [&](Index i) {
        if (i == last) {
          tour.MarkLive(kEmptyVersion);
        } else if (i >= entries.size()) {
          tour.MarkLive(static_cast<Version>(first_row + (i - entries.size())));
        } else if (entries[i].owner != 0) {
          tour.MarkLive(entries[i].value);
        }
      },
      GoTo(frame, Stage::kRank));
}

HEARTH_FN Step Rank(Team team, Frame frame) {
  const Tour tour(frame);
  auto& state = frame.state<State>();
  return MapPass(
      team, frame, {tour.unsettled_stops(), kScatterWeight},
      [&](Index i) { tour.Shorten(static_cast<uint32_t>(tour.settled() + i)); },
      [&] {
        state.least_link = Max(state.least_link, 1) * Tour::kStride;
        if (state.least_link >= tour.unsettled_stops()) state.stage = Stage::kNumber;
      });
}

HEARTH_FN Step Number(Team team, Frame frame) {
  const Tour tour(frame);
  auto& state = frame.state<State>();
  return ScanPass(
      team, frame, tour.settled(),
      [&](Index head) { return tour.ListSize(static_cast<Version>(head)); },
      [&](Index head, Index start, Index) { tour.SetStart(static_cast<Version>(head), start); },
      [&](Index codes) {
        tour.SetStart(tour.settled(), codes);
        state.codes = codes;
        state.stage = Stage::kAddEndpoints;
      });
}

// A write opens an interval of codes, and closes it by restoring what its parent holds.
//
// Of the endpoints in one place the last counts, so they must end up in the order of the walk:
// closings from the innermost out, then an old endpoint, then openings from the outermost in. They
// are listed that way here, and the sort and the merge are stable.
HEARTH_FN Step AddEndpoints(Team team, Frame frame) {
  const Tour tour(frame);
  auto& state = frame.state<State>();
  const Index codes = state.codes;
  if (codes > kMaxVersions) return Fail(team, frame, Error::kTooLarge);
  HEARTH_TRY(Reserve<Endpoint>(team, frame, kAddedRegion, tour.unsettled_stops()));

  const Span<Endpoint> added = frame.region<Endpoint>(kAddedRegion);
  const UnsettledWrites writes(frame);
  const auto opens = [&](Index i) { return i >= tour.unsettled(); };
  const auto version_of = [&](Index i) {
    return static_cast<Version>(opens(i) ? tour.settled() + (i - tour.unsettled())
                                         : tour.versions() - 1 - i);
  };
  return CompactPass(
      team, frame, {tour.unsettled_stops(), kReadWeight},
      [&](Index i) {
        const Version end = tour.NewCodeAfter(version_of(i));
        return tour.NewCode(version_of(i)) < end && (opens(i) || end < codes);
      },
      [&](Index i, Index position) {
        const Version version = version_of(i);
        const Write write = writes[version];
        added[position] = opens(i)
                              ? Endpoint(write.index, tour.NewCode(version), {write.value, true},
                                         /*opens=*/true)
                              : Endpoint(write.index, tour.NewCodeAfter(version),
                                         Tiers(frame).Read(write.parent, write.index));
      },
      [&](Index count) {
        state.added = count;
        state.stage = Stage::kCountKept;
      });
}

HEARTH_FN Step CountKept(Team team, Frame frame) {
  const OldEndpoints old(frame);
  return ChunkedPass(
      team, frame, old.items(), 1,
      [&](Index begin, Index end) {
        const uint32_t count = Fold(
            team, end - begin, 0U, [&](Index i) { return old.Matters(begin + i) ? 1U : 0U; },
            Plus{});
        team.Once([&] { frame.state<State>().kept += count; });
      },
      GoTo(frame, Stage::kSortAdded));
}

HEARTH_FN Step SortAdded(Team team, Frame frame) {
  const auto& state = frame.state<State>();
  HEARTH_TRY(Reserve<Endpoint>(team, frame, kKeptRegion, Max(state.added, state.kept)));
  return SortPass(team, frame, frame.region<Endpoint>(kAddedRegion).First(state.added),
                  frame.region<Endpoint>(kKeptRegion), Less{}, GoTo(frame, Stage::kCopyKept));
}

HEARTH_FN Step CopyKept(Team team, Frame frame) {
  auto& state = frame.state<State>();
  // Lasting memory is asked for last, so that a batch that is refused leaves little of it behind.
  HEARTH_TRY(Reserve<Endpoint>(team, frame, kEndpointRegion, state.added + state.kept));
  HEARTH_TRY(members::ReserveHandles(team, frame, frame.rows()));

  const OldEndpoints old(frame);
  const Span<Endpoint> kept = frame.region<Endpoint>(kKeptRegion);
  return CompactPass(
      team, frame, old.items(), [&](Index i) { return old.Matters(i); },
      [&](Index i, Index position) { kept[position] = old[i]; },
      [&](Index) {
        frame.progress().committed = true;
        state.stage = Stage::kMerge;
      });
}

HEARTH_FN Step MergeEndpoints(Team team, Frame frame) {
  const auto& state = frame.state<State>();
  return MergePass(team, frame, frame.region<Endpoint>(kAddedRegion).First(state.added),
                   frame.region<Endpoint>(kKeptRegion).First(state.kept),
                   frame.region<Endpoint>(kEndpointRegion).First(state.added + state.kept), Less{},
                   GoTo(frame, Stage::kRecodeHandles));
}

HEARTH_FN Step RecodeHandles(Team team, Frame frame) {
  const Tour tour(frame);
  const Span<members::Entry> entries = members::HandleTable(frame).entries();
  return MapPass(
      team, frame, {entries.size(), kScatterWeight},
      [&](Index slot) {
        members::Entry& entry = entries[slot];
        if (entry.owner != 0) entry.value = tour.NewCode(entry.value);
      },
      GoTo(frame, Stage::kIssue));
}

// The header changes last, since the tour takes its shape from it.
HEARTH_FN Step Issue(Team team, Frame frame) {
  const Tour tour(frame);
  auto& header = frame.header<Header>();
  const Version first_row = header.next_version();
  HEARTH_TRY(members::IssuePass(team, frame, frame.rows(), [&](Index row) {
    return tour.NewCode(static_cast<Version>(first_row + row));
  }));
  team.Once([&] {
    const auto& state = frame.state<State>();
    header.last_settled = static_cast<Version>(state.codes - 1);
    header.fresh = 0;
    header.endpoints = state.added + state.kept;
    frame.Trim(kEndpointRegion, header.endpoints * sizeof(Endpoint));
    frame.Trim(kCellRegion, FreshLimit(team, header) * sizeof(Cell));
  });
  return Step::kDone;
}

// A step runs one stage at most, which keeps it short.
HEARTH_FN Step AndMore(Step stage) { return stage == Step::kDone ? Step::kMore : stage; }

}  // namespace

HEARTH_FN Step SettleStep(Team team, Frame frame) {
  switch (frame.state<State>().stage) {
    case Stage::kClearTour:
      return AndMore(ClearTour(team, frame));
    case Stage::kAttach:
      return AndMore(Attach(team, frame));
    case Stage::kMarkLive:
      return AndMore(MarkLive(team, frame));
    case Stage::kRank:
      return AndMore(Rank(team, frame));
    case Stage::kNumber:
      return AndMore(Number(team, frame));
    case Stage::kAddEndpoints:
      return AndMore(AddEndpoints(team, frame));
    case Stage::kCountKept:
      return AndMore(CountKept(team, frame));
    case Stage::kSortAdded:
      return AndMore(SortAdded(team, frame));
    case Stage::kCopyKept:
      return AndMore(CopyKept(team, frame));
    case Stage::kMerge:
      return AndMore(MergeEndpoints(team, frame));
    case Stage::kRecodeHandles:
      return AndMore(RecodeHandles(team, frame));
    case Stage::kIssue:
      return Issue(team, frame);
  }
  Fault();
}

}  // namespace hearth::kernels::esfa
