// A lease and all that keeps its promises: renewal, sequence numbers, retries and releases.
// Thread-safe.
#pragma once

#include <hearth/options.h>

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/release_queue.h"
#include "client/cpp/transport.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

class Session {
 public:
  static absl::StatusOr<std::shared_ptr<Session>> Open(const ClientOptions& options);

  const ClientOptions& options() const { return options_; }
  const Endpoint& endpoint() const { return transport_.endpoint(); }
  absl::Status CheckUsable() const;
  uint64_t lease() const { return lease_; }

  // Fills in the program's envelope and runs it once. The status is OK if there is a reply.
  absl::Status Run(v1::Program& program, v1::Results& reply, const CallBudget& budget);
  // A unary call that is safe to repeat.
  absl::Status Query(const char* method, const Transport::Message& request,
                     Transport::Message& response);

  void Release(ReleaseQueue::Entry entry);
  absl::Status FlushReleases(const CallBudget& budget);
  void Close();

 private:
  class Vigil;

  Session(ClientOptions options, Endpoint endpoint);
  ~Session() { Close(); }

  absl::Status RunNumbered(v1::Program& program, v1::Results& reply, const CallBudget& budget);
  absl::Status SendUntilAnswered(v1::Program& program, v1::Results& reply,
                                 const CallBudget& budget);
  template <typename Request>
  void Acknowledge(Request& request) const;  // Needs the mutex.
  void KeepRenewing(absl::Duration lease);

  const ClientOptions options_;
  Transport transport_;
  uint64_t lease_ = 0;    // Set before the session is shared.
  Cancellation closing_;  // Cuts short what the background threads are waiting for.
  std::once_flag close_once_;

  std::mutex mutex_;
  std::condition_variable closed_;
  uint64_t last_sequence_ = 0;
  std::vector<uint64_t> unanswered_;  // Ascending, and no longer than the number of callers.

  ReleaseQueue releases_;
  std::thread renewer_;
};

}  // namespace hearth::internal
