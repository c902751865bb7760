// A call in progress: who makes it, in which namespace, and whether it has ended.
#pragma once

#include <grpcpp/server_context.h>

#include <memory>
#include <mutex>
#include <optional>

#include "server/access/gate.h"
#include "server/device/waiter.h"
#include "server/engine/budget.h"

namespace hearth::server {

class Engine;
class Tenant;

// Any of the call's threads may use it, once it has entered.
class CallState {
 public:
  // Without `places`, it counts as one of its namespace's calls.
  CallState(grpc::ServerContext& context, const Gate& gate, Budget* places = nullptr);

  // One of these comes first, before the request is parsed. Enter admits the caller to its
  // namespace, and returns its rights there. The other admits any caller that the daemon knows,
  // and leaves it without a tenant, so it needs `places`.
  absl::StatusOr<Rights> Enter(Engine& engine);
  absl::Status EnterWithoutNamespace();

  Tenant& tenant() const { return *tenant_; }
  const Credential& credential() const { return credential_; }
  Clock::time_point deadline() const { return deadline_; }
  // Unless `afresh`, it asks gRPC only now and then, since that is slow.
  bool Ended(Clock::time_point now, bool afresh = false);
  // Whether a reload of the tokens has taken these rights away.
  bool HasLost(Rights rights) const;

  // The status that ends the call. Several reasons share a code, so the reason goes in a trailer.
  grpc::Status Finish(const absl::Status& status);

 private:
  absl::Status CheckHeaders() const;
  absl::Status TakePlace();

  grpc::ServerContext& context_;
  Credential credential_;
  Budget* const places_;
  std::shared_ptr<Tenant> tenant_;
  std::optional<Charge> place_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::mutex mutex_;
  Clock::time_point asked_;
  bool ended_ = false;
};

// PERMISSION_DENIED for a reader. `action` is what it may not do, as in "cancel a job".
absl::Status CheckWrites(Rights rights, const char* action);

}  // namespace hearth::server
