// The gRPC server: Hearth's service, with standard health and reflection.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::server {

class Engine;

class RpcServer {
 public:
  // `address` is `host:port` or `unix:PATH`.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(Engine& engine,
                                                          const std::string& address);
  // Ends the calls that are left, and waits for their threads.
  ~RpcServer();

  // As bound, with the port that 0 stood for.
  const std::string& address() const { return address_; }
  void ReportNotServing();

 private:
  struct State;
  RpcServer();

  std::unique_ptr<State> state_;
  std::string address_;
};

}  // namespace hearth::server
