// Quotas as --quota gives them.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/engine/options.h"

namespace hearth::server {

// Each text is `[NAMESPACE:]KIND=AMOUNT[,KIND=AMOUNT...]`. Those without a namespace set the quota
// of each, and a named one inherits what it does not set, whatever the order. The amount `none`
// lifts a quota.
absl::Status ParseQuotas(const std::vector<std::string>& texts, EngineOptions& options);

}  // namespace hearth::server
