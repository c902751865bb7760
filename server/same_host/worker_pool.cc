#include "server/same_host/worker_pool.h"

#include <chrono>
#include <system_error>
#include <utility>

#include "proto/same_host/system.h"
#include "server/device/waiter.h"

namespace hearth::server {
namespace {

// Long enough for a client to read a reply and send its next program.
constexpr same_host::Vigil kWorkerVigil{.spin = std::chrono::microseconds(40),
                                        .awake = std::chrono::microseconds(200)};
constexpr auto kWorkerRetiresAfter = std::chrono::seconds(10);

}  // namespace

WorkerPool::WorkerPool() {
  const std::lock_guard lock(mutex_);
  AddThread();
}

WorkerPool::~WorkerPool() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  has_task_.notify_all();
  thread_ended_.wait(lock, [&] { return threads_.empty(); });
  lock.unlock();
  if (ended_.joinable()) ended_.join();
}

void WorkerPool::Run(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (tasks_.size() > idle_) AddThread();
  const bool needs_sleeper = !spinning_ || tasks_.size() > 1;
  lock.unlock();
  ++brought_;
  if (needs_sleeper) has_task_.notify_one();
}

void WorkerPool::AddThread() {
  const auto added = threads_.emplace(threads_.end());
  try {
    *added = std::thread([this, added] { Work(added); });
    ++idle_;
  } catch (const std::system_error&) {
    threads_.erase(added);
  }
}

bool WorkerPool::AwaitTask(std::unique_lock<std::mutex>& lock) {
  if (tasks_.empty() && !spinning_ && same_host::Vigil::HasCoresToSpare()) {
    spinning_ = true;
    const uint64_t seen = brought_;
    lock.unlock();
    const Clock::time_point start = Clock::now();
    while (brought_ == seen && kWorkerVigil.Keep(Clock::now() - start)) {
    }
    lock.lock();
    spinning_ = false;
  }
  while (!has_task_.wait_for(lock, kWorkerRetiresAfter,
                             [&] { return stopping_ || !tasks_.empty(); })) {
    if (threads_.size() > 1) break;
  }
  return !tasks_.empty();
}

void WorkerPool::Work(Threads::iterator self) {
  std::unique_lock lock(mutex_);
  while (AwaitTask(lock)) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    --idle_;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    ++idle_;
  }
  --idle_;
  std::thread earlier = std::exchange(ended_, std::move(*self));
  threads_.erase(self);
  thread_ended_.notify_one();
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

}  // namespace hearth::server
