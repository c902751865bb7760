// Ends the process, with status 1, on a failure or a wrong answer: no figure is worth having then.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace hearth::bench {

template <typename... Pieces>
[[noreturn]] void Fail(const Pieces&... pieces) {
  std::fprintf(stderr, "hearth_bench: %s\n", absl::StrCat(pieces...).c_str());
  std::_Exit(1);
}

template <typename... Pieces>
void Check(bool right, const Pieces&... pieces) {
  if (!right) Fail("WRONG ANSWER: ", pieces...);
}

inline void Must(const absl::Status& status) {
  if (!status.ok()) Fail(status.message());
}

template <typename T>
T Must(absl::StatusOr<T> value) {
  Must(value.status());
  return *std::move(value);
}

}  // namespace hearth::bench
