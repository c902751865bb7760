// Takes handles from destructors, and gives them up in batches from a thread of its own, in
// programs that no caller's result depends on. Thread-safe.
#pragma once

#include <hearth/name.h>
#include <hearth/operand.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "client/cpp/call_budget.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

class ReleaseQueue {
 public:
  struct Entry {
    // The structure whose members these are. kUnspecified and 0: the handles are of structures.
    StructureKind kind = StructureKind::kUnspecified;
    Handle structure = 0;
    std::vector<Handle> handles;  // For a queue, one claim, whose entries go back.
  };
  // Runs a program, and returns its failure.
  using Runner = std::function<absl::Status(v1::Program&)>;

  explicit ReleaseQueue(Runner run);
  ~ReleaseQueue() { Stop(); }

  void Add(Entry entry);
  // Whether some entry has yet to be tried.
  bool behind() const { return tried_.load() != added_.load(); }
  // Waits until every entry added so far has been tried.
  absl::Status Flush(const CallBudget& budget);
  // Forgets all entries, present and future. One thread at a time may call it.
  void Stop();

 private:
  void Serve();
  // Leaves in `entries` those that are worth trying again, and returns why.
  absl::Status Send(std::vector<Entry>& entries);

  const Runner run_;

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  std::vector<Entry> entries_;
  std::atomic<uint64_t> added_ = 0;  // These two change under the mutex.
  std::atomic<uint64_t> tried_ = 0;
  absl::Status last_round_;
  bool hurry_ = false;
  bool stopped_ = false;

  std::thread thread_;
};

}  // namespace hearth::internal
