// How to connect, and how to bound or stop a call.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"

namespace hearth {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7411";

// The paths of PEM files.
struct TlsOptions {
  // Who may vouch for the daemon. Empty: the system's authorities.
  std::string ca_file = {};
  // For a daemon that asks for the client's certificate.
  std::string certificate_file = {};
  std::string key_file = {};
};

struct ClientOptions {
  // `HOST:PORT` or `unix:PATH`. Empty: $HEARTH_SERVER, or else kDefaultAddress.
  std::string address = {};
  // Empty: the daemon's `default`.
  std::string namespace_name = {};
  // How long unnamed structures outlive a client that dies: 100 ms to a day. Zero: the client has
  // no lease and runs no programs, and so needs no rights in its namespace to ask for Activity.
  absl::Duration lease = absl::Seconds(30);
  // Bounds Connect, Info, Activity, CancelJob, Progress and each page of List. A refused connection
  // fails Connect at once.
  absl::Duration connect_timeout = absl::Seconds(5);
  // Operands or results that come to more than this travel in pages of this size: 8 B to 128 MiB.
  // Larger pages save round trips, and cost memory at both ends.
  size_t page_bytes = size_t{64} << 20;

  // For a daemon that has tokens. Empty: $HEARTH_TOKEN, if that is set.
  std::string token = {};
  // For a TCP address. Absent: TLS if any of $HEARTH_TLS_CA, $HEARTH_TLS_CERT and $HEARTH_TLS_KEY
  // is set, and plain text otherwise.
  std::optional<TlsOptions> tls = {};
  // On a Unix socket, whether programs and columns travel by shared memory.
  bool shared_memory = true;
  // How long a call goes on trying to reach a daemon that it has lost, or that is restarting, if
  // its own timeout allows.
  absl::Duration retry_time = absl::Seconds(5);
};

// Stops the calls that were given it, now and later. It must outlive them.
class Cancellation {
 public:
  // Any thread may call this, and so may a signal handler.
  void Cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

 private:
  std::atomic<bool> cancelled_ = false;
};

// A stopped call fails with Reason::kDeadlineExceeded or kCancelled at the instruction that it had
// reached, which changed nothing. One that was too near its end to be stopped succeeds.
struct CallOptions {
  absl::Duration timeout = absl::InfiniteDuration();
  const Cancellation* cancellation = nullptr;
};

}  // namespace hearth
