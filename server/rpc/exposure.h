// Whether a daemon may listen where it was told to.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace hearth::server {

struct Protection {
  bool tls = false;
  bool tokens = false;
  // The operator has said that the network is trusted.
  bool insecure = false;
};

// Refuses an address that other hosts can reach, unless it has both TLS and tokens or is known to
// be insecure. It resolves names, and binds nothing.
absl::Status CheckExposure(const std::vector<std::string>& addresses, const Protection& protection);

}  // namespace hearth::server
