// One program under one lease and sequence number, sent by ring or by gRPC as often as it takes to
// get its reply. The daemon runs it at most once. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/same_host_channel.h"
#include "client/cpp/session.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

class Exchange {
 public:
  // All of these outlive it. It fills in the program's envelope.
  Exchange(Session& session, Lease& lease, v1::Program& program, v1::Results& reply,
           const CallBudget& budget);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  // Cancels a program that is in flight.
  ~Exchange();

  // Sends the program ahead, unless too many are in flight. Finish reports what goes wrong.
  void Start();
  // OK if there is a reply. One that says that the lease is lost, and has no results, means that no
  // effect of the program remains.
  absl::Status Finish();

  bool only_reads() const { return only_reads_; }
  // Some attempt got no reply.
  bool interrupted() const { return interrupted_; }

 private:
  absl::Status Send(bool ahead);
  absl::Status Receive();
  // Whether the reply tells nothing of an earlier attempt.
  bool IsRefusal() const;
  void Settle();
  // How long to wait for the reply. The daemon enforces the timeout and is told of a cancellation,
  // so the wait goes on past both, to learn which instructions stand.
  absl::Duration NextWait();

  Session& session_;
  Lease& lease_;
  v1::Program& program_;
  v1::Results& reply_;
  const CallBudget& budget_;
  const bool only_reads_;

  bool stamped_ = false;
  uint64_t sequence_ = 0;
  bool interrupted_ = false;
  std::optional<CallBudget> grace_;
  // At most one of these is in flight.
  std::optional<SameHostChannel::Call> by_ring_;
  std::optional<Transport::Flight> by_stream_;
};

// As the protocol gives a timeout or a wait: 0 is none, and one that is over is the shortest.
uint64_t TimeoutMicros(absl::Duration timeout);

}  // namespace hearth::internal
