// Learns where one run of a program spends its time.
//
// Every function that can be lifted is hooked when its object is loaded, and so is timed from its
// first call. The others are found by sampling.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "client/offload/broker.h"
#include "client/offload/plan.h"

namespace hearth::offload {

class Profiler : public Role {
 public:
  Profiler();

  bool is_profiling() const override { return true; }
  Choice Choose(ObjectFile& object, Board& board) override;
  // Sampling still finds it.
  void NoteUnpatched(uint32_t /*function*/, const absl::Status& /*why*/) override {}
  void Serve(const Caller& caller, Board& board) override;

  // For a plan, once the broker has stopped.
  std::vector<PlannedFunction> HotFunctions(Broker& broker) const;

 private:
  struct Function {
    ObjectFile* object;
    std::shared_ptr<const Routine> routine;
    // The first call of each class of work.
    std::map<uint32_t, CallProfile> seen;
  };

  std::vector<PlannedFunction> TimedFunctions(const Board& board) const;

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const uint64_t start_ticks_;

  std::mutex mutex_;
  std::vector<Function> functions_;
  std::vector<uint32_t> in_order_of_first_call_;
};

}  // namespace hearth::offload
