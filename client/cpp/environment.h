// The variables of the environment that give a client its credentials.
#pragma once

#include <array>
#include <cstdlib>
#include <string>

namespace hearth::internal {

inline constexpr char kTokenVariable[] = "HEARTH_TOKEN";
inline constexpr char kCaVariable[] = "HEARTH_TLS_CA";
inline constexpr char kCertificateVariable[] = "HEARTH_TLS_CERT";
inline constexpr char kKeyVariable[] = "HEARTH_TLS_KEY";
inline constexpr std::array<const char*, 4> kCredentialVariables{
    kTokenVariable, kCaVariable, kCertificateVariable, kKeyVariable};

// Empty if it is not set.
inline std::string FromEnvironment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

}  // namespace hearth::internal
