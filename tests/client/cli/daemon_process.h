// The real hearthd on a Unix socket, for the commands that meet its flags or its restarts.
#pragma once

#include <csignal>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "tests/client/assertions.h"
#include "tests/client/cli/process.h"
#include "tests/harness/test_daemon.h"

namespace hearth::client_test {

class DaemonProcess {
 public:
  explicit DaemonProcess(std::vector<std::string> flags = {}) : flags_(std::move(flags)) {
    flags_.insert(flags_.end(), {"--listen", address(), "--metrics", "off", "--backend",
                                 testing::Backend(), "--memory", "512MiB"});
    Start();
  }

  std::string address() const { return "unix:" + (folder_.path() / "socket").string(); }

  void Start() {
    process_.emplace(testing::BinaryPath("hearthd"), flags_);
    if (!Eventually([&] { return absl::EndsWith(process_->OutputSoFar(), "ready\n"); })) {
      throw std::runtime_error("hearthd did not become ready");
    }
  }

  Outcome Stop(int signal) {
    process_->Signal(signal);
    return process_->Wait();
  }

  // The `hearth` command, with this daemon named.
  Process Command(std::vector<std::string> words, std::vector<std::string> environment = {},
                  const std::string& input = "") const {
    environment.push_back("HEARTH_SERVER=" + address());
    return {testing::BinaryPath("hearth"), std::move(words), std::move(environment), input};
  }

 private:
  TemporaryFolder folder_;
  std::vector<std::string> flags_;
  std::optional<Process> process_;
};

}  // namespace hearth::client_test
