// How a program keeps others from the structures and names that it uses, and what it may change.
//
// An atomic program takes all its locks before its first instruction. Any other holds them within
// one instruction. Names come before structures, and each kind in order, so there is no deadlock.
#include <algorithm>

#include "server/engine/execution.h"
#include "server/engine/instructions.h"
#include "server/engine/references.h"

namespace hearth::server {

absl::Status Execution::LockEverything(const v1::Program& program) {
  const References references = ReferencesOf(program);
  Catalog& catalog = services_.catalog;
  // What is missing or misspelt fails the instruction that mentions it.
  std::vector<std::shared_ptr<Structure>> structures;
  for (const std::string* name : references.names) {
    if (!catalog.CheckName(*name).ok()) continue;
    if (!name_locks_.emplace_back(catalog, space(), *name, stopper_)) return stopper_.Why();
    if (const auto binding = catalog.Find(space(), *name); binding.ok()) {
      structures.push_back(binding->access->structure());
    }
  }
  for (const uint64_t handle : references.handles) {
    if (const auto access = lease_.Find(handle); access.ok()) {
      structures.push_back((*access)->structure());
    }
  }
  HEARTH_RETURN_IF_ERROR(KeepLocked(std::move(structures)));
  if (stopper_.Poll()) return stopper_.Why();
  // Otherwise no one could see it half done, and it must not hold others up for as long as it
  // likes.
  if (MayChangeShared(program)) stopper_.NoteUnstoppable();
  return absl::OkStatus();
}

bool Execution::MayChangeShared(const v1::Program& program) const {
  if (rights_ != Rights::kWrite) return false;
  const bool has_shared =
      std::ranges::any_of(structure_locks_, [](const auto& lock) { return lock.first->shared(); });
  return std::ranges::any_of(program.instructions(), [&](const v1::Instruction& instruction) {
    if (instruction.has_bind() || instruction.has_drop()) return true;
    const std::optional<size_t> kind = InstructionKind(instruction.operation_case());
    return has_shared && kind && !IsQuery(*kind) && !MakesStructure(*kind);
  });
}

absl::Status Execution::KeepLocked(const std::string& name) {
  HEARTH_ASSIGN_OR_RETURN(Catalog::NameLock lock, Lock(name));
  if (lock) name_locks_.push_back(std::move(lock));
  return absl::OkStatus();
}

absl::Status Execution::KeepLocked(std::vector<std::shared_ptr<Structure>> structures) {
  std::ranges::sort(structures);
  for (const std::shared_ptr<Structure>& structure : structures) {
    HEARTH_ASSIGN_OR_RETURN(StructureLock lock, Lock(structure));
    if (lock) structure_locks_.emplace(structure.get(), std::move(lock));
  }
  return absl::OkStatus();
}

absl::Status Execution::LockIfDurable(const std::shared_ptr<Structure>& structure) {
  if (services_.journal == nullptr) return absl::OkStatus();
  HEARTH_RETURN_IF_ERROR(Flush());
  return KeepLocked({structure});
}

absl::StatusOr<StructureLock> Execution::Lock(const std::shared_ptr<Structure>& structure) {
  if (HasLocked(*structure)) return StructureLock();
  StructureLock lock(structure, stopper_);
  if (!lock) return stopper_.Why();
  return lock;
}

absl::StatusOr<Catalog::NameLock> Execution::Lock(const std::string& name) {
  HEARTH_RETURN_IF_ERROR(services_.catalog.CheckName(name));
  if (atomic_) return Catalog::NameLock();
  Catalog::NameLock lock(services_.catalog, space(), name, stopper_);
  if (!lock) return stopper_.Why();
  return lock;
}

absl::StatusOr<Catalog::Binding> Execution::FindName(const std::string& name) {
  if (auto binding = services_.catalog.FindUnlessLocked(space(), name)) {
    return See(*std::move(binding));
  }
  HEARTH_ASSIGN_OR_RETURN(const Catalog::NameLock lock, Lock(name));
  return FindLockedName(name);
}

absl::StatusOr<Catalog::Binding> Execution::FindLockedName(const std::string& name) {
  const auto changed = changed_names_.find(name);
  if (changed == changed_names_.end()) return See(services_.catalog.Find(space(), name));
  if (changed->second.access == nullptr) return NameNotFound(space(), name);
  return changed->second;
}

absl::StatusOr<Catalog::Binding> Execution::See(absl::StatusOr<Catalog::Binding> found) {
  See(found.ok() ? found->record : services_.catalog.last_record());
  return found;
}

absl::Status Execution::CheckMayWrite() const {
  if (rights_ == Rights::kWrite) return absl::OkStatus();
  return Error(v1::REASON_PERMISSION_DENIED, "the token may only read in namespace ", space(),
               ": it changes no name, and nothing that has had one");
}

}  // namespace hearth::server
