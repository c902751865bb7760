// The whole daemon: a device, the engine on it, and the two endpoints.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/device/device.h"
#include "server/engine/options.h"

namespace hearth::server {

class Engine;
class RpcServer;

struct DaemonOptions {
  std::string listen = "127.0.0.1:7411";
  // Absent: not served.
  std::optional<std::string> metrics = "127.0.0.1:7412";
  DeviceOptions device;
  EngineOptions engine;
};

class Daemon {
 public:
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(const DaemonOptions& options);
  // Gives running programs a few seconds to finish, and cancels the rest.
  ~Daemon();

  const BackendTraits& backend() const { return device_->traits(); }
  uint64_t memory_bytes() const { return device_->memory().limit(); }
  const std::string& address() const;
  const std::optional<std::string>& metrics_address() const { return metrics_address_; }
  std::string MetricsText() const;

 private:
  Daemon();

  std::unique_ptr<Device> device_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<RpcServer> rpc_;
  std::optional<std::string> metrics_address_;
};

}  // namespace hearth::server
