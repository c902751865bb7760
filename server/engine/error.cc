#include "server/engine/error.h"

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"

namespace hearth::server {
namespace {

constexpr char kReasonUrl[] = "hearth.v1.Reason";

absl::StatusCode NearestCode(v1::Reason reason) {
  switch (reason) {
    case v1::REASON_UNSUPPORTED:
      return absl::StatusCode::kUnimplemented;
    case v1::REASON_OUT_OF_RANGE:
      return absl::StatusCode::kOutOfRange;
    case v1::REASON_STALE_HANDLE:
    case v1::REASON_NAME_NOT_FOUND:
    case v1::REASON_LEASE_LOST:
      return absl::StatusCode::kNotFound;
    case v1::REASON_NAME_CONFLICT:
    case v1::REASON_ORDER_CHANGED:
    case v1::REASON_CLAIM_LOST:
      return absl::StatusCode::kAborted;
    case v1::REASON_OUT_OF_MEMORY:
    case v1::REASON_LIMIT_EXCEEDED:
    case v1::REASON_OVERLOADED:
    case v1::REASON_STORAGE_FULL:
      return absl::StatusCode::kResourceExhausted;
    case v1::REASON_CANCELLED:
      return absl::StatusCode::kCancelled;
    case v1::REASON_DEADLINE_EXCEEDED:
      return absl::StatusCode::kDeadlineExceeded;
    case v1::REASON_OUTCOME_UNKNOWN:
      return absl::StatusCode::kFailedPrecondition;
    case v1::REASON_UNAVAILABLE:
      return absl::StatusCode::kUnavailable;
    case v1::REASON_UNAUTHENTICATED:
      return absl::StatusCode::kUnauthenticated;
    case v1::REASON_PERMISSION_DENIED:
      return absl::StatusCode::kPermissionDenied;
    default:
      return absl::StatusCode::kInvalidArgument;
  }
}

}  // namespace

absl::Status MakeError(v1::Reason reason, const std::string& message) {
  absl::Status status(NearestCode(reason), message);
  status.SetPayload(kReasonUrl, absl::Cord(v1::Reason_Name(reason)));
  return status;
}

v1::Failure ToFailure(const absl::Status& status, std::optional<uint32_t> instruction) {
  v1::Reason reason = v1::REASON_UNSPECIFIED;
  if (const auto name = status.GetPayload(kReasonUrl))
    v1::Reason_Parse(std::string(*name), &reason);
  v1::Failure failure;
  failure.set_reason(reason);
  failure.set_message(std::string(status.message()));
  failure.set_code(status.raw_code());
  if (instruction) failure.set_instruction(*instruction);
  return failure;
}

std::string Quote(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 80);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xc0) == 0x80) --shown;
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(std::string(text.substr(0, shown))),
                      shown < text.size() ? "...\"" : "\"");
}

}  // namespace hearth::server
