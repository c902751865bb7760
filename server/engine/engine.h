// Everything between a decoded request and the device. Any thread may call it; a program runs on
// the thread that brings it.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "hearth/v1/service.pb.h"
#include "server/engine/execution.h"
#include "server/engine/lease_table.h"

namespace hearth::server {

// The call that brought a program, as a waiter that says to stop once the call has ended.
class Caller : public Waiter {
 public:
  // Poll may say so a few milliseconds late. This does not, and is slower.
  virtual bool HasEnded() = 0;
  // Lets the call's other programs go ahead of this one. False if no thread can be had for them.
  virtual bool StandAside() = 0;

 protected:
  ~Caller() = default;
};

// Where and when a program came.
struct Origin {
  const std::string& space;
  Clock::time_point arrived;
  Clock::time_point deadline;
  Caller& call;
  // If set, says when the program may begin, or gives up when told to stop.
  std::function<bool(Waiter&)> await_turn;
  // If not OK, why the program could not be read. Only its lease and sequence number are known.
  absl::Status refusal;
  std::optional<uint32_t> faulty_instruction;
};

class Engine {
 public:
  Engine(Device& device, const Limits& limits);

  std::shared_ptr<const Reply> Execute(const v1::Program& program, const Origin& origin);

  absl::StatusOr<v1::CancelResponse> Answer(const std::string& space,
                                            const v1::CancelRequest& request);
  absl::StatusOr<v1::ProgressResponse> Answer(const std::string& space,
                                              const v1::ProgressRequest& request);
  absl::StatusOr<v1::OpenLeaseResponse> Answer(const std::string& space,
                                               const v1::OpenLeaseRequest& request);
  absl::StatusOr<v1::RenewLeaseResponse> Answer(const std::string& space,
                                                const v1::RenewLeaseRequest& request);
  absl::StatusOr<v1::CloseLeaseResponse> Answer(const std::string& space,
                                                const v1::CloseLeaseRequest& request);
  absl::StatusOr<v1::ListResponse> Answer(const std::string& space, const v1::ListRequest& request);
  absl::StatusOr<v1::InfoResponse> Answer(const std::string& space, const v1::InfoRequest& request);

  // Refuses new programs, gives those that are running this long, and then cancels them.
  void Drain(Clock::duration grace);

  const Limits& limits() const { return limits_; }
  Budget& host_memory() { return host_memory_; }
  Metrics& metrics() { return metrics_; }

 private:
  class Watch;

  std::shared_ptr<const Reply> ExecuteOnce(const v1::Program& program, const Origin& origin,
                                           Lease& lease);
  std::shared_ptr<const Reply> Run(const v1::Program& program, const Origin& origin, Lease& lease,
                                   Watch& watch);
  // The reply to a program that is not run.
  std::shared_ptr<const Reply> Refuse(const absl::Status& why,
                                      std::optional<uint32_t> instruction = std::nullopt);
  Readings Read() const;

  const Limits limits_;
  const std::string boot_id_;
  Device& device_;
  Budget host_memory_;
  Budget handles_;
  Budget claims_;
  Budget waiting_deletes_;
  Metrics metrics_;
  Catalog catalog_;
  LeaseTable leases_;
  const Services services_;

  std::atomic<uint64_t> running_ = 0;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;
};

}  // namespace hearth::server
