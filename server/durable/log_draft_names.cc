// A draft's changes of names, with the images of the structures and members that get them.
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/device/quota_waiver.h"
#include "server/durable/log_draft.h"
#include "server/images/columns.h"

namespace hearth::server::durable {
namespace {

// Less than this of an image waits for the draft's own record, so that one sync serves both.
constexpr uint64_t kAheadRecordBytes = 1 << 20;

}  // namespace

absl::Status LogDraft::ChangeNames(std::span<const NameChange> changes, Stopper& stopper) {
  if (!inside_gate_ && !books_.gate.Enter(stopper)) return stopper.Why();
  inside_gate_ = true;
  const std::vector<Naming> namings = GroupByStructure(changes);
  const uint64_t record_size = record_.size();
  const uint64_t ahead_size = ahead_.size();
  const uint64_t records_ahead = records_ahead_;
  const auto write = [&]() -> absl::Status {
    for (const Naming& naming : namings) HEARTH_RETURN_IF_ERROR(WriteNaming(naming, stopper));
    for (const NameChange& change : changes) {
      if (change.after.access == nullptr) HEARTH_RETURN_IF_ERROR(WriteDrop(change, stopper));
    }
    // For the receipt. Dropping is how a full disk is freed, so it may use the reserve.
    return record_.Reserve(kEffectBytes, stopper,
                           namings.empty() ? store::Urgency::kUrgent : store::Urgency::kOrdinary);
  };
  if (absl::Status written = write(); !written.ok()) {
    record_.Truncate(record_size);
    ahead_.Truncate(records_ahead_ == records_ahead ? ahead_size : 0);
    if (records_ahead_ != records_ahead) ForgetSentAhead(namings, stopper);
    return written;
  }

  for (const Naming& naming : namings) {
    naming.structure->set_journal_id(naming.id);
    changed_.push_back(naming.structure);
    for (const ExportedName& name : naming.names) books_.ledger.AddName(name.access, name.member);
  }
  for (const NameChange& change : changes) {
    if (change.before == nullptr) continue;
    changed_.push_back(change.before->structure());
    books_.ledger.RemoveName(*change.before);
  }
  return absl::OkStatus();
}

std::vector<LogDraft::Naming> LogDraft::GroupByStructure(std::span<const NameChange> changes) {
  Ledger& ledger = books_.ledger;
  std::vector<Naming> namings;
  absl::flat_hash_map<const Structure*, size_t> places;
  for (const NameChange& change : changes) {
    const std::shared_ptr<Access>& access = change.after.access;
    if (access == nullptr) continue;
    const std::shared_ptr<Structure>& structure = access->structure();
    const auto [place, added] = places.try_emplace(structure.get(), namings.size());
    if (added) {
      const uint64_t id = structure->journal_id();
      namings.push_back({structure, id != 0 ? id : ledger.NewStructureId(), {}, change.before});
    }
    namings[place->second].names.push_back({change.name, access, change.after.revision,
                                            access->named_member() ? ledger.NewMemberId() : 0});
  }
  return namings;
}

absl::Status LogDraft::WriteNaming(const Naming& naming, Stopper& stopper) {
  std::optional<QuotaWaiver> waiver;
  if (!stopper.shares_thread()) waiver.emplace();
  const ExportSource source{services_, stopper, naming.structure, naming.id, /*locked=*/true};
  const bool goes_ahead = !with_new_settings_.contains(naming.structure.get());
  const auto add = [&](records::Effect effect) {
    return goes_ahead && !effect.has_bind()
               ? SendAhead(std::move(effect), stopper)
               : AddToRecord(std::move(effect), stopper, store::Urgency::kOrdinary);
  };
  if (naming.structure->journal_id() == 0) {
    HEARTH_ASSIGN_OR_RETURN(const Image image, Image::Capture(source));
    HEARTH_RETURN_IF_ERROR(image.Write(source, 0, add));
  }
  const ExportedName& name = naming.names.front();
  if (naming.names.size() > 1 || name.member == 0) return ExportNames(source, naming.names, add);

  HEARTH_RETURN_IF_ERROR(ExportMember(
      source, name, books_.ledger.Neighbours(*naming.structure, naming.replaced), add));
  records::Effect effect;
  effect.set_structure(naming.id);
  records::Bind& bind = *effect.mutable_bind();
  bind.set_name(name.name);
  bind.set_member(name.member);
  bind.set_revision(name.revision);
  return add(std::move(effect));
}

absl::Status LogDraft::WriteDrop(const NameChange& change, Waiter& waiter) {
  records::Effect effect;
  effect.set_structure(change.before->structure()->journal_id());
  effect.mutable_drop()->set_name(change.name);
  return AddToRecord(std::move(effect), waiter, store::Urgency::kUrgent);
}

absl::Status LogDraft::AddToRecord(records::Effect effect, Waiter& waiter, store::Urgency urgency) {
  const uint64_t bytes = effect.ByteSizeLong() + RecordBuffer::kFramingBytes;
  HEARTH_RETURN_IF_ERROR(CheckRecordLimit(bytes + kEffectBytes));
  HEARTH_RETURN_IF_ERROR(record_.Reserve(bytes, waiter, urgency));
  record_.Add(std::move(effect));
  return absl::OkStatus();
}

absl::Status LogDraft::SendAhead(records::Effect effect, Waiter& waiter) {
  HEARTH_RETURN_IF_ERROR(
      ahead_.Reserve(effect.ByteSizeLong() + RecordBuffer::kFramingBytes, waiter));
  ahead_.Add(std::move(effect));
  if (ahead_.size() >= kAheadRecordBytes) {
    ahead_.Append();
    ++records_ahead_;
  }
  return absl::OkStatus();
}

// It only spares a replay some memory, so it is left out if there is no room.
void LogDraft::ForgetSentAhead(std::span<const Naming> namings, Waiter& waiter) {
  for (const Naming& naming : namings) {
    records::Effect effect;
    effect.set_structure(naming.id);
    std::string& members = *effect.mutable_forget()->mutable_members();
    if (naming.structure->journal_id() != 0) {
      for (const ExportedName& name : naming.names) {
        if (name.member != 0) images::Append(members, name.member);
      }
      if (members.empty()) continue;
    }
    if (!AddToRecord(std::move(effect), waiter, store::Urgency::kUrgent).ok()) return;
  }
}

}  // namespace hearth::server::durable
