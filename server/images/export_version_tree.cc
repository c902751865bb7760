// Many versions of one array, decoded from a copy of its two tiers (kernels/esfa/layout.h).
//
// Settled versions go in the order of their codes, each as its difference from the one before, and
// those differences are some of the tier's endpoints. A fresh version is the cells between it and
// the nearest ancestor that is written. So the time and the file both go by the size of the array,
// however many versions have names.
#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "kernels/esfa/layout.h"
#include "server/images/member_handles.h"
#include "server/images/version_writer.h"

namespace hearth::server::images {
namespace {

namespace esfa = kernels::esfa;
using esfa::Version;

// The endpoints are by index, and are wanted by version. They are read again for each such share of
// the changes, which is all that the host holds.
constexpr uint64_t kMostWindows = 16;

struct TierCopy {
  Version last_settled;
  Value endpoints;
  Value cells;
  // That of each name.
  std::vector<Version> named;
};

absl::StatusOr<TierCopy> CopyTiers(const Workshop& workshop, const std::shared_ptr<Access>& owner,
                                   std::span<const uint64_t> handles) {
  HEARTH_ASSIGN_OR_RETURN(
      const std::string bytes,
      workshop.ReadRegion(owner, kernels::kHeaderRegion, 0, sizeof(esfa::Header)));
  const esfa::Header header = Unpack<esfa::Header>(bytes).front();
  const esfa::Settled& settled = header.settled;
  TierCopy copy{.last_settled = settled.last_version};
  HEARTH_ASSIGN_OR_RETURN(
      copy.endpoints,
      workshop.CopyRegion(
          owner,
          settled.away_region == 0 ? esfa::kSettledRegion : static_cast<int>(settled.away_region),
          0, settled.endpoints * sizeof(esfa::Endpoint)));
  HEARTH_ASSIGN_OR_RETURN(copy.cells, workshop.CopyRegion(owner, esfa::kCellRegion, 0,
                                                          header.fresh * sizeof(esfa::Cell)));
  const Value wanted = HostValue(kU64, Pack(handles));
  HEARTH_ASSIGN_OR_RETURN(const std::vector<Value> versions,
                          workshop.Call(owner, {.opcode = kernels::Opcode::kMemberValues,
                                                .operands = {Given("versions", wanted)},
                                                .outputs = {{kU32}}}));
  copy.named = Unpack<Version>(workshop.Read(versions.front()));
  return copy;
}

class TreeWriter {
 public:
  TreeWriter(const ExportSource& source, TierCopy tiers, EffectSink sink)
      : source_(source),
        workshop_(source),
        sink_(sink),
        writer_(source, sink),
        tiers_(std::move(tiers)),
        cells_(Unpack<esfa::Cell>(workshop_.Read(std::exchange(tiers_.cells, {})))) {}

  absl::Status Write(std::span<const ExportedName> names) {
    for (size_t i = 0; i < names.size(); ++i) ids_.try_emplace(tiers_.named[i], names[i].member);
    AddSteps();
    HEARTH_RETURN_IF_ERROR(WriteSettled());
    HEARTH_RETURN_IF_ERROR(WriteFresh());
    for (size_t i = 0; i < names.size(); ++i) {
      const uint64_t id = ids_.at(tiers_.named[i]);
      if (id != names[i].member) HEARTH_RETURN_IF_ERROR(writer_.Begin(names[i].member, id));
    }
    HEARTH_RETURN_IF_ERROR(writer_.Flush());
    if (steps_.empty()) return absl::OkStatus();
    records::Effect effect = EffectOn(source_);
    effect.mutable_forget()->set_members(Pack<uint64_t>(steps_));
    return sink_(std::move(effect));
  }

 private:
  using Visitor = absl::FunctionRef<void(size_t place, const IndexChange&)>;

  bool IsFresh(Version version) const { return version > tiers_.last_settled; }
  const esfa::Cell& CellOf(Version version) const {
    return cells_[version - tiers_.last_settled - 1];
  }

  // Gives ids to the versions with no name where the ancestries of fresh ones meet, or reach the
  // settled tier.
  void AddSteps() {
    ids_.try_emplace(esfa::kEmptyVersion, 0);
    absl::flat_hash_set<Version> passed;
    for (Version version : tiers_.named) {
      while (IsFresh(version) && passed.insert(version).second) version = CellOf(version).parent;
      const uint64_t id = kFirstStepId + steps_.size();
      if (ids_.try_emplace(version, id).second) steps_.push_back(id);
    }
  }

