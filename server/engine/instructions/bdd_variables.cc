// The host half of the instructions on a manager's variables: their number, names and order.
#include "server/engine/instructions.h"
#include "server/engine/instructions/bdd_operands.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

// Beside its text, in a reply. With more, the longest names of the most variables would not fit.
constexpr uint64_t kReplyBytesPerName = 12;

absl::StatusOr<VariableNames::Changes> ReadChanges(const v1::BddSetNames& op,
                                                   const Value& variables, uint64_t variable_count,
                                                   const Limits& limits) {
  if (variables.length != static_cast<uint64_t>(op.names_size())) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "there are ", variables.length, " variables, but ",
                 op.names_size(), " names");
  }
  VariableNames::Changes changes;
  for (int row = 0; row < op.names_size(); ++row) {
    const std::string& name = op.names(row);
    const auto variable = variables.number<uint32_t>(row);
    if (variable >= variable_count) {
      return Error(v1::REASON_OUT_OF_RANGE, "row ", row, " of column variables is out of range");
    }
    if (name.size() > limits.bdd_name_bytes) return NameLengthError(name, limits);
    if (!changes.emplace(variable, name).second) {
      return Error(v1::REASON_INVALID_ARGUMENT, "variable ", variable, " is listed twice");
    }
  }
  return changes;
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::BddAddVariables& op) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  const Services& services = execution.services();
  Value result{.type = kU32, .length = 1};
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    HEARTH_ASSIGN_OR_RETURN(result,
                            AllocateValue(services.device.memory(), kU32, 1, MemoryUse::kScratch));
  }
  HEARTH_RETURN_IF_ERROR(execution.ReserveResult(result));
  const auto before = ManagerOf(*manager).AddVariables(op.count(), services.limits.bdd_variables);
  if (!before) return VariableLimitError(services.limits);

  const Value first = Value::OfNumber(static_cast<uint32_t>(*before));
  if (result.on_device()) {
    services.device.Upload(result.device_data(), first.host_data(), execution.waiter());
  }
  execution.CountRows(op.count());
  execution.AddResult(result.on_device() ? result : first);
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::BddSetNames& op) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const auto access, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto list, ReadVariables(execution, *access, op.variables()));
  Manager& manager = ManagerOf(*access);
  HEARTH_ASSIGN_OR_RETURN(const auto changes,
                          ReadChanges(op, execution.Fetch(*list.value), manager.variable_count(),
                                      execution.services().limits));
  execution.CountRows(changes.size());
  return manager.names().Set(changes);
}

absl::Status Issue(Execution& execution, const v1::BddNames& op) {
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    return Error(v1::REASON_INVALID_ARGUMENT, "names cannot stay resident");
  }
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const auto access, FindManager(execution, op.manager()));
  Manager& manager = ManagerOf(*access);
  // Nothing can read names that are discarded, and no room in the reply would pay for them.
  const uint64_t count =
      execution.delivery() == v1::DELIVERY_DISCARD ? 0 : manager.variable_count();
  Value names{.type = kU8, .text = std::make_shared<v1::TextList>()};
  HEARTH_ASSIGN_OR_RETURN(*names.text, manager.names().List(count, [&](uint64_t bytes) {
    names.length = bytes + count * kReplyBytesPerName;
    return execution.ReserveResult(names);
  }));
  execution.CountRows(count);
  execution.AddResult(std::move(names));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::BddOrder& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddOrder, .outputs = {{kU32, kMostElements}}});
}

absl::Status Issue(Execution& execution, const v1::BddSetOrder& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadVariables(execution, *manager, op.variables()));
  return execution.Emit(manager, {.opcode = Opcode::kBddSetOrder,
                                  .operands = {variables},
                                  .outputs = {kOneNumber},
                                  .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddSift& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddSift,
                        .outputs = {kOneNumber},
                        .immediates = {op.converge() ? 1U : 0U},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddAutoSift& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddAutoSift, .immediates = {op.enabled() ? 1U : 0U}});
}

absl::Status Issue(Execution& execution, const v1::BddGroup& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadVariables(execution, *manager, op.variables()));
  HEARTH_ASSIGN_OR_RETURN(const auto groups,
                          ReadBeside(execution, variables, {"groups", kU32, &op.groups()}));
  return execution.Emit(manager, {.opcode = Opcode::kBddGroup, .operands = {variables, groups}});
}

}  // namespace hearth::server
