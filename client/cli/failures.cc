#include "client/cli/failures.h"

#include <hearth/status.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace hearth::cli {
namespace {

// A quota has the reason of the daemon's own limit. Only the message tells them apart.
bool IsOverQuota(const absl::Status& failure) {
  return absl::IsResourceExhausted(failure) && absl::StrContains(failure.message(), "(quota ");
}

const char* AdviceFor(const absl::Status& failure) {
  if (IsOverQuota(failure)) {
    return "`hearth info` shows the namespace's quotas, and `hearth top` what it holds";
  }
  switch (ReasonOf(failure)) {
    case Reason::kUnauthenticated:
      return "Give one of the daemon's tokens with --token-file FILE, or in HEARTH_TOKEN";
    case Reason::kPermissionDenied:
      return "Check --namespace, or use a token that has this right";
    case Reason::kStorageFull:
      return "Reads still work. Free some space on the disk of the daemon's --data-dir";
    default:
      return nullptr;
  }
}

}  // namespace

ExitStatus ExitStatusOf(const absl::Status& failure) {
  if (IsOverQuota(failure)) return kDaemonFailed;
  switch (ReasonOf(failure)) {
    case Reason::kInvalidArgument:
    case Reason::kUnequalLengths:
    case Reason::kWrongType:
    case Reason::kOutOfRange:
    case Reason::kNameNotFound:
    case Reason::kNameConflict:
    case Reason::kLimitExceeded:
    case Reason::kUnauthenticated:
    case Reason::kPermissionDenied:
      return kBadInput;
    default:
      return absl::IsInvalidArgument(failure) ? kBadInput : kDaemonFailed;
  }
}

std::string Explain(const absl::Status& failure) {
  const char* advice = AdviceFor(failure);
  if (advice == nullptr) return std::string(failure.message());
  return absl::StrCat(failure.message(), ". ", advice);
}

}  // namespace hearth::cli
