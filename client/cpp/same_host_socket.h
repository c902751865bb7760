// The client's end of the connection that proto/same_host/handshake.h describes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/same_host_channel.h"
#include "proto/same_host/handshake.h"
#include "proto/same_host/system.h"

namespace hearth::internal {

class SameHostSocket {
 public:
  explicit SameHostSocket(std::string path) : path_(std::move(path)) {}

  // Returns the ring. It comes first, and after it any thread may call the rest.
  absl::StatusOr<std::shared_ptr<std::byte>> Connect(const std::string& namespace_name,
                                                     const std::string& token, uint64_t lease,
                                                     absl::Duration timeout);
  absl::StatusOr<SameHostBuffer> CreateBuffer(uint64_t bytes, absl::Duration timeout);
  // It does not wait.
  std::vector<uint64_t> TakeStrayBuffers();
  void WakeDaemon();
  // Even if a child process has the connection too.
  void HangUp();

  // What is known already, and what a system call finds.
  bool ended() const { return ended_.load(std::memory_order_relaxed); }
  bool LookForEnd();

  absl::Status OutOfReach(std::string_view cause) const;

 private:
  absl::Status Send(const void* data, size_t bytes, const CallBudget& budget);
  absl::Status AwaitEvent(int16_t event, const CallBudget& budget) const;
  // Completes `answer_` and `file_`. It goes on from where a call that ran out of time left off.
  absl::Status ReceiveAnswer(const CallBudget& budget);
  // The same for the answer that an earlier call gave up on, if there is one.
  absl::Status ReceiveOwedAnswer(const CallBudget& budget);
  absl::StatusOr<std::shared_ptr<std::byte>> MapAnswer(size_t bytes);

  const std::string path_;
  same_host::Descriptor socket_;
  std::atomic<bool> ended_ = false;

  // Held from a request to its answer.
  std::timed_mutex asking_;
  bool answer_is_owed_ = false;
  same_host::Answer answer_;
  size_t answer_bytes_ = 0;
  same_host::Descriptor file_;
  std::vector<uint64_t> stray_buffers_;
};

}  // namespace hearth::internal
