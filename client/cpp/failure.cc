#include "client/cpp/failure.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hearth/v1/program.pb.h"

namespace hearth {
namespace {

constexpr const char* kReasonKey = "hearth.v1/reason";
constexpr const char* kInstructionKey = "hearth.v1/instruction";

void SetNumber(absl::Status& status, const char* key, uint32_t number) {
  status.SetPayload(key, absl::Cord(absl::StrCat(number)));
}

std::optional<uint32_t> GetNumber(const absl::Status& status, const char* key) {
  const auto payload = status.GetPayload(key);
  uint32_t number = 0;
  if (!payload || !absl::SimpleAtoi(std::string(*payload), &number)) return std::nullopt;
  return number;
}

}  // namespace

Reason ReasonOf(const absl::Status& status) {
  return static_cast<Reason>(GetNumber(status, kReasonKey).value_or(0));
}

std::optional<uint32_t> InstructionOf(const absl::Status& status) {
  return GetNumber(status, kInstructionKey);
}

std::string ReasonName(Reason reason) {
  const int number = static_cast<int>(reason);
  if (!v1::Reason_IsValid(number)) return absl::StrCat(number);
  return std::string(absl::StripPrefix(v1::Reason_Name(number), "REASON_"));
}

namespace internal {

absl::Status Fail(absl::StatusCode code, Reason reason, std::string_view message) {
  absl::Status status(code, std::string(message));
  SetNumber(status, kReasonKey, static_cast<uint32_t>(reason));
  return status;
}

absl::Status StatusOf(const v1::Results& reply) {
  if (!reply.has_failure()) return absl::OkStatus();
  const v1::Failure& failure = reply.failure();
  const auto code = failure.code() == 0 ? absl::StatusCode::kUnknown
                                        : static_cast<absl::StatusCode>(failure.code());
  absl::Status status = Fail(code, static_cast<Reason>(failure.reason()), failure.message());
  if (failure.has_instruction()) SetNumber(status, kInstructionKey, failure.instruction());
  return status;
}

absl::Status InDoubt(const absl::Status& cause) {
  return Fail(cause.code(), Reason::kOutcomeUnknown,
              absl::StrCat(cause.message(), "; the request may or may not have taken effect"));
}

absl::Status WhileDoing(std::string_view activity, const absl::Status& status) {
  if (status.ok()) return status;
  return Fail(status.code(), ReasonOf(status),
              absl::StrCat(std::string(activity), ": ", status.message()));
}

}  // namespace internal
}  // namespace hearth
