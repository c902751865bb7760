// Runs an example against a daemon in the test's own process.
#pragma once

#include <string>
#include <vector>

#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {

class ExampleTest : public ConnectedTest {
 protected:
  using ConnectedTest::ConnectedTest;

  Outcome RunExample(const std::string& name, const std::vector<std::string>& arguments,
                     const std::string& input = "") const {
    return Process(testing::BinaryPath(name), arguments, {"HEARTH_SERVER=" + daemon.address()},
                   input)
        .Wait();
  }
};

}  // namespace hearth::client_test
