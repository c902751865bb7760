// The logged results that a client may still ask for again. Any thread may call it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "hearth/v1/program.pb.h"
#include "server/device/waiter.h"
#include "server/engine/budget.h"
#include "server/images/records.h"

namespace hearth::server {

struct Receipt {
  records::Receipt stored;
  // Of its namespace's host memory, unless it is from an earlier start.
  std::optional<Charge> charge;
};

namespace durable {

class Receipts {
 public:
  using Shared = std::shared_ptr<const Receipt>;

  // Calls `append`, which logs these, so that All gives them exactly if that has happened. They are
  // kept for as long as the caller keeps them.
  uint64_t Log(std::span<const Shared> receipts, absl::FunctionRef<uint64_t()> append);
  // Of this start and of earlier ones, for a snapshot.
  std::vector<Shared> All() const;

  // Takes one of an earlier start.
  absl::Status Restore(records::Receipt receipt);
  // Those are kept for the length of their lease from here on, and for ten minutes at least.
  void StartClock();
  void ForgetExpired();
  // An instruction that was not logged, and comes before one that was, has an empty result. The
  // results stop, with a failure, at a loop in which one was logged.
  std::optional<v1::Results> Recall(const std::string& space, const v1::Program& program) const;

 private:
  struct EarlierLease {
    Clock::duration kept_for{};
    uint64_t received_through = 0;
    // By sequence number and instruction.
    std::map<std::pair<uint64_t, uint32_t>, Shared> receipts;
  };

  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const Receipt>> current_;
  // The size at which to look for those that have gone.
  size_t prune_at_ = 0;

  mutable std::mutex earlier_mutex_;
  // By namespace and lease.
  std::map<std::pair<std::string, uint64_t>, EarlierLease> earlier_;
  Clock::time_point started_;
};

}  // namespace durable
}  // namespace hearth::server
