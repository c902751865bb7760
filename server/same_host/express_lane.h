// Gathers the singles that one poller finds into a batch for each structure. Only that poller's
// thread may call it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/device/waiter.h"

namespace hearth::server {

class FiberSet;
class Lease;
class RingClient;
class Structure;

// A slot that has been taken, and not yet answered.
struct Posting {
  std::shared_ptr<RingClient> client;
  uint32_t slot;
  uint32_t bytes;
  Clock::time_point arrived;
};

class ExpressLane {
 public:
  explicit ExpressLane(FiberSet& fibers);
  // It must be empty.
  ~ExpressLane();

  bool empty() const { return waiting_.empty() && sent_.empty(); }

  // False, and the posting is as it was, unless it is a single that a batch has taken.
  bool Take(Posting& posting);
  // Gives each batch that is due to a fiber. A posting that a batch has left goes to `run_alone`.
  // Returns whether it did either.
  bool Dispatch(Clock::time_point now, absl::FunctionRef<void(Posting)> run_alone);

 private:
  class Batch;

  Batch& BatchFor(const Structure& structure, const Posting& first);
  bool IsDue(const Batch& batch, Clock::time_point now) const;

  FiberSet& fibers_;
  std::vector<std::unique_ptr<Batch>> waiting_;
  std::vector<std::unique_ptr<Batch>> sent_;
  std::vector<std::unique_ptr<Batch>> spare_;
  // The last single's, until the next Dispatch.
  std::shared_ptr<Lease> lease_;
  uint64_t lease_id_ = 0;
};

}  // namespace hearth::server
