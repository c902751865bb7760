// How a program's changes on the host reach the catalog and the journal.
//
// They are gathered, and committed at the end of the instruction, or of the program if it is
// atomic. Its locks are held until then, so no one sees a change that has no record yet.
#include <algorithm>
#include <utility>

#include "server/engine/execution.h"
#include "server/engine/journal.h"

namespace hearth::server {
namespace {

absl::Status CheckReplacement(const v1::Bind& bind, const Catalog::Binding& before) {
  if (bind.has_if_revision()) {
    if (before.access != nullptr && before.revision == bind.if_revision()) return absl::OkStatus();
    return Error(v1::REASON_NAME_CONFLICT, Quote(bind.name()), " is not at revision ",
                 bind.if_revision());
  }
  if (before.access == nullptr || bind.overwrite()) return absl::OkStatus();
  return Error(v1::REASON_NAME_CONFLICT, Quote(bind.name()), " exists already");
}

}  // namespace

absl::StatusOr<uint64_t> Execution::Bind(const v1::Bind& bind, std::shared_ptr<Access> access) {
  HEARTH_RETURN_IF_ERROR(KeepLocked(bind.name()));
  const Catalog::Binding before = FindLockedName(bind.name()).value_or(Catalog::Binding{});
  HEARTH_RETURN_IF_ERROR(CheckReplacement(bind, before));
  const NameChange change{
      bind.name(), before.access, {std::move(access), services_.catalog.NewRevision()}};
  HEARTH_RETURN_IF_ERROR(ChangeNames({&change, 1}));
  return change.after.revision;
}

absl::Status Execution::BindAll(std::map<std::string, std::shared_ptr<Access>> names,
                                bool overwrite) {
  return Perform([&]() -> absl::Status {
    HEARTH_RETURN_IF_ERROR(CheckMayWrite());
    std::vector<NameChange> changes;
    v1::Bind bind;
    bind.set_overwrite(overwrite);
    for (auto& [name, access] : names) {
      HEARTH_RETURN_IF_ERROR(KeepLocked(name));
      const Catalog::Binding before = FindLockedName(name).value_or(Catalog::Binding{});
      bind.set_name(name);
      HEARTH_RETURN_IF_ERROR(CheckReplacement(bind, before));
      changes.push_back(
          {name, before.access, {std::move(access), services_.catalog.NewRevision()}});
    }
    return ChangeNames(changes);
  });
}

absl::Status Execution::Drop(const std::string& name) {
  HEARTH_RETURN_IF_ERROR(KeepLocked(name));
  HEARTH_ASSIGN_OR_RETURN(const Catalog::Binding before, FindLockedName(name));
  const NameChange change{name, before.access, {}};
  return ChangeNames({&change, 1});
}

absl::Status Execution::ChangeNames(std::span<const NameChange> changes) {
  int64_t added = names_added_;
  for (const NameChange& change : changes) {
    added += (change.before == nullptr ? 1 : 0) - (change.after.access == nullptr ? 1 : 0);
  }
  if (added > std::max<int64_t>(names_added_, 0)) {
    HEARTH_RETURN_IF_ERROR(services_.catalog.CheckRoom(added));
  }
  if (services_.journal != nullptr) {
    std::vector<std::shared_ptr<Structure>> structures;
    for (const NameChange& change : changes) {
      for (const Access* access : {change.before.get(), change.after.access.get()}) {
        if (access != nullptr) structures.push_back(access->structure());
      }
    }
    HEARTH_RETURN_IF_ERROR(KeepLocked(std::move(structures)));
    HEARTH_RETURN_IF_ERROR(draft().ChangeNames(changes, stopper_));
    logs_result_ = true;
  }
  names_added_ = added;
  for (const NameChange& change : changes) {
    if (change.after.access != nullptr) change.after.access->structure()->NoteShared();
    changed_names_[change.name] = change.after;
  }
  return absl::OkStatus();
}

absl::Status Execution::ChangeSettings(const std::shared_ptr<Access>& manager,
                                       const SettingsChange& what, uint64_t most_bytes,
                                       absl::FunctionRef<absl::Status()> change) {
  if (services_.journal == nullptr) return change();
  HEARTH_RETURN_IF_ERROR(LockIfDurable(manager->structure()));
  const auto change_now = [&] {
    HEARTH_RETURN_IF_ERROR(change());
    return Flush();
  };
  if (manager->structure()->journal_id() == 0) return change_now();
  HEARTH_RETURN_IF_ERROR(draft().Reserve(most_bytes + Draft::kEffectBytes, stopper_));
  // One that fails part of the way may still have changed the order.
  absl::Status status = change_now();
  status.Update(draft().AddSettings(manager->structure(), what, stopper_));
  logs_result_ = status.ok();
  return status;
}

absl::Status Execution::WriteVector(const std::shared_ptr<Structure>& vector, uint64_t offset,
                                    const Value& values, absl::FunctionRef<absl::Status()> write) {
  HEARTH_RETURN_IF_ERROR(LockIfDurable(vector));
  HEARTH_ASSIGN_OR_RETURN(const StructureLock lock, Lock(vector));
  if (vector->journal_id() == 0 || values.length == 0) return write();
  HEARTH_RETURN_IF_ERROR(draft().Reserve(values.bytes() + Draft::kEffectBytes, stopper_));
  HEARTH_RETURN_IF_ERROR(write());
  draft().AddVectorWrite(vector, offset, values, stopper_);
  logs_result_ = true;
  return absl::OkStatus();
}

Draft& Execution::draft() {
  if (draft_ == nullptr) draft_ = services_.journal->NewDraft(services_, author_);
  return *draft_;
}

void Execution::EndInstruction() {
  if (std::exchange(logs_result_, false)) {
    const Step& step = steps_.back();
    draft_->AddResult(steps_.size() - 1, step.packed(), LogsNoColumns() ? Outputs() : results(), 0,
                      stopper_);
  }
  for (const std::shared_ptr<Structure>& structure : found_) See(structure->last_record());
  found_.clear();
  if (!atomic_ && (!name_locks_.empty() || !structure_locks_.empty())) Commit();
}

void Execution::Commit() {
  const uint64_t record = draft_ == nullptr ? 0 : draft_->Commit();
  See(record);
  if (!changed_names_.empty()) {
    services_.catalog.Apply(space(), std::exchange(changed_names_, {}), record);
  }
  names_added_ = 0;
  draft_.reset();
  structure_locks_.clear();
  name_locks_.clear();
}

void Execution::AwaitDurable() {
  if (Journal* journal = services_.journal) journal->AwaitDurable(journal->last_record(), stopper_);
}

}  // namespace hearth::server
