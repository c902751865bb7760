#include "server/same_host/backlog.h"

#include <algorithm>
#include <utility>

#include "server/same_host/ring_request.h"
#include "server/same_host/worker_pool.h"

namespace hearth::server {

Backlog::Backlog(WorkerPool& workers, Charge calls, uint64_t most_running)
    : workers_(workers), most_running_(most_running), calls_(std::move(calls)) {}

Backlog::~Backlog() = default;

void Backlog::Add(std::unique_ptr<RingRequest> request) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(request));
  StartWaiting();
}

bool Backlog::StandAside() {
  const std::lock_guard lock(mutex_);
  if (!PayFor(running_ - 1, aside_ + 1)) return false;
  --running_;
  ++aside_;
  StartWaiting();
  return true;
}

void Backlog::Serve(RingRequest& request) {
  request.Run(/*fiber=*/nullptr);
  const std::lock_guard lock(mutex_);
  --(request.stands_aside() ? aside_ : running_);
  StartWaiting();
  PayFor(running_, aside_);
}

bool Backlog::PayFor(uint64_t running, uint64_t aside) {
  const uint64_t threads = std::max<uint64_t>(running, 1) + aside;
  if (threads > calls_.amount()) return calls_.Add(threads - calls_.amount());
  calls_.Refund(calls_.amount() - threads);
  return true;
}

void Backlog::StartWaiting() {
  while (!waiting_.empty() && running_ < most_running_ && PayFor(running_ + 1, aside_)) {
    ++running_;
    // The request keeps its client, and so this.
    workers_.Run(
        [this, request = std::shared_ptr(std::move(waiting_.front()))] { Serve(*request); });
    waiting_.pop_front();
  }
}

}  // namespace hearth::server
