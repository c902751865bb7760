#include "client/cpp/same_host_socket.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cpp/failure.h"
#include "proto/same_host/ring.h"

namespace hearth::internal {
namespace {

// A daemon that does not read these few bytes for this long is taken for dead.
constexpr absl::Duration kLongestWakeSend = absl::Seconds(20);
constexpr absl::Duration kLongestSocketWait = absl::Seconds(1);

}  // namespace

absl::StatusOr<std::shared_ptr<std::byte>> SameHostSocket::Connect(
    const std::string& namespace_name, const std::string& token, uint64_t lease,
    absl::Duration timeout) {
  if (path_.size() >= sizeof(sockaddr_un::sun_path)) {
    return FailArgument(absl::StrCat("the path of the socket ", path_, " is too long"));
  }
  if (std::max(namespace_name.size(), token.size()) > UINT16_MAX) {
    return FailArgument(absl::StrCat("a namespace or a token has at most ", UINT16_MAX, " bytes"));
  }
  const CallBudget budget({.timeout = timeout});
  socket_ = same_host::Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket_) return OutOfReach(std::strerror(errno));
  const sockaddr_un address = same_host::SocketAddress(path_);
  while (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    // EAGAIN: its backlog is full.
    if (errno != EAGAIN || !budget.Check().ok()) return OutOfReach(std::strerror(errno));
    absl::SleepFor(absl::Milliseconds(1));
  }

  const same_host::Hello hello{.namespace_bytes = static_cast<uint16_t>(namespace_name.size()),
                               .token_bytes = static_cast<uint16_t>(token.size()),
                               .lease = lease};
  const std::string greeting =
      std::string(reinterpret_cast<const char*>(&hello), sizeof hello) + namespace_name + token;
  HEARTH_CLIENT_TRY(Send(greeting.data(), greeting.size(), budget));
  HEARTH_CLIENT_TRY(ReceiveAnswer(budget));
  return MapAnswer(sizeof(same_host::Ring));
}

absl::StatusOr<SameHostBuffer> SameHostSocket::CreateBuffer(uint64_t bytes,
                                                            absl::Duration timeout) {
  const CallBudget budget({.timeout = timeout});
  std::unique_lock lock(asking_, std::defer_lock);
  // By the system's clock, since ThreadSanitizer does not see a lock that is timed by another.
  while (!lock.try_lock_until(
      absl::ToChronoTime(absl::Now() + std::min(budget.remaining(), kLongestSocketWait)))) {
    if (!budget.Check().ok()) return OutOfReach("it did not reply in time");
  }
  HEARTH_CLIENT_TRY(ReceiveOwedAnswer(budget));
  const same_host::Request request{.kind = same_host::Request::kCreateBuffer, .bytes = bytes};
  HEARTH_CLIENT_TRY(Send(&request, sizeof request, budget));
  HEARTH_CLIENT_TRY(ReceiveAnswer(budget));
  absl::StatusOr<std::shared_ptr<std::byte>> data = MapAnswer(bytes);
  if (!data.ok()) {
    if (answer_.code == 0) stray_buffers_.push_back(answer_.handle);
    return data.status();
  }
  return SameHostBuffer{.handle = answer_.handle, .data = *std::move(data), .bytes = bytes};
}

std::vector<uint64_t> SameHostSocket::TakeStrayBuffers() {
  const std::unique_lock lock(asking_, std::try_to_lock);
  if (!lock) return {};
  ReceiveOwedAnswer(CallBudget({.timeout = absl::ZeroDuration()})).IgnoreError();
  return std::exchange(stray_buffers_, {});
}

void SameHostSocket::WakeDaemon() {
  const same_host::Request request{.kind = same_host::Request::kWake};
  if (!Send(&request, sizeof request, CallBudget({.timeout = kLongestWakeSend})).ok()) HangUp();
}

void SameHostSocket::HangUp() {
  ended_ = true;
  shutdown(socket_.get(), SHUT_RDWR);
}

