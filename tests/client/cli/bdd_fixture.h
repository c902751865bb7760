// Runs `hearth bdd` against a daemon in the test's own process.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {

inline constexpr const char* kXor = ".i 2\n.o 1\n01 1\n10 1\n";

// The OR of x[i] AND x[pairs + i], which has 2^(pairs + 1) - 2 nodes in this order.
inline std::string HopelessPla(int pairs = 40) {
  std::string text = absl::StrCat(".i ", 2 * pairs, "\n.o 1\n");
  for (int i = 0; i < pairs; ++i) {
    std::string cube(2 * pairs, '-');
    cube[i] = cube[pairs + i] = '1';
    text += cube + " 1\n";
  }
  return text;
}

inline std::string Example(const char* name) { return testing::SourcePath() / "examples" / name; }

class BddCommandTest : public ConnectedTest {
 protected:
  using Words = std::vector<std::string>;

  // So much that a hopeless build is stopped long before it runs out.
  static testing::DaemonOptions Roomy() {
    testing::DaemonOptions options;
    options.memory_bytes = uint64_t{testing::Backend() == "cuda" ? 16U : 4U} << 30;
    return options;
  }
  BddCommandTest() : ConnectedTest(Roomy()) {}

  Process Start(Words words, const std::string& input = "",
                const std::string& terminal = "") const {
    words.insert(words.begin(), "bdd");
    return {testing::BinaryPath("hearth"), std::move(words), environment, input, terminal};
  }

  Outcome Bdd(Words words, const std::string& input = "") const {
    return Start(std::move(words), input).Wait();
  }

  // The message of a command that must be refused.
  std::string Refusal(Words words, const std::string& input = "") const {
    const Outcome outcome = Bdd(std::move(words), input);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  const std::string server = "HEARTH_SERVER=" + daemon.address();
  Words environment = {server};
  const TemporaryFolder folder;
};

}  // namespace hearth::client_test
