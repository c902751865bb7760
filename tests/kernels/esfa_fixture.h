// What the tests of versioned arrays share.
#pragma once

#include <stdexcept>
#include <utility>

#include "absl/status/statusor.h"
#include "tests/harness/test_daemon.h"

namespace hearth {

template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline testing::DaemonOptions Options(bool tiny) {
  testing::DaemonOptions options;
  options.tiny = tiny;
  return options;
}

}  // namespace hearth
