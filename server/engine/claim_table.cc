#include "server/engine/claim_table.h"

namespace hearth::server {

Clock::time_point ClaimTable::next_deadline() const {
  return deadlines_.empty() ? Clock::time_point::max() : deadlines_.begin()->first;
}

std::vector<std::shared_ptr<const Claim>> ClaimTable::All() const {
  std::vector<std::shared_ptr<const Claim>> all(due_.begin(), due_.end());
  for (const auto& [key, claim] : held_) all.push_back(claim);
  return all;
}

void ClaimTable::Stand(const std::shared_ptr<Claim>& claim) {
  claim->ending = false;
  const auto held = held_.try_emplace(KeyOf(*claim), claim).first;
  // Disown may have come already. If the lease has not ended by now, Disown is still to come.
  if (claim->lease->ended()) return Lapse(held);
  deadlines_.emplace(claim->deadline, held->first);
}

std::shared_ptr<Claim> ClaimTable::Find(const Lease& lease, uint64_t id) const {
  const auto held = held_.find(KeyOf(&lease, id));
  return held == held_.end() ? nullptr : held->second;
}

bool ClaimTable::BeginEnding(Claim& claim) {
  if (deadlines_.erase({claim.deadline, KeyOf(claim)}) == 0) return false;
  claim.ending = true;
  return true;
}

bool ClaimTable::Expire() {
  if (deadlines_.empty()) return false;
  const Clock::time_point now = Clock::now();
  const bool any = next_deadline() <= now;
  while (next_deadline() <= now) Lapse(held_.find(deadlines_.begin()->second));
  return any;
}

void ClaimTable::Disown(const Lease& lease) {
  auto next = held_.lower_bound(KeyOf(&lease, 0));
  while (next != held_.end() && next->second->lease == &lease) {
    const auto held = next++;
    if (!held->second->ending) Lapse(held);
  }
}

void ClaimTable::Lapse(Held::iterator held) {
  deadlines_.erase({held->second->deadline, held->first});
  // Its queue may never be used again, and must not keep others from claiming.
  held->second->count.Refund(1);
  metrics_.RecordClaimExpiry();
  ++lapses_;
  AddDue(std::move(held->second));
  held_.erase(held);
}

void ClaimTable::AddDue(std::shared_ptr<Claim> claim) {
  due_entries_ += claim->keys.length;
  due_.push_back(std::move(claim));
}

std::vector<std::shared_ptr<Claim>> ClaimTable::TakeDue() {
  due_entries_ = 0;
  return std::exchange(due_, {});
}

}  // namespace hearth::server
