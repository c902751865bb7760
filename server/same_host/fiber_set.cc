#include "server/same_host/fiber_set.h"

#include <utility>

#include "server/same_host/fiber.h"
#include "server/same_host/ring_request.h"

namespace hearth::server {
namespace {

// Each takes two of the 65,530 mappings that Linux allows a process.
constexpr size_t kMostFibers = 512;
// A fiber that has waited for longer than a small job takes looks again less and less often.
constexpr auto kEagerWait = std::chrono::microseconds(100);
constexpr auto kLongestFiberNap = std::chrono::milliseconds(1);
// So few that the end of a job, and the next leader's turn, are noticed within microseconds.
constexpr int kWokenPerAdvance = 8;

}  // namespace

struct FiberSet::Runner {
  void Run() { request ? request->Run(fiber.get()) : task->Run(*fiber); }

  std::unique_ptr<Fiber> fiber;
  // Its work is the request if it has one.
  std::unique_ptr<RingRequest> request;
  FiberTask* task = nullptr;
  // When it began, or was last woken.
  Clock::time_point since;
};

FiberSet::FiberSet() = default;
FiberSet::~FiberSet() = default;

FiberSet::Runner* FiberSet::SpareRunner() {
  if (spare_.empty()) {
    if (runners_.size() == kMostFibers) return nullptr;
    auto added = std::make_unique<Runner>();
    added->fiber = Fiber::Create([&own = *added] { own.Run(); });
    if (added->fiber == nullptr) return nullptr;
    spare_.push_back(runners_.emplace_back(std::move(added)).get());
  }
  return spare_.back();
}

void FiberSet::Begin(Runner& runner, Clock::time_point now) {
  spare_.pop_back();
  runner.since = now;
  Resume(runner, now);
}

bool FiberSet::Start(std::unique_ptr<RingRequest>& request, Clock::time_point now) {
  Runner* const runner = SpareRunner();
  if (runner == nullptr || !request->ReadIfQuick()) return false;
  runner->request = std::move(request);
  Begin(*runner, now);
  return true;
}

bool FiberSet::Start(FiberTask& task, Clock::time_point now) {
  Runner* const runner = SpareRunner();
  if (runner == nullptr) return false;
  runner->task = &task;
  Begin(*runner, now);
  return true;
}

bool FiberSet::Advance(Clock::time_point now) {
  std::erase_if(waiting_, [&](const Waiting& waiting) {
    const bool woken =
        waiting.awaited != nullptr && waiting.awaited->load(std::memory_order_relaxed);
    if (!woken && now < waiting.look_at) return false;
    (woken ? woken_ : due_).push_back(waiting.runner);
    return true;
  });
  bool progress = has_woken();
  for (Runner* runner : due_) progress |= Resume(*runner, now);
  due_.clear();
  // The last to have joined a line goes first, since it leads the next job: the device then works
  // while the others write their replies.
  for (int count = 0; count < kWokenPerAdvance && has_woken(); ++count) {
    Runner& runner = *woken_.back();
    woken_.pop_back();
    runner.since = now;
    Resume(runner, now);
  }
  return progress;
}

bool FiberSet::Resume(Runner& runner, Clock::time_point now) {
  if (runner.fiber->Resume()) {
    runner.request.reset();
    spare_.push_back(&runner);
    return true;
  }
  Waiting waiting{.runner = &runner, .awaited = runner.fiber->awaited(), .look_at = now};
  if (waiting.awaited != nullptr) {
    waiting.look_at += kLongestFiberNap;
  } else if (now - runner.since > kEagerWait) {
    waiting.look_at += Nap(now - runner.since, kLongestFiberNap);
  }
  waiting_.push_back(waiting);
  return false;
}

}  // namespace hearth::server
