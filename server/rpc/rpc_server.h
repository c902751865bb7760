// The gRPC server: Hearth's service, with standard health and reflection.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/rpc/listen_address.h"

namespace hearth::server {

class Engine;
class Gate;
struct HealthProbes;
class Tls;

class RpcServer {
 public:
  // It binds `addresses`, of which there may be none. `tls` may be null.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(
      Engine& engine, const Gate& gate, const HealthProbes& probes,
      const std::vector<ListenAddress>& addresses, Tls* tls);
  // Ends the calls that are left, and waits for their threads.
  ~RpcServer();

  // As bound, with the ports that 0 stood for.
  const std::vector<std::string>& addresses() const { return addresses_; }

  // Takes over a connected socket from which nothing has been read, and serves it without TLS.
  // Any thread may call it.
  void Adopt(int socket);

 private:
  struct State;
  RpcServer();

  std::unique_ptr<State> state_;
  std::vector<std::string> addresses_;
};

}  // namespace hearth::server
