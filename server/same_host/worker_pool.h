// Threads for whatever may block. Any thread may call it. Each task gets a thread at once, so those
// who bring them must bound their number.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace hearth::server {

class WorkerPool {
 public:
  WorkerPool();
  // Finishes the tasks, and any that they bring.
  ~WorkerPool();

  // If the system has no more threads, the task waits for one of these.
  void Run(std::function<void()> task);

 private:
  using Threads = std::list<std::thread>;

  // These have the mutex held.
  void AddThread();
  // False if the thread is to end.
  bool AwaitTask(std::unique_lock<std::mutex>& lock);
  void Work(Threads::iterator self);

  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable thread_ended_;
  std::deque<std::function<void()>> tasks_;
  // Rises after the mutex is released, so that the thread that spins on it finds the mutex free.
  std::atomic<uint64_t> brought_ = 0;
  // Threads with no task. One of them may be spinning.
  size_t idle_ = 0;
  bool spinning_ = false;
  bool stopping_ = false;
  Threads threads_;
  // The last to have ended, which the next one joins.
  std::thread ended_;
};

}  // namespace hearth::server
