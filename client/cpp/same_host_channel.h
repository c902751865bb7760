// The client's end of the request ring that a daemon on this host shares with it, as laid out in
// proto/same_host/. Thread-safe. Each call does its own waiting, and there is no other thread.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace google::protobuf {
class MessageLite;
}

namespace hearth::internal {

// A column buffer. The lease holds it by its handle, which a Release instruction gives up.
struct SameHostBuffer {
  uint64_t handle = 0;
  // Unmapped with the last copy. It stays valid whatever becomes of the channel or the daemon.
  std::shared_ptr<std::byte> data;
  size_t bytes = 0;
};

class SameHostChannel : public std::enable_shared_from_this<SameHostChannel> {
 public:
  using Message = google::protobuf::MessageLite;
  // Asked once a wait is no longer brief: how long to block before asking again. Zero or less gives
  // up.
  using Patience = absl::FunctionRef<absl::Duration()>;

  // A program that has been sent. It holds a slot, and the channel, until it is answered or
  // destroyed. Destroying it sooner cancels the program as a broken stream does. One thread at a
  // time may use it.
  class Call {
   public:
    Call(Call&& other) noexcept = default;
    Call& operator=(Call&& other) noexcept;
    ~Call();

    // Whether the reply has begun to arrive, or the channel is broken. A caller that only polls
    // still learns of the daemon's death.
    bool ready() const;

    // Reads the reply, once. Fails with Reason::kUnavailable if the channel broke or patience ran
    // out, and then the program may or may not have run.
    absl::Status Await(Message& reply, Patience patience);

   private:
    friend class SameHostChannel;
    Call(std::shared_ptr<SameHostChannel> channel, uint32_t slot, uint32_t turn);

    // Null once the slot is given back.
    std::shared_ptr<SameHostChannel> channel_;
    uint32_t slot_;
    // What the slot's `answered` becomes.
    uint32_t turn_;
    mutable std::optional<std::chrono::steady_clock::time_point> next_look_;
  };

  // `path` is the socket's, without `unix:`. The ring lasts no longer than the lease. Fails with
  // the daemon's reason if it refuses, and with Reason::kUnavailable if it is out of reach. It
  // breaks if the daemon shows no sign of life to a call that waits for `longest_silence`.
  static absl::StatusOr<std::shared_ptr<SameHostChannel>> Open(
      const std::string& path, const std::string& namespace_name, const std::string& token,
      uint64_t lease, absl::Duration timeout, absl::Duration longest_silence = absl::Seconds(30));
  ~SameHostChannel();

  // `bytes` is what program.ByteSizeLong() has just returned. Gives nothing, and sends nothing, if
  // the program is too large for a slot, every slot is taken, or the channel is broken. Programs
  // that are in flight together run in no promised order.
  std::optional<Call> Send(const Message& program, size_t bytes);
  // Sends a short program that is encoded already, and waits for as long as the channel lasts. It
  // calls `read` only if a reply comes, and fits a slot.
  void Ask(std::span<const uint8_t> program,
           absl::FunctionRef<void(std::span<const uint8_t> reply)> read);

  // Zeros, charged to the namespace and held by the channel's lease.
  absl::StatusOr<SameHostBuffer> CreateBuffer(uint64_t bytes, absl::Duration timeout);
  // The handles of buffers that came too late, or could not be mapped. The caller releases them.
  std::vector<uint64_t> TakeStrayBuffers();

  // The daemon has hung up or died, or this is the child of a fork. It never mends: open another.
  bool broken() const;

 private:
  struct State;

  explicit SameHostChannel(std::unique_ptr<State> state);

  const std::unique_ptr<State> state_;
};

}  // namespace hearth::internal
