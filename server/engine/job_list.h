// A namespace's programs that have run for a while, as Activity lists them and Cancel finds them.
// Any thread may call it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "absl/status/status.h"
#include "hearth/v1/service.pb.h"
#include "server/device/waiter.h"

namespace hearth::server {

// What others may see of a running program, and do to it.
struct JobState {
  const v1::Program& program;
  Clock::time_point arrived;
  // What it is listed as, if it is no program.
  const char* operation = nullptr;
  std::atomic<uint32_t> instruction = 0;
  // An atomic program that has begun.
  std::atomic<bool> unstoppable = false;
  std::atomic<bool> cancelled = false;
};

class JobList {
 public:
  // Returns the job's id, which must be removed before the state is destroyed.
  uint64_t Add(JobState& job);
  void Remove(uint64_t id);

  absl::Status Cancel(uint64_t id);
  void Describe(v1::NamespaceActivity& activity) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, JobState*> jobs_;
};

}  // namespace hearth::server
