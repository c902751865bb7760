#include "server/engine/lease.h"

#include <vector>

#include "server/engine/error.h"
#include "server/engine/random.h"

namespace hearth::server {
namespace {

// Handles count up from a random start, so none repeats, and those of another boot are refused with
// all but certainty. The top bit stays clear.
uint64_t NextHandle() {
  static std::atomic<uint64_t> last = RandomBits() >> 2;
  return ++last;
}

absl::Status Stale(uint64_t handle) {
  return Error(v1::REASON_STALE_HANDLE, "stale handle: ", handle,
               " was released, or is not this lease's handle to a structure");
}

// Erases the entries that are `gone`, if the map is about to grow.
template <typename Map, typename Gone>
void SweepBeforeGrowth(Map& map, Gone gone) {
  if (map.size() + 1 < map.capacity() * 7 / 8) return;
  absl::erase_if(map, [&](const auto& entry) { return gone(entry.second); });
  map.reserve(2 * map.size());
}

}  // namespace

void Lease::End() {
  ended_ = true;
  std::unique_lock lock(mutex_);
  const auto told = std::exchange(told_at_end_, {});
  lock.unlock();
  for (const auto& entry : told) {
    if (const auto structure = entry.second.lock()) structure->OnLeaseEnd(*this);
  }
}

void Lease::TellAtEnd(const std::shared_ptr<Structure>& structure) {
  const std::lock_guard lock(mutex_);
  SweepBeforeGrowth(told_at_end_, [](const auto& told) { return told.expired(); });
  told_at_end_[structure.get()] = structure;
}

std::shared_ptr<Access> Lease::AccessTo(std::shared_ptr<Structure> structure) {
  if (!structure->has_members()) return std::make_shared<Access>(std::move(structure));
  const std::lock_guard lock(mutex_);
  // Failed instructions and passing uses of names leave these.
  SweepBeforeGrowth(holdings_, [](const Holding& holding) { return holding.access.expired(); });
  Holding& holding = holdings_[structure.get()];
  std::shared_ptr<Access> access = holding.access.lock();
  if (access == nullptr) holding.access = access = std::make_shared<Access>(std::move(structure));
  return access;
}

void Lease::Pin(const std::shared_ptr<Access>& access) {
  const std::lock_guard lock(mutex_);
  Holding& holding = holdings_[access->structure().get()];
  holding.pin = access;
  if (holding.handles == 0) holding.pinned_by_name = true;
}

bool Lease::PayForHandles(uint64_t count) {
  const std::lock_guard lock(mutex_);
  return handle_charge_.Add(count);
}

void Lease::RefundHandles(uint64_t count) {
  const std::lock_guard lock(mutex_);
  handle_charge_.Refund(count);
}

uint64_t Lease::AddHandle(std::shared_ptr<Access> access) {
  const uint64_t handle = NextHandle();
  const std::lock_guard lock(mutex_);
  if (access->structure()->has_members()) ++holdings_[access->structure().get()].handles;
  handles_[handle] = std::move(access);
  return handle;
}

absl::StatusOr<std::shared_ptr<Access>> Lease::Find(uint64_t handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = handles_.find(handle);
  if (found == handles_.end()) return Stale(handle);
  return found->second;
}

absl::Status Lease::Release(std::span<const uint64_t> handles, bool discarded) {
  std::vector<std::shared_ptr<Access>> released;  // Outlives the lock, since freeing is slow.
  const std::lock_guard lock(mutex_);
  for (const uint64_t handle : handles) {
    if (!handles_.contains(handle)) return Stale(handle);
  }
  for (const uint64_t handle : handles) {
    auto entry = handles_.extract(handle);
    if (entry.empty()) continue;  // Given twice.
    if (const Structure& structure = *entry.mapped()->structure(); structure.has_members()) {
      Holding& holding = holdings_[&structure];
      if (--holding.handles == 0 && !(discarded && holding.pinned_by_name)) {
        holding.pin.reset();
        holding.pinned_by_name = false;
      }
    }
    released.push_back(std::move(entry.mapped()));
  }
  handle_charge_.Refund(released.size());
  return absl::OkStatus();
}

}  // namespace hearth::server
