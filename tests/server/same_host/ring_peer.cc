#include "tests/server/same_host/ring_peer.h"

#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "absl/time/clock.h"

namespace hearth::server_test {

testing::DaemonOptions OnUnixSocket(testing::DaemonOptions options) {
  options.unix_socket = true;
  return options;
}

std::string SocketPath(const std::string& address) { return address.substr(address.find(':') + 1); }

bool DeletesAreWaiting(const TestDaemon& daemon, int count) {
  return Eventually([&] { return daemon.Metric("hearth_waiting_deletes") == count; });
}

absl::StatusOr<std::shared_ptr<internal::SameHostChannel>> OpenRing(const std::string& address,
                                                                    uint64_t lease,
                                                                    const std::string& space,
                                                                    const std::string& token) {
  return internal::SameHostChannel::Open(SocketPath(address), space, token, lease, kRingPatience);
}

absl::StatusOr<v1::Results> AwaitResults(RingCall& call, absl::Duration patience) {
  v1::Results results;
  const absl::Time deadline = absl::Now() + patience;
  absl::Status status = call.Await(results, [&] { return deadline - absl::Now(); });
  if (!status.ok()) return status;
  return results;
}

RingPeer::RingPeer(const std::string& address, const PeerOptions& options)
    : grpc_(address, options),
      channel_(client_test::Must(
          OpenRing(address, grpc_.lease(), options.spaces.empty() ? "" : options.spaces[0]))) {}

RingCall RingPeer::Send(const v1::Program& program) const {
  std::optional<RingCall> call = channel_->Send(program, program.ByteSizeLong());
  if (!call) throw std::runtime_error("the ring did not take the program");
  return *std::move(call);
}

v1::Results RingPeer::Execute(const v1::Program& program) const {
  RingCall call = Send(program);
  return client_test::Must(AwaitResults(call));
}

BareConnection::BareConnection(const std::string& address)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_un name = same_host::SocketAddress(SocketPath(address));
  if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
    throw std::runtime_error("cannot connect to " + address);
  }
}

// The daemon may have hung up, which Receive tells.
void BareConnection::Send(const void* data, size_t bytes) const {
  send(socket_.get(), data, bytes, MSG_NOSIGNAL);
}

std::string BareConnection::Receive() {
  pollfd watched{.fd = socket_.get(), .events = POLLIN};
  if (poll(&watched, 1, absl::ToInt64Milliseconds(kRingPatience)) != 1) return "SILENCE";
  same_host::Answer answer;
  if (same_host::Envelope(&answer, sizeof answer).Receive(socket_.get(), file_) != sizeof answer) {
    return "END";
  }
  return answer.code == 0 ? "OK" : ReasonName(static_cast<Reason>(answer.reason));
}

BareRing::BareRing(const std::string& address, uint64_t lease) : connection_(address) {
  connection_.Send(same_host::Hello{.lease = lease});
  if (const std::string answer = connection_.Receive(); answer != "OK") {
    throw std::runtime_error("no ring: " + answer);
  }
  void* mapped = mmap(nullptr, sizeof(same_host::Ring), PROT_READ | PROT_WRITE, MAP_SHARED,
                      connection_.file(), 0);
  if (mapped == MAP_FAILED) throw std::runtime_error("the ring cannot be mapped");
  memory_ = static_cast<same_host::Ring*>(mapped);
}

BareRing::~BareRing() { munmap(memory_, sizeof *memory_); }

void BareRing::Post(uint32_t slot, const std::string& encoding) const {
  std::ranges::copy(encoding, memory_->slots[slot].data.begin());
  memory_->slots[slot].request_bytes = encoding.size();
  ++memory_->posted[slot];
}

void BareRing::Wake() const {
  connection_.Send(same_host::Request{.kind = same_host::Request::kWake});
}

bool BareRing::IsAnswered(uint32_t slot) const {
  return memory_->slots[slot].answered == memory_->posted[slot];
}

v1::Results BareRing::AwaitReply(uint32_t slot) const {
  const same_host::Slot& shared = memory_->slots[slot];
  v1::Results results;
  if (!Eventually([&] { return IsAnswered(slot); }) || shared.reply_bytes > same_host::kSlotBytes ||
      !results.ParseFromArray(shared.data.data(), static_cast<int>(shared.reply_bytes))) {
    throw std::runtime_error("the slot has no reply");
  }
  return results;
}

}  // namespace hearth::server_test
