// The real hearthd, for tests of its flags, signals and log.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/client/cli/process.h"
#include "tests/server/peer.h"

namespace hearth::server_test {

struct Flags {
  std::string listen = "127.0.0.1:0";
  std::string metrics = "off";
  std::string backend = testing::Backend();
  std::string memory = "64MiB";
  bool hide_gpus = false;
  std::vector<std::string> more;
};

class Hearthd {
 public:
  explicit Hearthd(const Flags& flags = {})
      : process_("/bin/sh", Arguments(flags),
                 std::vector<std::string>(flags.hide_gpus ? 1 : 0, "CUDA_VISIBLE_DEVICES=")) {}

  // Waits until it is ready, and returns the rest of the line that starts so.
  std::string Printed(const std::string& start) const {
    std::string text;
    const auto ready = [&] { return (text = process_.OutputSoFar()).ends_with("ready\n"); };
    Eventually([&] { return ready() || log().find("\"fatal\"") != std::string::npos; });
    if (!ready()) {
      throw std::runtime_error("hearthd did not become ready: " + log());
    }
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(start)) return line.substr(start.size());
    }
    return "";
  }
  std::string address() const { return Printed("listening on "); }

  std::string log() const { return client_test::ReadFile(log_); }
  // The entries of one event so far. It throws if any whole line is not a JSON object.
  std::vector<nlohmann::json> Logged(const std::string& event) const {
    std::vector<nlohmann::json> entries;
    std::istringstream lines(log());
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
      const nlohmann::json entry = nlohmann::json::parse(line);
      if (entry.at("event") == event) entries.push_back(entry);
    }
    return entries;
  }
  // Waits for the entry of an event that comes after `earlier` others.
  nlohmann::json AwaitLogged(const std::string& event, size_t earlier = 0) const {
    if (Eventually([&] { return Logged(event).size() > earlier; })) return Logged(event)[earlier];
    throw std::runtime_error("hearthd did not log " + event + ": " + log());
  }

  void Signal(int signal) const { process_.Signal(signal); }
  client_test::Outcome Wait() {
    client_test::Outcome outcome = process_.Wait();
    outcome.err = log();
    return outcome;
  }
  client_test::Outcome Stop(int signal) {
    Signal(signal);
    return Wait();
  }

 private:
  // The shell sends the log where it can be read before the daemon ends.
  std::vector<std::string> Arguments(const Flags& flags) const {
    std::vector<std::string> words{"-c", R"(exec "$@" 2> "$0")", log_,
                                   testing::BinaryPath("hearthd")};
    words.insert(words.end(), {"--listen", flags.listen, "--metrics", flags.metrics, "--backend",
                               flags.backend, "--memory=" + flags.memory, "--threads=2"});
    words.insert(words.end(), flags.more.begin(), flags.more.end());
    return words;
  }

  client_test::TemporaryFolder folder_;
  std::filesystem::path log_ = folder_.path() / "log";
  client_test::Process process_;
};

inline void ExpectRefusal(const Flags& flags, int status, const std::string& cause) {
  const client_test::Outcome outcome = Hearthd(flags).Wait();
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

}  // namespace hearth::server_test
