// One of a session's leases, and what lasts no longer than it: sequence numbers, the request ring
// and the shared buffers. Thread-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "client/cpp/block_pool.h"
#include "client/cpp/same_host_channel.h"
#include "hearth/v1/service.pb.h"
#include "proto/same_host/brief_mutex.h"

namespace hearth::internal {

// Since this host started. Unlike the steady clock's, it runs on while the host is suspended.
absl::Duration Uptime();

class Lease {
 public:
  // `asked_at` is the Uptime before the daemon was asked for it.
  Lease(uint64_t id, absl::Duration duration, absl::Duration asked_at);

  uint64_t id() const { return id_; }

  // Fills in the program's lease, its acknowledgement and its sequence number, or 0.
  void Stamp(v1::Program& program, bool numbered);
  // The reply to this number is here, or is no longer wanted.
  void Settle(uint64_t sequence);
  // An acknowledgement that needs no list of exceptions.
  uint64_t AllSettledThrough();

  v1::RenewLeaseRequest Renewal();
  void NoteRenewed(absl::Duration asked_at);
  // Then, if the daemon does not know the lease, it has restarted.
  bool CannotHaveExpired() const;

  // Either may be null.
  std::shared_ptr<SameHostChannel> ring();
  std::shared_ptr<BlockPool> pool();
  void Share(std::shared_ptr<SameHostChannel> ring);
  // Lets go of the ring and the pool.
  void End();

 private:
  template <typename Request>
  void Acknowledge(Request& request) const;  // Needs the mutex.

  const uint64_t id_;
  const absl::Duration duration_;
  std::atomic<int64_t> renewed_at_nanos_;

  same_host::BriefMutex mutex_;
  uint64_t last_sequence_ = 0;
  uint64_t last_settled_ = 0;        // The highest.
  std::vector<uint64_t> unsettled_;  // Ascending.
  std::shared_ptr<SameHostChannel> ring_;
  std::shared_ptr<BlockPool> pool_;
  bool ended_ = false;
};

}  // namespace hearth::internal
