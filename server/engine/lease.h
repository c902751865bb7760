// What one client holds: its handles and its unacknowledged replies. Any thread may call it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/engine/access.h"
#include "server/engine/reply_log.h"
#include "server/engine/tenant.h"

namespace hearth::server {

class Lease {
 public:
  Lease(const Limits& limits, Tenant& tenant, uint64_t duration_millis = 0)
      : tenant_(tenant.shared_from_this()),
        duration_millis_(duration_millis),
        replies_(limits),
        handle_charge_(tenant.handles()) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { End(); }

  Tenant& tenant() const { return *tenant_; }
  uint64_t duration_millis() const { return duration_millis_; }
  ReplyLog& replies() { return replies_; }
  bool ended() const { return ended_; }
  // Ends its claims, and tells its programs to stop. What it holds goes when the last of them has.
  void End();
  // Has End tell the structure, after `ended` has turned true. It does not keep it alive.
  void TellAtEnd(const std::shared_ptr<Structure>& structure);

  // The lease's one access to a structure, made if need be. It lasts only while it is held.
  std::shared_ptr<Access> AccessTo(std::shared_ptr<Structure> structure);
  // Holds an access until the lease ends or releases its last handle to the structure.
  void Pin(const std::shared_ptr<Access>& access);

  // A handle is paid for before the instruction that makes it commits. False at the limit.
  bool PayForHandles(uint64_t count);
  void RefundHandles(uint64_t count);
  uint64_t AddHandle(std::shared_ptr<Access> access);

  absl::StatusOr<std::shared_ptr<Access>> Find(uint64_t handle) const;
  // Releases them all, or none if one is stale. A handle that was `discarded` does not take with it
  // members that were made through a name.
  absl::Status Release(std::span<const uint64_t> handles, bool discarded = false);

 private:
  // Of a structure with members.
  struct Holding {
    std::weak_ptr<Access> access;
    std::shared_ptr<Access> pin;
    uint64_t handles = 0;
    bool pinned_by_name = false;
  };

  std::shared_ptr<Tenant> tenant_;
  uint64_t duration_millis_;
  ReplyLog replies_;
  std::atomic<bool> ended_ = false;
  mutable std::mutex mutex_;
  Charge handle_charge_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<Access>> handles_;
  absl::flat_hash_map<const Structure*, Holding> holdings_;
  absl::flat_hash_map<const Structure*, std::weak_ptr<Structure>> told_at_end_;
};

}  // namespace hearth::server
