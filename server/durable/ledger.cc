#include "server/durable/ledger.h"

namespace hearth::server::durable {

void Ledger::Resume(uint64_t last_structure, uint64_t last_member) {
  last_structure_ = last_structure;
  last_member_ = last_member;
}

void Ledger::AddName(const std::shared_ptr<Access>& access, uint64_t member) {
  const std::lock_guard lock(mutex_);
  Followed& followed = structures_[access->structure().get()];
  ++followed.names;
  if (member == 0) return;
  members_[access.get()] = member;
  followed.latest_member = access;
}

void Ledger::RemoveName(const Access& access) {
  const std::lock_guard lock(mutex_);
  --structures_.at(access.structure().get()).names;
  members_.erase(&access);
}

void Ledger::EndIfUnnamed(Structure& structure) {
  const std::lock_guard lock(mutex_);
  const auto followed = structures_.find(&structure);
  if (followed == structures_.end() || followed->second.names != 0) return;
  structures_.erase(followed);
  structure.set_journal_id(0);
}

uint64_t Ledger::MemberOf(const Access& access) const {
  const std::lock_guard lock(mutex_);
  const auto member = members_.find(&access);
  return member == members_.end() ? 0 : member->second;
}

std::vector<ExportedName> Ledger::Neighbours(const Structure& structure,
                                             const std::shared_ptr<Access>& replaced) const {
  std::shared_ptr<Access> latest;
  {
    const std::lock_guard lock(mutex_);
    const auto followed = structures_.find(&structure);
    if (followed != structures_.end()) latest = followed->second.latest_member.lock();
  }
  std::vector<ExportedName> neighbours;
  for (const std::shared_ptr<Access>& access : {replaced, latest == replaced ? nullptr : latest}) {
    if (access == nullptr || access->structure().get() != &structure) continue;
    if (const uint64_t member = MemberOf(*access); member != 0) {
      neighbours.push_back({.access = access, .member = member});
    }
  }
  return neighbours;
}

}  // namespace hearth::server::durable
