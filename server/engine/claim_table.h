// The claims on one queue's entries. One thread uses a table at a time.
//
// A claim stands from the delete that makes it. It is ending while an insert that ends it is on the
// device, and nothing else can then happen to it. If its time or its lease runs out while it stands
// it is due, and belongs to no one until its entries are back in the queue.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "server/device/waiter.h"
#include "server/engine/budget.h"
#include "server/engine/lease.h"
#include "server/engine/value.h"
#include "server/metrics/metrics.h"

namespace hearth::server {

struct Claim {
  uint64_t id;
  // It outlives the claim's standing and ending, and no more.
  const Lease* lease;
  Clock::duration duration;
  // Its share of the limit on claims, and of the host's memory.
  Charge count;
  Charge bytes;

  // The delete's outputs. Each is on the device or fits in a job, so putting them back takes no
  // memory.
  Value keys;
  Value payloads;

  Clock::time_point deadline;
  bool ending = false;
  // An instruction has set out to end it.
  std::atomic<bool> contested = false;
};

class ClaimTable {
 public:
  explicit ClaimTable(Metrics& metrics) : metrics_(metrics) {}

  bool empty() const { return held_.empty() && due_.empty(); }
  uint64_t due_entries() const { return due_entries_; }
  // Rises whenever a claim falls due.
  uint64_t lapses() const { return lapses_; }
  Clock::time_point next_deadline() const;

  // Due ones too.
  std::vector<std::shared_ptr<const Claim>> All() const;

  // Adds a new claim, or takes back one that has failed to end.
  void Stand(const std::shared_ptr<Claim>& claim);
  // Null unless the claim stands or is ending.
  std::shared_ptr<Claim> Find(const Lease& lease, uint64_t id) const;
  // False unless the claim stands. Otherwise End or Stand must follow.
  bool BeginEnding(Claim& claim);
  void End(const Claim& claim) { held_.erase(KeyOf(claim)); }

  // These two make claims due. The first says whether it found any.
  bool Expire();
  void Disown(const Lease& lease);

  std::vector<std::shared_ptr<Claim>> TakeDue();
  void AddDue(std::shared_ptr<Claim> claim);

 private:
  // A lease's claims lie together.
  using Key = std::pair<uintptr_t, uint64_t>;
  using Held = std::map<Key, std::shared_ptr<Claim>>;

  static Key KeyOf(const Lease* lease, uint64_t id) {
    return {reinterpret_cast<uintptr_t>(lease), id};
  }
  static Key KeyOf(const Claim& claim) { return KeyOf(claim.lease, claim.id); }
  void Lapse(Held::iterator held);

  Metrics& metrics_;
  // Those that stand or are ending, and the deadlines of those that stand.
  Held held_;
  std::set<std::pair<Clock::time_point, Key>> deadlines_;
  std::vector<std::shared_ptr<Claim>> due_;
  uint64_t due_entries_ = 0;
  uint64_t lapses_ = 0;
};

}  // namespace hearth::server
