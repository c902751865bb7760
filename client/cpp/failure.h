// Makes the statuses that <hearth/status.h> reads.
#pragma once

#include <hearth/status.h>

#include <string_view>

#include "absl/status/status.h"
#include "client/status_macros.h"

namespace hearth {
namespace v1 {
class Results;
}  // namespace v1

namespace internal {

absl::Status Fail(absl::StatusCode code, Reason reason, std::string_view message);

inline absl::Status FailArgument(std::string_view message) {
  return Fail(absl::StatusCode::kInvalidArgument, Reason::kInvalidArgument, message);
}
inline absl::Status FailType(std::string_view message) {
  return Fail(absl::StatusCode::kInvalidArgument, Reason::kWrongType, message);
}

// The reply's failure, or OK.
absl::Status StatusOf(const v1::Results& reply);

// Says of a request that failed for this cause that it may have taken effect all the same.
absl::Status InDoubt(const absl::Status& cause);

// The failure of a program that the library ran on the side, whose instruction index would mislead.
absl::Status WhileDoing(std::string_view activity, const absl::Status& status);

}  // namespace internal
}  // namespace hearth