bool SameHostSocket::LookForEnd() {
  pollfd watched{.fd = socket_.get(), .events = POLLRDHUP};
  if (poll(&watched, 1, 0) > 0) ended_ = true;
  return ended();
}

absl::Status SameHostSocket::OutOfReach(std::string_view cause) const {
  return Fail(
      absl::StatusCode::kUnavailable, Reason::kUnavailable,
      absl::StrCat("no answer from a Hearth daemon at unix:", path_, ": ", std::string(cause)));
}

// Linux takes a few bytes whole or not at all, so the Requests of several threads do not mingle.
absl::Status SameHostSocket::Send(const void* data, size_t bytes, const CallBudget& budget) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t sent =
        send(socket_.get(), static_cast<const char*>(data) + done, bytes - done, MSG_NOSIGNAL);
    if (sent >= 0) {
      done += sent;
    } else if (errno == EAGAIN) {
      HEARTH_CLIENT_TRY(AwaitEvent(POLLOUT, budget));
    } else {
      ended_ = true;
      return OutOfReach(std::strerror(errno));
    }
  }
  return absl::OkStatus();
}

absl::Status SameHostSocket::AwaitEvent(int16_t event, const CallBudget& budget) const {
  const absl::Duration wait = std::min(budget.remaining(), kLongestSocketWait);
  if (wait <= absl::ZeroDuration()) return OutOfReach("it did not reply in time");
  pollfd watched{.fd = socket_.get(), .events = event};
  const timespec timeout = absl::ToTimespec(wait);
  ppoll(&watched, 1, &timeout, nullptr);
  return absl::OkStatus();
}

absl::Status SameHostSocket::ReceiveAnswer(const CallBudget& budget) {
  answer_is_owed_ = true;
  while (answer_bytes_ < sizeof answer_) {
    same_host::Envelope envelope(reinterpret_cast<char*>(&answer_) + answer_bytes_,
                                 sizeof answer_ - answer_bytes_);
    const ssize_t received = envelope.Receive(socket_.get(), file_);
    if (received < 0 && errno == EAGAIN) {
      HEARTH_CLIENT_TRY(AwaitEvent(POLLIN, budget));
      continue;
    }
    if (received <= 0) {
      ended_ = true;
      return OutOfReach("it hung up");
    }
    answer_bytes_ += received;
    if (answer_.magic != same_host::kMagic) {
      ended_ = true;
      return Fail(absl::StatusCode::kUnimplemented, Reason::kUnsupported,
                  absl::StrCat("the server at unix:", path_, " offers no request ring"));
    }
  }
  answer_is_owed_ = false;
  answer_bytes_ = 0;
  return absl::OkStatus();
}

absl::Status SameHostSocket::ReceiveOwedAnswer(const CallBudget& budget) {
  if (!answer_is_owed_) return absl::OkStatus();
  HEARTH_CLIENT_TRY(ReceiveAnswer(budget));
  file_ = {};
  if (answer_.code == 0) stray_buffers_.push_back(answer_.handle);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<std::byte>> SameHostSocket::MapAnswer(size_t bytes) {
  const same_host::Descriptor file = std::move(file_);
  if (answer_.code != 0) {
    answer_.message.back() = '\0';
    return Fail(static_cast<absl::StatusCode>(answer_.code), static_cast<Reason>(answer_.reason),
                answer_.message.data());
  }
  const auto unusable = [&](const char* cause) {
    return Fail(absl::StatusCode::kResourceExhausted, Reason::kOutOfMemory,
                absl::StrCat("this process cannot map ", bytes, " shared bytes: ", cause));
  };
  if (!file) return unusable("it has too many open files");
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0 || std::cmp_less(facts.st_size, bytes)) {
    return unusable("the daemon gave fewer");
  }
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) return unusable(std::strerror(errno));
  return std::shared_ptr<std::byte>(static_cast<std::byte*>(address),
                                    [bytes](std::byte* data) { munmap(data, bytes); });
}

}  // namespace hearth::internal
