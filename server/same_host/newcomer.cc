#include "server/same_host/newcomer.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Of `PRI * HTTP/2.0`, which a client sends before it reads anything. gRPC checks the rest.
constexpr char kFirstOfHttp2 = 'P';
// As gRPC's limit on a call's headers.
constexpr size_t kMostHelloTextBytes = 8192;

}  // namespace

absl::StatusOr<Newcomer::Kind> Newcomer::Read() {
  std::array<char, kMostHelloTextBytes> buffer;
  if (received_.empty()) {
    const ssize_t peeked = recv(socket_.get(), buffer.data(), 1, MSG_PEEK);
    if (peeked < 0 && errno == EAGAIN) return Kind::kUnknown;
    if (peeked == 1 && buffer[0] == kFirstOfHttp2) return Kind::kGrpc;
  }
  for (;;) {
    HEARTH_ASSIGN_OR_RETURN(const size_t expected, Expected());
    if (received_.size() == expected) return Kind::kRing;
    const ssize_t count = recv(socket_.get(), buffer.data(), expected - received_.size(), 0);
    if (count < 0 && errno == EAGAIN) return Kind::kUnknown;
    if (count <= 0) return Error(v1::REASON_INVALID_ARGUMENT, "the hello is cut short");
    received_.append(buffer.data(), count);
  }
}

same_host::Hello Newcomer::hello() const {
  same_host::Hello hello;
  received_.copy(reinterpret_cast<char*>(&hello), sizeof hello);
  return hello;
}

absl::StatusOr<size_t> Newcomer::Expected() const {
  const same_host::Hello so_far = hello();
  if (so_far.magic != same_host::kMagic) {
    return Error(v1::REASON_UNSUPPORTED,
                 "this socket speaks gRPC without TLS, and Hearth's same-host protocol");
  }
  if (received_.size() < sizeof so_far) return sizeof so_far;
  if (so_far.version != same_host::kVersion) {
    return Error(v1::REASON_UNSUPPORTED, "this daemon speaks version ", same_host::kVersion,
                 " of the same-host protocol, not ", so_far.version);
  }
  const size_t text_bytes = size_t{so_far.namespace_bytes} + so_far.token_bytes;
  if (text_bytes > kMostHelloTextBytes) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a namespace and a token have at most ",
                 kMostHelloTextBytes, " bytes together");
  }
  return sizeof so_far + text_bytes;
}

std::string Newcomer::space() const {
  const size_t bytes = hello().namespace_bytes;
  return bytes == 0 ? "default" : received_.substr(sizeof(same_host::Hello), bytes);
}

std::string Newcomer::token() const {
  return received_.substr(sizeof(same_host::Hello) + hello().namespace_bytes);
}

}  // namespace hearth::server
