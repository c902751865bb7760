#include "server/access/gate.h"

#include <utility>

#include "server/access/small_file.h"
#include "server/engine/error.h"
#include "server/log.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

absl::Status RecoveringError() {
  return Error(v1::REASON_UNAVAILABLE, "the daemon is starting, and has yet to recover its data");
}

}  // namespace

absl::StatusOr<size_t> Gate::LoadTokens(const std::filesystem::path& file) {
  HEARTH_ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(file, Secrecy::kSecret));
  absl::StatusOr<TokenSet> tokens = TokenSet::Parse(text);
  if (!tokens.ok()) return BadFile(file, std::string(tokens.status().message()));
  const std::lock_guard lock(mutex_);
  tokens_ = std::make_shared<const TokenSet>(*std::move(tokens));
  ++generation_;
  return tokens_->size();
}

std::shared_ptr<const TokenSet> Gate::tokens() const {
  const std::lock_guard lock(mutex_);
  return tokens_;
}

Credential::Credential(const Gate& gate, std::string_view token, std::string space)
    : gate_(gate), space_(std::move(space)) {
  if (!token.empty()) digest_ = DigestOf(token);
}

absl::StatusOr<Rights> Credential::Check() const {
  const uint64_t generation = gate_.generation_;
  uint64_t granted = granted_;
  if (granted / 2 != generation) {
    // If the tokens are newer than `generation`, the next check looks again.
    HEARTH_ASSIGN_OR_RETURN(const Rights rights, RightsIn(space_));
    granted_ = granted = 2 * generation + (rights == Rights::kWrite ? 1 : 0);
  }
  if (!gate_.open_) return RecoveringError();
  return granted % 2 == 1 ? Rights::kWrite : Rights::kRead;
}

absl::Status Credential::CheckKnown() const {
  absl::Status status = Check().status();
  if (!absl::IsPermissionDenied(status)) return status;
  return gate_.open_ ? absl::OkStatus() : RecoveringError();
}

bool Credential::MayRead(const std::string& space) const { return RightsIn(space).ok(); }

absl::StatusOr<Rights> Credential::RightsIn(const std::string& space) const {
  const std::shared_ptr<const TokenSet> tokens = gate_.tokens();
  if (tokens == nullptr) return Rights::kWrite;
  if (!digest_) return Error(v1::REASON_UNAUTHENTICATED, "this daemon needs a bearer token");
  const Grants* const grants = tokens->Find(*digest_);
  if (grants == nullptr) {
    return Error(v1::REASON_UNAUTHENTICATED, "the token is unknown, or has been revoked");
  }
  if (const std::optional<Rights> rights = grants->In(space)) return *rights;
  return Error(v1::REASON_PERMISSION_DENIED, "the token has no rights in namespace ", Quote(space));
}

void LogRefusal(const absl::Status& why, std::string_view peer) {
  if (!absl::IsUnauthenticated(why) && !absl::IsPermissionDenied(why)) return;
  Log(Severity::kWarning, "refused", {{"peer", peer}, {"message", std::string(why.message())}});
}

}  // namespace hearth::server
