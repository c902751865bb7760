// Statuses in the client's tests.
#pragma once

#include <gmock/gmock.h>
#include <hearth/status.h>

#include <chrono>
#include <functional>
#include <stdexcept>
#include <thread>

#include "absl/status/statusor.h"

namespace hearth::client_test {

// GoogleTest reports the exception as the test's failure.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

template <typename Outcome>
std::string ReasonFor(const Outcome& outcome) {
  return outcome.ok() ? "OK" : ReasonName(ReasonOf(outcome.status()));
}
inline std::string ReasonFor(const absl::Status& status) {
  return status.ok() ? "OK" : ReasonName(ReasonOf(status));
}

// Whether the condition comes true. The bound only keeps a failing test from hanging.
inline bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace hearth::client_test
