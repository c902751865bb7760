// The whole daemon: a device, the engine on it, the gate before that, and the endpoints.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/tls.h"
#include "server/device/device.h"
#include "server/durable/options.h"
#include "server/engine/options.h"

namespace hearth::server {

class Durability;
class Engine;
class Gate;
class RpcServer;
class SameHostServer;

struct DaemonOptions {
  // Each is `host:port` or `unix:PATH`.
  std::vector<std::string> listen = {"127.0.0.1:7411"};
  // Absent: not served.
  std::optional<std::string> metrics = "127.0.0.1:7412";
  mode_t socket_mode = 0600;
  // The most threads that sweep one socket's rings. 0: a quarter of the cores, and one at least.
  uint32_t pollers = 0;
  // For the TCP addresses.
  std::optional<TlsFiles> tls;
  // Absent: everyone may write everywhere.
  std::optional<std::filesystem::path> tokens;
  // Allows an address beyond loopback without both TLS and tokens.
  bool insecure = false;
  // How long running programs have to finish when the daemon stops.
  std::chrono::microseconds drain = std::chrono::seconds(5);
  // Absent: the daemon is a cache.
  std::optional<DurabilityOptions> durability;
  DeviceOptions device;
  EngineOptions engine;
};

class Daemon {
 public:
  // Listen, and then Recover.
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(const DaemonOptions& options);
  // A daemon that answers health checks, and refuses every other call as UNAVAILABLE.
  static absl::StatusOr<std::unique_ptr<Daemon>> Listen(const DaemonOptions& options);
  // Stops, if that is still to do.
  ~Daemon();

  // Restores what the data directory holds, if there is one, and begins to serve.
  absl::Status Recover();
  // Reads the tokens and certificates again, and logs the outcome. A bad file changes nothing.
  // One thread at a time may call it.
  void Reload();
  // Drains, cancels the programs that are left, and closes every endpoint but the metrics'. It
  // waits for a program that cannot be cancelled, but not for Recover. Any thread may call it.
  void Stop();

  const BackendTraits& backend() const { return device_->traits(); }
  uint64_t memory_bytes() const { return device_->memory().limit(); }
  // In the order given, with the ports that 0 stood for.
  const std::vector<std::string>& addresses() const { return addresses_; }
  const std::optional<std::string>& metrics_address() const { return metrics_address_; }
  std::string MetricsText() const;

 private:
  explicit Daemon(DaemonOptions options);
  absl::Status LoadSecrets();
  absl::Status OpenEndpoints();
  absl::Status ServeSocket(const std::string& address);
  absl::Status ServeMetrics(const std::string& text);

  const DaemonOptions options_;
  std::atomic<bool> recovered_ = false;
  std::atomic<bool> stopping_ = false;
  std::once_flag stopped_;
  std::unique_ptr<Gate> gate_;
  std::unique_ptr<Tls> tls_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Durability> durability_;
  std::unique_ptr<RpcServer> rpc_;
  std::vector<std::unique_ptr<SameHostServer>> sockets_;
  std::vector<std::string> addresses_;
  std::optional<std::string> metrics_address_;
};

}  // namespace hearth::server
