// Early returns for absl::Status and absl::StatusOr, which Abseil does not supply.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define HEARTH_RETURN_IF_ERROR(...)                \
  do {                                             \
    absl::Status hearth_status = (__VA_ARGS__);    \
    if (!hearth_status.ok()) return hearth_status; \
  } while (false)

#define HEARTH_JOIN_TOKENS(a, b) a##b
#define HEARTH_JOIN(a, b) HEARTH_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define HEARTH_ASSIGN_OR_RETURN(target, ...)                  \
  auto HEARTH_JOIN(hearth_result_, __LINE__) = (__VA_ARGS__); \
  if (!HEARTH_JOIN(hearth_result_, __LINE__).ok()) {          \
    return HEARTH_JOIN(hearth_result_, __LINE__).status();    \
  }                                                           \
  target = *std::move(HEARTH_JOIN(hearth_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
