// One call's dealings with the daemon, and with the thread that waits for it.
#pragma once

#include <hearth/client.h>

#include <vector>

#include "absl/status/statusor.h"
#include "client/offload/call_layout.h"
#include "client/offload/workspace.h"

namespace hearth::offload {

absl::StatusOr<Handle> RegisterNest(const Client& client, const Routine& routine,
                                    const CallOptions& options);

// Every failure leaves the program as it was. The message is the reason for declining.
class DaemonCall {
 public:
  DaemonCall(const Client& client, Handle nest, const Routine& routine, const CallLayout& layout)
      : client_(client), nest_(nest), routine_(routine), layout_(layout) {}

  // Gives the daemon's estimate, if that is within the budget and some loop is parallel.
  absl::StatusOr<absl::Duration> Check(absl::Duration budget, const CallOptions& options) const;
  // Gives the time that went on the host's copies, once the program has the result.
  absl::StatusOr<absl::Duration> Run(const Caller& caller, Workspace::Loan& loan,
                                     const CallOptions& options) const;

 private:
  // With no input, it is only checked.
  ResultRef AddCall(Program& program, const Buffer<uint64_t>* input, absl::Duration budget) const;
  absl::Status CopyIn(const Caller& caller, const Workspace::Loan& loan) const;
  absl::Status CheckUnchanged(const Caller& caller, const Workspace::Loan& loan) const;
  absl::Status Stage(const Results& results, ResultRef call, const Workspace::Loan& loan) const;
  absl::StatusOr<wire::Finished> FinalRegisters(const Results& results, ResultRef call,
                                                wire::Registers registers) const;

  const Client& client_;
  const Handle nest_;
  const Routine& routine_;
  const CallLayout& layout_;
};

}  // namespace hearth::offload
