// The host half of the instructions that steer a program. They have no other.
#include <optional>
#include <string>
#include <utility>

#include "server/engine/instructions.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

Value FlagOf(bool flag) {
  return {.type = kU8, .length = 1, .owned = std::string(1, flag ? 1 : 0)};
}

absl::Status AddSteeringResult(Execution& execution, Value one) {
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    Device& device = execution.services().device;
    HEARTH_ASSIGN_OR_RETURN(Value copy,
                            AllocateValue(device.memory(), one.type, 1, MemoryUse::kScratch));
    device.Upload(copy.device_data(), one.host_data(), execution.waiter());
    one = std::move(copy);
  }
  return execution.ReserveAndAddResult(std::move(one));
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::Guard& op) {
  HEARTH_ASSIGN_OR_RETURN(const bool holds, execution.Holds(op.condition()));
  execution.CountRows(1);
  if (!holds) execution.EndProgram();
  return AddSteeringResult(execution, FlagOf(holds));
}

absl::Status Issue(Execution& execution, const v1::Repeat& op) {
  HEARTH_ASSIGN_OR_RETURN(const bool holds, execution.Holds(op.condition()));
  execution.CountRows(1);
  HEARTH_ASSIGN_OR_RETURN(const std::optional<uint64_t> rounds, execution.EndRound(op, holds));
  if (!rounds) return absl::OkStatus();
  HEARTH_RETURN_IF_ERROR(AddSteeringResult(execution, Value::OfNumber(*rounds)));
  return AddSteeringResult(execution, FlagOf(holds));
}

}  // namespace hearth::server
