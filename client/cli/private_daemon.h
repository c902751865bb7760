// A hearthd that serves only this process, on a Unix socket in a temporary folder.
//
// A keeper process stands between the two, and holds one end of a pipe. When the other end closes,
// which it does however this process ends, the keeper stops the daemon and removes the folder.
#pragma once

#include <hearth/options.h>
#include <sys/types.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::cli {

struct DaemonFlags {
  std::string backend = "auto";
  std::string memory;  // Empty: the daemon's default.
};

class PrivateDaemon {
 public:
  // Returns once the daemon is ready. It forks, so the process must have only one thread.
  static absl::StatusOr<std::unique_ptr<PrivateDaemon>> Start(const DaemonFlags& flags,
                                                              const CallOptions& call);
  PrivateDaemon(const PrivateDaemon&) = delete;
  PrivateDaemon& operator=(const PrivateDaemon&) = delete;
  ~PrivateDaemon();

  const std::string& address() const { return address_; }
  // The end of what the daemon has written to standard error.
  std::string Errors() const;

 private:
  PrivateDaemon() = default;

  absl::Status Launch(const std::string& program, const DaemonFlags& flags);
  absl::Status AwaitReady(const CallOptions& call);
  // Returns the daemon's exit status.
  int Stop();

  std::string address_;
  pid_t keeper_ = -1;
  int lifeline_ = -1;
  int output_ = -1;
  int errors_ = -1;
};

}  // namespace hearth::cli
