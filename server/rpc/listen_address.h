// An address to listen on: `host:port`, or `unix:PATH`.
#pragma once

#include <netdb.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::server {

class ListenAddress {
 public:
  static absl::StatusOr<ListenAddress> Parse(const std::string& text);

  bool is_unix() const { return !path_.empty(); }
  const std::string& path() const { return path_; }
  int port() const { return port_; }
  std::string WithPort(int port) const;

  // Whether only this host can reach it. A name is resolved, and all its addresses must be so.
  absl::StatusOr<bool> IsLocal() const;
  // Says why the address cannot be bound, if so. gRPC gives no reason, takes over the socket file
  // of a running server, and is content with one of the addresses of a name.
  absl::Status CheckFree() const;

 private:
  using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

  absl::StatusOr<Addresses> Resolve() const;
  absl::Status CheckSocketFile() const;
  absl::Status CheckPort() const;
  absl::Status Unusable(const std::string& cause) const;

  std::string path_;
  std::string host_;
  int port_ = 0;
};

}  // namespace hearth::server
