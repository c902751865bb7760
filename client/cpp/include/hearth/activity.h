// What a daemon's namespaces hold and are doing, as Client::Activity gives it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace hearth {

// A program that has been running, or waiting, for over a millisecond.
struct JobInfo {
  uint64_t id = 0;  // For Client::CancelJob.
  absl::Duration age;
  // The instruction that it has reached, by its place and its name, and how many it has.
  uint32_t instruction = 0;
  std::string operation;
  uint32_t instructions = 0;
  bool atomic = false;
};

struct NamespaceActivity {
  std::string name;
  // These four only rise while the namespace is listed.
  uint64_t programs = 0;
  uint64_t instructions = 0;
  uint64_t rows = 0;
  absl::Duration running_time;
  // What counts against each of its quotas.
  uint64_t memory_bytes = 0;
  uint64_t handles = 0;
  uint64_t queued_bytes = 0;
  uint64_t buffer_bytes = 0;
  std::vector<JobInfo> jobs;  // Oldest first.
};

}  // namespace hearth
