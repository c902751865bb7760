// What bounds and watches a piece of work that takes many calls to the daemon.
#pragma once

#include <hearth/bdd.h>
#include <hearth/options.h>

#include <cstdint>
#include <functional>
#include <utility>

#include "absl/status/status.h"
#include "client/cpp/call_budget.h"

namespace hearth::logic {

enum class Stage : uint8_t { kBuilding, kSifting, kClustering, kExploring, kTracing };

// Called on the working thread, as a stage or one of its steps begins. Another thread may then ask
// a copy of the manager for its Progress.
using Observer = std::function<void(const BddManager& manager, Stage stage, uint64_t step)>;

class Job {
 public:
  // The timeout counts from now, and covers all that is done with this job.
  explicit Job(const CallOptions& call = {}, Observer observer = nullptr)
      : budget_(call), observer_(std::move(observer)) {}

  // For the next call.
  CallOptions call() const { return budget_.rest(); }
  // OK while the work may go on.
  absl::Status Check() const { return budget_.Check(); }

  void Report(const BddManager& manager, Stage stage, uint64_t step = 0) const {
    if (observer_) observer_(manager, stage, step);
  }

 private:
  internal::CallBudget budget_;
  Observer observer_;
};

}  // namespace hearth::logic
