// Reads and checks certificates and keys. gRPC would say only that it cannot listen.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/access/tls.h"

namespace hearth::server {

struct TlsTexts {
  std::string certificates;
  std::string key;
  // Empty unless TLS is mutual.
  std::string client_authorities;
};

// An error names the file and the cause.
absl::StatusOr<TlsTexts> ReadTlsFiles(const TlsFiles& files);

}  // namespace hearth::server
