// A write opens an interval of codes, and closes it by restoring what it shadowed. Both endpoints
// go just after the old ones that its settled ancestor sees. So nothing is merged: each endpoint,
// old or added, counts those before it and goes straight to its place.
#include "kernels/esfa/rebuild.h"

#include "kernels/esfa/batch.h"
#include "kernels/esfa/tiers.h"
#include "kernels/esfa/workspace.h"

namespace hearth::kernels::esfa::rebuild {
namespace {

// The write of each unsettled version.
class Writes {
 public:
  HEARTH_FN explicit Writes(Frame frame)
      : cells_(frame.region<Cell>(kCellRegion).First(frame.header<Header>().settle.cells)),
        batch_(frame) {}

  HEARTH_FN uint32_t index(uint32_t write) const {
    return write < cells_.size() ? cells_[write].index : batch_.index(write - cells_.size());
  }
  HEARTH_FN Content content(uint32_t write) const {
    if (write < cells_.size()) return cells_[write].content;
    return batch_.content(write - cells_.size());
  }

 private:
  Span<const Cell> cells_;
  Batch batch_;
};

// Until an added endpoint is written out, its value is the number of its write.
HEARTH_FN uint32_t WriteOf(Endpoint added) { return static_cast<uint32_t>(added.content().value); }

HEARTH_FN Settle& SettleOf(Frame frame) { return frame.header<Header>().settle; }

HEARTH_FN Index KeptBefore(Group group, Index position) {
  const uint32_t lower = (1U << position % kGroupSize) - 1;
  return position - group.dropped_before - BitCount(group.dropped & lower);
}

// Endpoints with no live version between them now share a code. Only the last of them can matter,
// and only if it differs from what came before them all.
template <typename Recode>
HEARTH_FN bool Matters(const Tiers& tiers, Index i, Version end_code, Recode recode) {
  const Span<const Endpoint> all = tiers.endpoints();
  const Endpoint own = all[i];
  const Version code = recode(own.code());
  const auto shares_code = [&](Index other) {
    return all[other].index() == own.index() && recode(all[other].code()) == code;
  };
  if (code == end_code || (i + 1 < all.size() && shares_code(i + 1))) return false;

  // Gallops back to the first of them, since most share with none.
  Index reach = 1;
  while (reach <= i && shares_code(i - reach)) reach *= 2;
  const Index known = i - reach / 2;
  const Index lowest = reach <= i ? i - reach + 1 : 0;
  const Index first =
      lowest + PartitionPoint(known - lowest, [&](Index j) { return !shares_code(lowest + j); });
  return own.content() != tiers.ContentBefore(first, own.index());
}

// Calls f(i) for each endpoint of a group that is the first of its index. Most groups have none.
template <typename F>
HEARTH_FN void ForEachFirst(Span<const Endpoint> all, Index group, F f) {
  const Index begin = group * kGroupSize;
  const Index end = Min(all.size(), begin + kGroupSize);
  if (begin != 0 && all[begin - 1].index() == all[end - 1].index()) return;
  for (Index i = begin; i < end; ++i) {
    if (i == 0 || all[i - 1].index() != all[i].index()) f(i);
  }
}

}  // namespace

// Of the endpoints in one place the last counts, so they must end up in the order of the walk:
// closings from the innermost out, then openings from the outermost in. They are listed that way
// here, and the sort is stable.
HEARTH_FN Step ListAdded(Team team, Frame frame) {
  const Workspace work(frame);
  const Writes writes(frame);
  Settle& settle = SettleOf(frame);
  const Version last_code = settle.result.last_version;
  if (last_code >= kMaxVersions) return Fail(team, frame, Error::kTooLarge);

  const auto opens = [&](Index i) { return i >= work.unsettled(); };
  const auto write_of = [&](Index i) {
    return static_cast<uint32_t>(opens(i) ? i - work.unsettled() : work.unsettled() - 1 - i);
  };
  return CompactPass(
      team, frame, {work.tour().size(), kScatterWeight},
      [&](Index i) {
        const Version end = work.CodeAt(work.Exit(write_of(i)));
        return work.CodeAt(write_of(i)) < end && (opens(i) || end <= last_code);
      },
      [&](Index i, Index position) {
        const uint32_t write = write_of(i);
        const Version code = work.CodeAt(opens(i) ? write : work.Exit(write));
        work.added()[position] = Endpoint(writes.index(write), code, {write, false}, opens(i));
      },
      [&](Index count) {
        settle.added = static_cast<uint32_t>(count);
        ++settle.stage;
      });
}

// The sorted endpoints of an index are nested brackets. A write that opens just after another opens
// shadows that one, and one that opens just after another closes shadows what that one did.
HEARTH_FN Step PlaceAdded(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  const Span<const Endpoint> added = work.added();
  return MapPass(
      team, frame, {SettleOf(frame).added, kReadWeight},
      [&](Index i) {
        const Endpoint own = added[i];
        work.places()[i] =
            static_cast<uint32_t>(tiers.Place(own.index(), work.HeadOf(WriteOf(own))));
        if (i == 0 || !own.opens()) return;
        const Endpoint before = added[i - 1];
        if (before.index() != own.index()) return;
        work.shadowed()[WriteOf(own)].next =
            before.opens() ? Link::kEnd | (WriteOf(before) + 1) : WriteOf(before);
      },
      NextOf(SettleOf(frame).stage));
}

HEARTH_FN Step ClearGroups(Team team, Frame frame) {
  const Workspace work(frame);
  const uint32_t added = SettleOf(frame).added;
  return MapPass(
      team, frame, {work.groups().size(), kScatterWeight},
      [&](Index group) {
        const auto earlier = [&](uint32_t i) { return work.places()[i] < group * kGroupSize; };
        work.groups()[group] = {0, 0, PartitionPoint(added, earlier)};
      },
      NextOf(SettleOf(frame).stage));
}

HEARTH_FN Step SiftOld(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  // If no code vanishes, the old ones tell as much as the new, and cost no reads at random places.
  const bool codes_vanish = SettleOf(frame).codes_vanish != 0;
  const auto recode = [&](Version code) { return codes_vanish ? work.heads()[code] : code; };
  const Version end_code = recode(work.settled());
  return MapPass(
      team, frame, {tiers.endpoints().size(), codes_vanish ? kScatterWeight : 1},
      [&](Index i) {
        if (Matters(tiers, i, end_code, recode)) return;
        AtomicAdd(work.groups()[i / kGroupSize].dropped, 1U << i % kGroupSize);
      },
      NextOf(SettleOf(frame).stage));
}

HEARTH_FN Step CountOld(Team team, Frame frame) {
  const Span<Group> groups = Workspace(frame).groups();
  Header& header = frame.header<Header>();
  return ScanPass(
      team, frame, groups.size(), [&](Index group) { return BitCount(groups[group].dropped); },
      [&](Index group, Index before, Index) {
        groups[group].dropped_before = static_cast<uint32_t>(before);
      },
      [&](Index dropped) {
        const Index endpoints = header.settled.endpoints - dropped + header.settle.added;
        header.settle.result.endpoints = static_cast<uint32_t>(Min(endpoints, kMaxEndpoints + 1));
        ++header.settle.stage;
      });
}

HEARTH_FN Step WriteOld(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  const Index endpoints = SettleOf(frame).result.endpoints;
  if (endpoints > kMaxEndpoints) return Fail(team, frame, Error::kTooLarge);
  const Index most_indices = Min(endpoints, tiers.directory().size() + work.unsettled());
  HEARTH_TRY(ReserveRaw<uint8_t>(team, frame, work.result_region(),
                                 SettledBytes(endpoints, most_indices)));

  const Span<Endpoint> result = frame.region<Endpoint>(work.result_region());
  return MapPass(
      team, frame, tiers.endpoints().size(),
      [&](Index i) {
        const Endpoint old = tiers.endpoints()[i];
        const Group group = work.groups()[i / kGroupSize];
        const uint32_t added_here =
            work.groups()[i / kGroupSize + 1].added_before - group.added_before;
        if ((group.dropped >> i % kGroupSize & 1) != 0) return;
        const Version code = work.heads()[old.code()];
        const uint32_t added = group.added_before + PartitionPoint(added_here, [&](uint32_t j) {
                                 return work.places()[group.added_before + j] <= i;
                               });
        result[KeptBefore(group, i) + added] = Endpoint(old.index(), code, old.content());
      },
      NextOf(SettleOf(frame).stage));
}

HEARTH_FN Step WriteAdded(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  const Writes writes(frame);
  const Span<Endpoint> result = frame.region<Endpoint>(work.result_region());
  return MapPass(
      team, frame, {SettleOf(frame).added, kScatterWeight},
      [&](Index i) {
        const Endpoint own = work.added()[i];
        const uint32_t place = work.places()[i];
        const uint32_t seen = own.opens() ? WriteOf(own) + 1 : work.shadowed()[WriteOf(own)].end();
        const Content content =
            seen != 0 ? writes.content(seen - 1) : tiers.ContentBefore(place, own.index());
        result[KeptBefore(work.groups()[place / kGroupSize], place) + i] =
            Endpoint(own.index(), own.code(), content);
      },
      NextOf(SettleOf(frame).stage));
}

HEARTH_FN Step WriteDirectory(Team team, Frame frame) {
  const int region = Workspace(frame).result_region();
  Settle& settle = SettleOf(frame);
  const uint32_t endpoints = settle.result.endpoints;
  const Span<const Endpoint> all = frame.region<Endpoint>(region).First(endpoints);
  const Span<Heading> directory = DirectoryIn(frame, region, endpoints);
  return ScanPass(
      team, frame, {DivideUp(endpoints, kGroupSize), kGroupSize / 4},
      [&](Index group) {
        uint32_t count = 0;
        ForEachFirst(all, group, [&](Index) { ++count; });
        return count;
      },
      [&](Index group, Index before, Index count) {
        if (count == 0) return;
        ForEachFirst(all, group, [&](Index i) {
          directory[before++] = {all[i].index(), static_cast<uint32_t>(i)};
        });
      },
      [&](Index indices) {
        directory[indices] = {0, endpoints};
        settle.result.indices = static_cast<uint32_t>(indices);
        if (indices != 0) {
          settle.result.lowest_index = all[0].index();
          settle.result.highest_index = all[endpoints - 1].index();
        }
        ++settle.stage;
      });
}

}  // namespace hearth::kernels::esfa::rebuild
