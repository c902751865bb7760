// Redirects a plan's functions, and takes each call through estimate, check and execution.
#pragma once

#include <hearth/client.h>

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "client/offload/broker.h"
#include "client/offload/plan.h"
#include "client/offload/tally.h"
#include "client/offload/workspace.h"

namespace hearth::offload {

struct OffloadOptions {
  // Offloads whatever the estimates say. The checks still hold.
  bool always = false;
  bool ignore_float_flags = false;
  bool ignore_store_order = false;
};

class Offloader : public Role {
 public:
  // The client should not retry: the original code is always at hand.
  Offloader(const Plan& plan, Client client, uint64_t daemon_memory_bytes, OffloadOptions options);

  bool is_profiling() const override { return false; }
  Choice Choose(ObjectFile& object, Board& board) override;
  void NoteUnpatched(uint32_t function, const absl::Status& why) override;
  void Serve(const Caller& caller, Board& board) override;
  void Cancel() override;

  // For each of the plan's functions, once the broker has stopped.
  std::vector<FunctionReport> Report(const Board& board) const;

 private:
  struct Function {
    const PlannedFunction* planned;
    Tally tally;
    // Set when an object that has it is first loaded.
    std::shared_ptr<const Routine> routine;
    std::string obstacle = "its object was not loaded, or is part of the C library";
    Handle nest = 0;
  };

  absl::StatusOr<std::shared_ptr<const Routine>> Admit(const PlannedFunction& planned,
                                                       ObjectFile& object) const;
  void PrepareBuffers(const PlannedFunction& planned);
  // Gives how long it waited for buffers, which later calls will not.
  absl::StatusOr<absl::Duration> Offload(Function& function, const Routine& routine,
                                         const Caller& caller, absl::Duration cpu_time,
                                         absl::Time deadline);
  absl::StatusOr<Handle> NestOf(Function& function, const Routine& routine,
                                const CallOptions& options);
  void ForgetLease();

  const Client client_;
  const OffloadOptions options_;
  Cancellation cancellation_;
  Workspace workspace_;

  // Guards the rest. It is never held during a wait.
  std::mutex mutex_;
  std::vector<Function> functions_;
  // Of the calls that are under way.
  std::multiset<absl::Time> deadlines_;
};

}  // namespace hearth::offload
