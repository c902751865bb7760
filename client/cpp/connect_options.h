// Fills a client's options in from the environment, and checks them.
#pragma once

#include <hearth/options.h>

#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::internal {

// What a message may carry, either way. The daemon allows 1 MiB more, for the framing.
inline constexpr size_t kMaxMessageBytes = size_t{256} << 20;

// In what it gives, `tls` is set only if the connection is to use it.
absl::StatusOr<ClientOptions> ResolveOptions(ClientOptions options);

// The path of a `unix:` address.
std::optional<std::string> SocketPath(const std::string& address);

}  // namespace hearth::internal
