// hearthd's command line.
#pragma once

#include <optional>

#include "server/daemon.h"

namespace hearth::server {

inline constexpr int kUsageStatus = 2;

// Returns an exit status if the process is to end here, having printed why.
std::optional<int> ParseFlags(int argc, char** argv, DaemonOptions& options);

}  // namespace hearth::server
