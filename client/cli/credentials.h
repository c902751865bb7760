// How the command proves itself to a named daemon, and checks that daemon.
#pragma once

#include <hearth/options.h>

#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::cli {

// A token is never an argument, which `ps` would show.
struct CredentialFlags {
  std::optional<std::string> token_file;
  bool tls = false;
  std::optional<std::string> ca_file;
  std::optional<std::string> certificate_file;
  std::optional<std::string> key_file;
};

// Options with only the token and TLS set. What the flags leave out comes from the environment.
absl::StatusOr<ClientOptions> ReadCredentials(const CredentialFlags& flags);

// For a private daemon, which needs none. The process must have only one thread.
void ForgetCredentialsInEnvironment();

}  // namespace hearth::cli
