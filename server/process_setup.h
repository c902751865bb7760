// What a daemon changes in the process that it inherits.
#pragma once

#include <csignal>

namespace hearth::server {

// Call it before any thread starts. Returns the signals that it has blocked for sigwait: SIGHUP,
// SIGINT and SIGTERM.
sigset_t SetUpProcess();

}  // namespace hearth::server
