// One run of the command: its global flags, its time limit, and its way to a daemon.
#pragma once

#include <hearth/client.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/credentials.h"
#include "client/cli/private_daemon.h"

namespace hearth::cli {

struct GlobalFlags {
  std::string server;  // Empty if neither the flag nor the environment names one.
  std::string namespace_name;
  absl::Duration timeout = absl::InfiniteDuration();
  bool json = false;
  CredentialFlags credentials;
};

class Invocation {
 public:
  explicit Invocation(GlobalFlags flags) : flags_(std::move(flags)) {}

  const GlobalFlags& flags() const { return flags_; }

  // Connects to the named daemon, or else to the default address.
  absl::StatusOr<Client> Connect();
  // The same for a command that runs no programs, and so takes no lease.
  absl::StatusOr<Client> Visit(const std::string& namespace_name);
  absl::StatusOr<Client> Visit() { return Visit(flags_.namespace_name); }
  // Connects to the named daemon, or else starts one that ends with this object.
  absl::StatusOr<Client> ConnectOrStart(const DaemonFlags& daemon);

  // For work that turns out to need names: ConnectOrStart then falls back on the default address.
  void UseNoPrivateDaemon() { may_start_daemon_ = false; }
  bool names_a_daemon() const { return !flags_.server.empty(); }

  // For the next call: what is left of the timeout, and Ctrl-C.
  CallOptions call() const;
  // OK until the time is up, or Ctrl-C comes.
  absl::Status Check() const;

  // What the private daemon, if any, has written to standard error.
  std::string DaemonErrors() const { return daemon_ ? daemon_->Errors() : ""; }

 private:
  absl::StatusOr<Client> ConnectToNamed(const std::string& namespace_name, absl::Duration lease);
  absl::StatusOr<Client> ConnectTo(ClientOptions options);

  GlobalFlags flags_;
  bool may_start_daemon_ = true;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  // Read once, since the token's file may be a pipe.
  std::optional<ClientOptions> credentials_;
  std::unique_ptr<PrivateDaemon> daemon_;
  // The last copy, and declared last: the lease closes in one step, before the daemon stops.
  std::optional<Client> client_;
};

// Marks work that cannot look at the clock, such as reading a file, and leaves nothing to undo.
// While one exists, the timeout and Ctrl-C end the process at once. They do not nest.
class LocalWork {
 public:
  explicit LocalWork(const Invocation& invocation);
  LocalWork(const LocalWork&) = delete;
  LocalWork& operator=(const LocalWork&) = delete;
  ~LocalWork();
};

// From the first connection on, SIGINT and SIGTERM only cancel the work, so that it stops in the
// daemon too. This ends the process by such a signal, if one came, as a shell expects.
void EndIfInterrupted();

}  // namespace hearth::cli