  // Visits, in order of index, what each of the rising `codes` changes from the one before it.
  absl::Status VisitChanges(std::span<const Version> codes, Visitor visit) const {
    struct Open {
      uint32_t index;
      size_t place;
      esfa::Content before;
      esfa::Content after;
    };
    // The endpoints so far of one index that are first seen by one of the codes.
    std::optional<Open> open;
    const auto close = [&] {
      if (open && open->place != codes.size() && open->after != open->before) {
        visit(open->place, {open->index, open->after.present, open->after.value});
      }
    };
    constexpr uint64_t kBytes = sizeof(esfa::Endpoint);
    HEARTH_RETURN_IF_ERROR(ForEachChunk(
        workshop_, tiers_.endpoints.bytes() / kBytes, kBytes, [&](uint64_t first, uint64_t count) {
          const std::string page = workshop_.Read(tiers_.endpoints, first * kBytes, count * kBytes);
          for (const esfa::Endpoint& endpoint : Unpack<esfa::Endpoint>(page)) {
            const size_t place = std::ranges::lower_bound(codes, endpoint.code()) - codes.begin();
            const bool same_index = open && open->index == endpoint.index();
            if (!same_index || open->place != place) {
              close();
              open = Open{endpoint.index(), place, same_index ? open->after : esfa::Content{}};
            }
            open->after = endpoint.content();
          }
          return absl::OkStatus();
        }));
    close();
    return absl::OkStatus();
  }

  absl::Status WriteSettled() {
    std::vector<Version> codes;
    std::vector<uint64_t> ids;
    for (const auto& [version, id] : ids_) {
      if (IsFresh(version)) break;
      if (id == 0) continue;
      codes.push_back(version);
      ids.push_back(id);
    }
    // Where each version's changes begin among them all, and where the last's end.
    std::vector<uint64_t> starts(codes.size() + 1);
    HEARTH_RETURN_IF_ERROR(
        VisitChanges(codes, [&](size_t place, const IndexChange&) { ++starts[place]; }));
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint64_t{0});

    const uint64_t total = starts.back();
    const uint64_t most = std::max(kernels::DivideUp(total, kMostWindows),
                                   4 * workshop_.RowsPerChunk(sizeof(IndexChange)));
    std::vector<IndexChange> window;
    for (size_t place = 0; place < codes.size(); ++place) {
      HEARTH_RETURN_IF_ERROR(writer_.Begin(ids[place], place == 0 ? 0 : ids[place - 1]));
      for (uint64_t change = starts[place]; change < starts[place + 1]; ++change) {
        if (change % most == 0) {
          window.resize(std::min(most, total - change));
          HEARTH_RETURN_IF_ERROR(FillWindow(codes, starts, change, window));
        }
        HEARTH_RETURN_IF_ERROR(writer_.Add(window[change % most]));
      }
    }
    return absl::OkStatus();
  }

  // With the changes from number `first` on.
  absl::Status FillWindow(std::span<const Version> codes, std::vector<uint64_t> next,
                          uint64_t first, std::span<IndexChange> window) const {
    return VisitChanges(codes, [&](size_t place, const IndexChange& change) {
      const uint64_t number = next[place]++;
      if (number >= first && number - first < window.size()) window[number - first] = change;
    });
  }

  absl::Status WriteFresh() {
    for (auto entry = ids_.upper_bound(tiers_.last_settled); entry != ids_.end(); ++entry) {
      // The nearest cell for each index.
      std::map<uint32_t, esfa::Content> changes;
      Version ancestor = entry->first;
      do {
        const esfa::Cell& cell = CellOf(ancestor);
        changes.try_emplace(cell.index, cell.content);
        ancestor = cell.parent;
      } while (!ids_.contains(ancestor));
      HEARTH_RETURN_IF_ERROR(writer_.Begin(entry->second, ids_.at(ancestor)));
      for (const auto& [index, content] : changes) {
        HEARTH_RETURN_IF_ERROR(writer_.Add({index, content.present, content.value}));
      }
    }
    return absl::OkStatus();
  }

  const ExportSource& source_;
  Workshop workshop_;
  EffectSink sink_;
  VersionWriter writer_;
  TierCopy tiers_;
  std::vector<esfa::Cell> cells_;
  // Of every version that is written, and of the empty one.
  std::map<Version, uint64_t> ids_;
  std::vector<uint64_t> steps_;
};

}  // namespace

absl::Status ExportVersionTree(const ExportSource& source, std::span<const ExportedName> names,
                               EffectSink sink) {
  TierCopy tiers{};
  HEARTH_RETURN_IF_ERROR(WithMembers(
      source, names, [&](const std::shared_ptr<Access>& owner, std::span<const uint64_t> handles) {
        // A settle renumbers the versions.
        return WhileLocked(source, [&](const ExportSource& held) {
          HEARTH_ASSIGN_OR_RETURN(tiers, CopyTiers(Workshop(held), owner, handles));
          return absl::OkStatus();
        });
      }));
  return TreeWriter(source, std::move(tiers), sink).Write(names);
}

}  // namespace hearth::server::images
