// What the tests of versioned arrays share.
#pragma once

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::esfa_test {

using client_test::Must;

inline testing::DaemonOptions Options(bool tiny) {
  testing::DaemonOptions options;
  options.tiny = tiny;
  return options;
}

}  // namespace hearth::esfa_test
