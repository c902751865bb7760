// Runs `hearth` against a daemon in the test's own process, with a line of words.
#pragma once

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {

class CommandTest : public ConnectedTest {
 protected:
  explicit CommandTest(const testing::DaemonOptions& options = {}) : ConnectedTest(options) {}

  static std::vector<std::string> Words(const std::string& line) {
    return absl::StrSplit(line, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  }

  Outcome Hearth(const std::string& line, const std::string& input = "") const {
    return Process(program, Words(line), environment, input).Wait();
  }

  // The output of a command that must succeed.
  std::string Output(const std::string& line) const {
    const Outcome outcome = Hearth(line);
    EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.err;
    return outcome.out;
  }

  // The message of a command that must be refused.
  std::string Refusal(const std::string& line, const std::string& input = "") const {
    const Outcome outcome = Hearth(line, input);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_EQ(outcome.out, "") << line;
    return outcome.err;
  }

  void RunTogether(int count, const std::function<std::string(int)>& line) const {
    std::list<Process> processes;
    for (int i = 0; i < count; ++i) processes.emplace_back(program, Words(line(i)), environment);
    for (Process& process : processes) {
      const Outcome outcome = process.Wait();
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
  }

  const std::filesystem::path program = testing::BinaryPath("hearth");
  const std::vector<std::string> environment = {"HEARTH_SERVER=" + daemon.address()};
};

}  // namespace hearth::client_test
