// Clients of a request ring: one by way of the library's channel, and one that does as it is told.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "client/cpp/same_host_channel.h"
#include "proto/same_host/handshake.h"
#include "proto/same_host/ring.h"
#include "proto/same_host/system.h"
#include "tests/server/peer.h"

namespace hearth::server_test {

using RingCall = internal::SameHostChannel::Call;

inline constexpr absl::Duration kRingPatience = absl::Minutes(1);
// In these two, `$0` is a queue's name.
inline constexpr char kMakeNamedQueue[] =
    "discard queue_create {}; discard bind { name: '$0' structure @0 }";
inline constexpr char kWaitingDelete[] =
    "queue_delete_min { queue &$0 count: 1 wait_micros: 3600000000 }";

testing::DaemonOptions OnUnixSocket(testing::DaemonOptions options = {});
std::string SocketPath(const std::string& address);
bool DeletesAreWaiting(const TestDaemon& daemon, int count);

absl::StatusOr<std::shared_ptr<internal::SameHostChannel>> OpenRing(const std::string& address,
                                                                    uint64_t lease,
                                                                    const std::string& space = "",
                                                                    const std::string& token = "");
absl::StatusOr<v1::Results> AwaitResults(RingCall& call, absl::Duration patience = kRingPatience);

// A Peer with a ring in the same lease. Any thread may use the ring.
class RingPeer {
 public:
  explicit RingPeer(const std::string& address, const PeerOptions& options = {});
  explicit RingPeer(const TestDaemon& daemon, const PeerOptions& options = {})
      : RingPeer(daemon.address(), options) {}

  Peer& grpc() { return grpc_; }
  uint64_t lease() const { return grpc_.lease(); }
  internal::SameHostChannel& channel() const { return *channel_; }
  void CloseRing() { channel_.reset(); }

  // These throw if the ring does not take the program, or does not answer.
  RingCall Send(const v1::Program& program) const;
  v1::Results Execute(const v1::Program& program) const;

  template <typename... Arguments>
  v1::Program Program(const std::string& text, const Arguments&... arguments) const {
    return grpc_.Program(text, arguments...);
  }
  template <typename... Arguments>
  RingCall Start(const std::string& text, const Arguments&... arguments) const {
    return Send(Program(text, arguments...));
  }
  template <typename... Arguments>
  std::string Run(const std::string& text, const Arguments&... arguments) const {
    return Show(Execute(Program(text, arguments...)));
  }

 private:
  Peer grpc_;
  std::shared_ptr<internal::SameHostChannel> channel_;
};

class BareConnection {
 public:
  explicit BareConnection(const std::string& address);

  void Send(const void* data, size_t bytes) const;
  template <typename Message>
  void Send(const Message& message) const {
    Send(&message, sizeof message);
  }
  // The name of the next answer's reason, or `OK`, or `END` if the daemon hangs up instead.
  std::string Receive();
  // That came with it.
  int file() const { return file_.get(); }
  void Close() { socket_ = {}; }

 private:
  same_host::Descriptor socket_;
  same_host::Descriptor file_;
};

class BareRing {
 public:
  BareRing(const std::string& address, uint64_t lease);
  BareRing(const BareRing&) = delete;
  BareRing& operator=(const BareRing&) = delete;
  ~BareRing();

  BareConnection& connection() { return connection_; }
  same_host::Ring& memory() const { return *memory_; }

  // It does not wake the daemon.
  void Post(uint32_t slot, const std::string& encoding) const;
  void Wake() const;
  bool IsAnswered(uint32_t slot) const;
  // Of a reply that fits in its slot.
  v1::Results AwaitReply(uint32_t slot) const;

 private:
  BareConnection connection_;
  same_host::Ring* memory_;
};

}  // namespace hearth::server_test
