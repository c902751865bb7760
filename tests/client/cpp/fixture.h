// A daemon in the test's own process, and a client of it.
#pragma once

#include <hearth/hearth.h>

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::client_test {

class ConnectedTest : public ::testing::Test {
 protected:
  explicit ConnectedTest(const testing::DaemonOptions& options = {}) : daemon(options) {}

  Client Connect(ClientOptions options = {}) const {
    if (options.address.empty()) options.address = daemon.address();
    return Must(Client::Connect(options));
  }

  testing::TestDaemon daemon;
  const Client client = Connect();
};

}  // namespace hearth::client_test
