// A connection that has yet to say what it is.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "proto/same_host/handshake.h"
#include "proto/same_host/system.h"
#include "server/device/waiter.h"

namespace hearth::server {

class Newcomer {
 public:
  enum class Kind : uint8_t { kUnknown, kGrpc, kRing };

  explicit Newcomer(same_host::Descriptor socket) : socket_(std::move(socket)) {}

  same_host::Descriptor& socket() { return socket_; }
  Clock::time_point arrived() const { return arrived_; }

  // Reads what has come, without waiting. It takes nothing from a connection that is gRPC's.
  absl::StatusOr<Kind> Read();

  // Of one that wants a ring.
  uint64_t lease() const { return hello().lease; }
  std::string space() const;
  std::string token() const;

 private:
  same_host::Hello hello() const;
  // The length of its whole greeting, as far as can be told.
  absl::StatusOr<size_t> Expected() const;

  same_host::Descriptor socket_;
  Clock::time_point arrived_ = Clock::now();
  std::string received_;
};

}  // namespace hearth::server
