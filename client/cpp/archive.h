// The calls that copy a namespace to and from a file.
#pragma once

#include <hearth/client.h>

#include <cstdint>

#include "absl/status/statusor.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/endpoint.h"

namespace hearth::internal {

absl::Status SaveNamespace(const Endpoint& endpoint, const Client::Sink& sink,
                           const CallBudget& budget);

absl::StatusOr<uint64_t> LoadNamespace(const Endpoint& endpoint, const Client::Source& source,
                                       bool overwrite, const CallBudget& budget);

}  // namespace hearth::internal
