#include "server/daemon.h"

#include <google/protobuf/stubs/logging.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "server/access/gate.h"
#include "server/durable/durability.h"
#include "server/engine/engine.h"
#include "server/log.h"
#include "server/rpc/exposure.h"
#include "server/rpc/health.h"
#include "server/rpc/listen_address.h"
#include "server/rpc/rpc_server.h"
#include "server/same_host/same_host_server.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

void LogFailedReload(const char* what, const absl::Status& why) {
  Log(Severity::kError, "reload_failed",
      {{"of", what}, {"message", absl::StrCat(why.message(), "; the old ones stay in force")}});
}

}  // namespace

Daemon::Daemon(DaemonOptions options)
    : options_(std::move(options)), gate_(std::make_unique<Gate>()) {}

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Start(const DaemonOptions& options) {
  HEARTH_ASSIGN_OR_RETURN(std::unique_ptr<Daemon> daemon, Listen(options));
  HEARTH_RETURN_IF_ERROR(daemon->Recover());
  return daemon;
}

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Listen(const DaemonOptions& options) {
  // Text that is not UTF-8 is the client's to hear of, and must not fill the log.
  google::protobuf::SetLogHandler(nullptr);
  // Debian's Abseil checks the order of every lock, under one lock of its own, and gRPC takes many.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  HEARTH_RETURN_IF_ERROR(CheckExposure(options.listen, {.tls = options.tls.has_value(),
                                                        .tokens = options.tokens.has_value(),
                                                        .insecure = options.insecure}));
  std::unique_ptr<Daemon> daemon(new Daemon(options));
  HEARTH_RETURN_IF_ERROR(daemon->LoadSecrets());
  HEARTH_ASSIGN_OR_RETURN(daemon->device_, Device::Open(options.device));
  daemon->engine_ = std::make_unique<Engine>(*daemon->device_, options.engine);
  if (options.durability) {
    HEARTH_ASSIGN_OR_RETURN(daemon->durability_,
                            Durability::Open(*daemon->engine_, *options.durability));
  }
  HEARTH_RETURN_IF_ERROR(daemon->OpenEndpoints());
  if (options.metrics) HEARTH_RETURN_IF_ERROR(daemon->ServeMetrics(*options.metrics));
  return daemon;
}

absl::Status Daemon::LoadSecrets() {
  if (options_.tokens) HEARTH_RETURN_IF_ERROR(gate_->LoadTokens(*options_.tokens).status());
  if (options_.tls) {
    HEARTH_ASSIGN_OR_RETURN(tls_, Tls::Load(*options_.tls));
  }
  return absl::OkStatus();
}

absl::Status Daemon::OpenEndpoints() {
  std::vector<ListenAddress> addresses;
  for (const std::string& text : options_.listen) {
    HEARTH_ASSIGN_OR_RETURN(addresses.emplace_back(), ListenAddress::Parse(text));
  }
  std::vector<ListenAddress> ports = addresses;
  std::erase_if(ports, [](const ListenAddress& address) { return address.is_unix(); });
  const HealthProbes probes{.ready = [this] { return recovered_ && !stopping_; },
                            .live = [this] { return device_->live(); }};
  HEARTH_ASSIGN_OR_RETURN(rpc_, RpcServer::Start(*engine_, *gate_, probes, ports, tls_.get()));
  auto bound = rpc_->addresses().begin();
  for (const ListenAddress& address : addresses) {
    addresses_.push_back(address.is_unix() ? address.WithPort(0) : *bound++);
    if (address.is_unix()) HEARTH_RETURN_IF_ERROR(ServeSocket(addresses_.back()));
  }
  return absl::OkStatus();
}

absl::Status Daemon::ServeSocket(const std::string& address) {
  SameHostOptions options{.address = address,
                          .mode = options_.socket_mode,
                          .pollers = options_.pollers,
                          .adopt = [this](int socket) { rpc_->Adopt(socket); }};
  options.authorize = [this](const std::string& space, const std::string& token) -> Permit {
    return [credential = std::make_shared<Credential>(*gate_, token, space)] {
      return credential->Check();
    };
  };
  HEARTH_ASSIGN_OR_RETURN(auto socket, SameHostServer::Start(*engine_, std::move(options)));
  sockets_.push_back(std::move(socket));
  return absl::OkStatus();
}

absl::Status Daemon::ServeMetrics(const std::string& text) {
  HEARTH_ASSIGN_OR_RETURN(const ListenAddress address, ListenAddress::Parse(text));
  if (address.is_unix()) return absl::InvalidArgumentError("metrics are served on a TCP port only");
  if (const absl::Status free = address.CheckFree(); !free.ok()) {
    return absl::UnavailableError(
        absl::StrCat(free.message(), " (for metrics; give --metrics another address, or off)"));
  }
  HEARTH_ASSIGN_OR_RETURN(metrics_address_, engine_->metrics().Serve(text));
  return absl::OkStatus();
}

absl::Status Daemon::Recover() {
  if (durability_ != nullptr) HEARTH_RETURN_IF_ERROR(durability_->Recover());
  gate_->Open();
  recovered_ = true;
  return absl::OkStatus();
}

void Daemon::Reload() {
  if (options_.tokens) {
    if (const absl::StatusOr<size_t> count = gate_->LoadTokens(*options_.tokens); count.ok()) {
      Log(Severity::kInfo, "reload", {{"of", "tokens"}, {"count", *count}});
    } else {
      LogFailedReload("tokens", count.status());
    }
  }
  if (tls_ != nullptr) {
    if (const absl::Status status = tls_->Reload(); status.ok()) {
      Log(Severity::kInfo, "reload", {{"of", "certificates"}});
    } else {
      LogFailedReload("certificates", status);
    }
  }
}

void Daemon::Stop() {
  stopping_ = true;
  std::call_once(stopped_, [this] {
    const bool logs = recovered_ && durability_ != nullptr;
    if (recovered_) engine_->Drain(options_.drain);
    // Now, since the process may end before the last call does.
    if (logs) durability_->Sync();
    sockets_.clear();
    rpc_.reset();
    if (logs) durability_->Close();
  });
}

Daemon::~Daemon() {
  Stop();
  if (metrics_address_) engine_->metrics().StopServing();
}

std::string Daemon::MetricsText() const { return engine_->metrics().Text(); }

}  // namespace hearth::server
