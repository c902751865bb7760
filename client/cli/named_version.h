// The version of an array that a name stands for.
#pragma once

#include <hearth/array.h>

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

// The result always has a version: a name for the array itself stands for its empty one.
absl::StatusOr<OpenedArray> OpenVersion(const Invocation& invocation, const Client& client,
                                        const std::string& name);

}  // namespace hearth::cli
