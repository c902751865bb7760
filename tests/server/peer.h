// A bare client, which sends just what a test gives it. One thread uses a Peer or a Call at a time.
// What goes wrong beneath the protocol is thrown, and GoogleTest reports it as a failure.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/substitute.h"
#include "hearth/v1/service.pb.h"
#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"
#include "tests/server/program_text.h"

namespace grpc {
class Channel;
class ChannelCredentials;
}  // namespace grpc

namespace hearth::server_test {

using client_test::Eventually;
using ::testing::HasSubstr;
using testing::TestDaemon;

// Only keeps a failing test from hanging.
inline constexpr std::chrono::milliseconds kPatience = std::chrono::minutes(5);
inline constexpr uint64_t kMiB = 1 << 20;

struct PeerOptions {
  // Each goes in a `hearth-namespace` header.
  std::vector<std::string> spaces;
  // Absent: no lease is opened.
  std::optional<uint64_t> lease_millis = 3'600'000;
  // Each goes in an `authorization` header.
  std::vector<std::string> authorizations;
  // Null: no TLS.
  std::shared_ptr<grpc::ChannelCredentials> tls;
  // How often it pings the daemon. 0: never.
  int keepalive_millis = 0;
};

inline const PeerOptions kNoLease{.lease_millis = std::nullopt};

// Has a connection of its own. Text is as in program_text.h, with `$0`, `$1`... for the arguments.
class Peer {
 public:
  explicit Peer(const std::string& address, const PeerOptions& options = {});
  explicit Peer(const TestDaemon& daemon, const PeerOptions& options = {})
      : Peer(daemon.address(), options) {}

  uint64_t lease() const { return lease_; }
  // Of the latest failure.
  const std::string& message() const { return message_; }

  // In this peer's lease, unless the text gives one.
  template <typename... Arguments>
  v1::Program Program(const std::string& text, const Arguments&... arguments) const {
    v1::Program program = ParseProgram(absl::Substitute(text, arguments...));
    if (program.lease() == 0) program.set_lease(lease_);
    return program;
  }

  v1::Results Execute(const v1::Program& program) { return Execute(program.SerializeAsString()); }
  v1::Results Execute(const std::string& encoding);

  // These execute a program. They return its Show, its Verdict, or its Numbers or the first of
  // them; the last two throw if it fails.
  template <typename... Arguments>
  std::string Run(const std::string& text, const Arguments&... arguments) {
    return Show(Execute(Program(text, arguments...)));
  }
  template <typename... Arguments>
  std::string Try(const std::string& text, const Arguments&... arguments) {
    return Verdict(Execute(Program(text, arguments...)));
  }
  template <typename... Arguments>
  std::vector<uint64_t> Do(const std::string& text, const Arguments&... arguments) {
    return Numbers(Succeed(Program(text, arguments...)));
  }
  template <typename... Arguments>
  uint64_t One(const std::string& text, const Arguments&... arguments) {
    return Do(text, arguments...).at(0);
  }
  v1::Results Succeed(const v1::Program& program);

  // Calls another method, and returns the name of its gRPC status code.
  template <typename... Arguments>
  std::string Ask(const std::string& method, const std::string& text,
                  const Arguments&... arguments) {
    return absl::StatusCodeToString(
        Unary(method, Encode(method, absl::Substitute(text, arguments...))).status().code());
  }
  v1::InfoResponse Info() { return Answer<v1::InfoResponse>("Info", ""); }
  v1::ListResponse List(const std::string& text) { return Answer<v1::ListResponse>("List", text); }
  v1::OpenLeaseResponse OpenLease(uint64_t millis);
  absl::StatusOr<std::string> Unary(const std::string& method, const std::string& encoding);

 private:
  friend class Call;

  static std::string Encode(const std::string& method, const std::string& text);

  template <typename Response>
  Response Answer(const std::string& method, const std::string& text) {
    Response response;
    response.ParseFromString(client_test::Must(Unary(method, Encode(method, text))));
    return response;
  }

  std::shared_ptr<grpc::Channel> channel_;
  PeerOptions options_;
  uint64_t lease_ = 0;
  std::string message_;
};

// A call in progress, of either kind: a unary call is a stream of one message each way. It is
// abandoned when this is destroyed.
class Call {
 public:
  // `method` is one of Hearth's, or a whole path.
  Call(const Peer& peer, const std::string& method, std::chrono::milliseconds timeout = kPatience);
  ~Call();

  void Send(const v1::Program& program) { Send(program.SerializeAsString()); }
  void Send(const std::string& encoding);
  void CloseSending();

  // The call's status if there is no more to receive: OUT_OF_RANGE stands for a clean end.
  absl::StatusOr<std::string> Receive();
  v1::Results Reply();
  // Once the call has ended: its `hearth-reason` trailer, or nothing.
  std::string reason() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hearth::server_test
