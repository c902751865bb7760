// The daemon's side of TLS: its certificate and key, and whom it trusts to sign clients'.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"

namespace grpc {
class ServerCredentials;
}

namespace hearth::server {

// All are PEM.
struct TlsFiles {
  // The daemon's own, and then any that lead to its authority.
  std::filesystem::path certificate;
  std::filesystem::path key;
  // If given, a client must show a certificate that one of these has signed.
  std::optional<std::filesystem::path> client_authorities;
};

// It must outlive the server that uses its credentials.
class Tls {
 public:
  static absl::StatusOr<std::unique_ptr<Tls>> Load(const TlsFiles& files);
  ~Tls();

  // Reads the files again, for the connections to come. After an error the old ones stay.
  absl::Status Reload();
  // For one listening address.
  std::shared_ptr<grpc::ServerCredentials> NewCredentials();

 private:
  struct State;
  class Port;
  explicit Tls(const TlsFiles& files);

  std::unique_ptr<State> state_;
};

}  // namespace hearth::server
