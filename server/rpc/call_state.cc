#include "server/rpc/call_state.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/engine/engine.h"
#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

constexpr char kNamespaceHeader[] = "hearth-namespace";
constexpr char kAuthorizationHeader[] = "authorization";
constexpr auto kAskPeriod = std::chrono::milliseconds(5);

absl::string_view HeaderOf(const grpc::ServerContext& context, const char* name,
                           absl::string_view otherwise) {
  const auto& headers = context.client_metadata();
  const auto header = headers.find(name);
  if (header == headers.end()) return otherwise;
  return {header->second.data(), header->second.size()};
}

// Empty for any other scheme.
std::string_view BearerToken(absl::string_view authorization) {
  constexpr absl::string_view kScheme = "bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return {};
  const absl::string_view token = absl::StripAsciiWhitespace(authorization.substr(kScheme.size()));
  return {token.data(), token.size()};
}

}  // namespace

CallState::CallState(grpc::ServerContext& context, const Gate& gate, Budget* places)
    : context_(context),
      credential_(gate, BearerToken(HeaderOf(context, kAuthorizationHeader, "")),
                  std::string(HeaderOf(context, kNamespaceHeader, "default"))),
      places_(places),
      asked_(Clock::now()) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::years(1)) deadline_ = asked_ + left;
}

absl::StatusOr<Rights> CallState::Enter(Engine& engine) {
  HEARTH_RETURN_IF_ERROR(CheckHeaders());
  HEARTH_ASSIGN_OR_RETURN(const Rights rights, credential_.Check());
  HEARTH_ASSIGN_OR_RETURN(tenant_, engine.FindTenant(credential_.space()));
  HEARTH_RETURN_IF_ERROR(TakePlace());
  return rights;
}

absl::Status CallState::EnterWithoutNamespace() {
  HEARTH_RETURN_IF_ERROR(CheckHeaders());
  HEARTH_RETURN_IF_ERROR(credential_.CheckKnown());
  return TakePlace();
}

// A proxy in front might go by another of the two than the daemon does.
absl::Status CallState::CheckHeaders() const {
  for (const char* name : {kNamespaceHeader, kAuthorizationHeader}) {
    if (context_.client_metadata().count(name) > 1) {
      return Error(v1::REASON_INVALID_ARGUMENT, "the call has more than one ", name);
    }
  }
  return absl::OkStatus();
}

absl::Status CallState::TakePlace() {
  if (places_ == nullptr) {
    HEARTH_ASSIGN_OR_RETURN(Charge place, tenant_->TakeCall());
    place_.emplace(std::move(place));
  } else if (!place_.emplace(*places_).Add(1)) {
    return Error(v1::REASON_OVERLOADED, places_->limit(),
                 " calls that run no program are in progress");
  }
  return absl::OkStatus();
}

bool CallState::Ended(Clock::time_point now, bool afresh) {
  const std::lock_guard lock(mutex_);
  if (!ended_ && (afresh || now - asked_ > kAskPeriod)) {
    asked_ = now;
    ended_ = context_.IsCancelled();
  }
  return ended_;
}

bool CallState::HasLost(Rights rights) const {
  const absl::StatusOr<Rights> held = credential_.Check();
  return !held.ok() || *held < rights;
}

grpc::Status CallState::Finish(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  // gRPC knows a connection to a Unix socket only by its descriptor.
  const std::string peer = context_.peer();
  LogRefusal(status, peer.starts_with("fd:") ? "unix" : peer);
  context_.AddTrailingMetadata("hearth-reason",
                               v1::Reason_Name(ToFailure(status, std::nullopt).reason()));
  return {static_cast<grpc::StatusCode>(status.raw_code()), std::string(status.message())};
}

absl::Status CheckWrites(Rights rights, const char* action) {
  if (rights == Rights::kWrite) return absl::OkStatus();
  return Error(v1::REASON_PERMISSION_DENIED,
               "the token may only read in this namespace, so it cannot ", action);
}

}  // namespace hearth::server
