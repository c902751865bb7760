// Passes a failed status up to the caller. For the client's own source files only.
#pragma once

#include "absl/status/status.h"

#define HEARTH_CLIENT_TRY(expression)                                    \
  do {                                                                   \
    if (absl::Status failed = (expression); !failed.ok()) return failed; \
  } while (false)

// Declares `name` as the value of a StatusOr, or returns its status.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define HEARTH_CLIENT_LET(name, expression)       \
  auto name##_or = (expression);                  \
  if (!name##_or.ok()) return name##_or.status(); \
  auto& name = *name##_or
// NOLINTEND(bugprone-macro-parentheses)
