#include "server/daemon.h"

#include <google/protobuf/stubs/logging.h>

#include "absl/synchronization/mutex.h"
#include "server/engine/engine.h"
#include "server/rpc/listen_address.h"
#include "server/rpc/rpc_server.h"

namespace hearth::server {
namespace {

constexpr auto kDrainTime = std::chrono::seconds(2);

}  // namespace

Daemon::Daemon() = default;

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Start(const DaemonOptions& options) {
  // Text that is not UTF-8 is the client's to hear of, and must not fill the log.
  google::protobuf::SetLogHandler(nullptr);
  // Debian's Abseil checks the order of every lock, under one lock of its own, and gRPC takes many.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  std::unique_ptr<Daemon> daemon(new Daemon);
  HEARTH_ASSIGN_OR_RETURN(daemon->device_, Device::Open(options.device));
  daemon->engine_ = std::make_unique<Engine>(*daemon->device_, options.engine);
  HEARTH_ASSIGN_OR_RETURN(daemon->rpc_, RpcServer::Start(*daemon->engine_, options.listen));
  if (options.metrics) {
    HEARTH_ASSIGN_OR_RETURN(const ListenAddress address, ListenAddress::Parse(*options.metrics));
    if (address.is_unix())
      return absl::InvalidArgumentError("metrics are served on a TCP port only");
    if (const absl::Status free = address.CheckFree(); !free.ok()) {
      return absl::UnavailableError(
          absl::StrCat(free.message(), " (for metrics; give --metrics another address, or off)"));
    }
    HEARTH_ASSIGN_OR_RETURN(daemon->metrics_address_,
                            daemon->engine_->metrics().Serve(*options.metrics));
  }
  return daemon;
}

Daemon::~Daemon() {
  if (rpc_ == nullptr) return;
  rpc_->ReportNotServing();
  engine_->Drain(kDrainTime);
  engine_->metrics().StopServing();
}

const std::string& Daemon::address() const { return rpc_->address(); }

std::string Daemon::MetricsText() const { return engine_->metrics().Text(); }

}  // namespace hearth::server
