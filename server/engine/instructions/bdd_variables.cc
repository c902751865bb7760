// The host half of the instructions on a manager's variables: their number, names and order.
#include <algorithm>
#include <vector>

#include "server/engine/instructions.h"
#include "server/engine/instructions/bdd_operands.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

// Beside its text, in a reply. With more, the longest names of the most variables would not fit.
constexpr uint64_t kReplyBytesPerName = 12;
// In the log: a variable and its group, or the framing of its name.
constexpr uint64_t kLogBytesPerVariable = 12;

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

std::vector<uint32_t> Listed(const Value& variables) {
  std::vector<uint32_t> listed(variables.length);
  for (size_t row = 0; row < listed.size(); ++row) listed[row] = variables.number<uint32_t>(row);
  return listed;
}

absl::Status EmitReordering(Execution& execution, const std::shared_ptr<Access>& manager,
                            const CallSpec& spec) {
  // Variables may be added until the manager is locked.
  const uint64_t most_bytes = execution.services().limits.bdd_variables * sizeof(uint32_t);
  return execution.ChangeSettings(manager, {SettingsChange::kOrder}, most_bytes,
                                  [&] { return execution.Emit(manager, spec); });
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
  Value first;
  HEARTH_RETURN_IF_ERROR(
      execution.ChangeSettings(manager, {SettingsChange::kVariableCount}, 0, [&] {
        const auto before =
            ManagerOf(*manager).AddVariables(op.count(), services.limits.bdd_variables);
        if (!before) return VariableLimitError(services.limits);
        first = Value::OfNumber(static_cast<uint32_t>(*before));
        return absl::OkStatus();
      }));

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
  const Value variables = execution.Fetch(*list.value);
  HEARTH_ASSIGN_OR_RETURN(const auto changes, ReadChanges(op, variables, manager.variable_count(),
                                                          execution.services().limits));
  execution.CountRows(changes.size());
  // If it fails, the names that are logged are the old ones.
  HEARTH_RETURN_IF_ERROR(execution.LockIfDurable(access->structure()));
  uint64_t most_bytes = 0;
  for (const auto& [variable, name] : changes) {
    most_bytes +=
        kLogBytesPerVariable + std::max(name.size(), manager.names().Get(variable).size());
  }
  return execution.ChangeSettings(access, {SettingsChange::kNames, Listed(variables)}, most_bytes,
                                  [&] { return manager.names().Set(changes); });
}

absl::Status Issue(Execution& execution, const v1::BddNames& op) {
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    return Error(v1::REASON_INVALID_ARGUMENT, "names cannot stay resident");
  }
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const auto access, FindManager(execution, op.manager()));
  HEARTH_RETURN_IF_ERROR(execution.LockIfDurable(access->structure()));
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
  return EmitReordering(execution, manager,
                        {.opcode = Opcode::kBddSetOrder,
                         .operands = {variables},
                         .outputs = {kOneNumber},
                         .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddSift& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  return EmitReordering(execution, manager,
                        {.opcode = Opcode::kBddSift,
                         .outputs = {kOneNumber},
                         .immediates = {op.converge() ? 1U : 0U},
                         .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddAutoSift& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  return execution.ChangeSettings(manager, {SettingsChange::kAutoSift}, 0, [&] {
    return execution.Emit(manager,
                          {.opcode = Opcode::kBddAutoSift, .immediates = {op.enabled() ? 1U : 0U}});
  });
}

absl::Status Issue(Execution& execution, const v1::BddGroup& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadDomain(execution, *manager, &op.variables()));
  HEARTH_ASSIGN_OR_RETURN(const auto groups,
                          ReadBeside(execution, variables, {"groups", kU32, &op.groups()}));
  const SettingsChange change{SettingsChange::kGroups, Listed(execution.Fetch(*variables.value))};
  return execution.ChangeSettings(
      manager, change, change.variables.size() * kLogBytesPerVariable, [&] {
        return execution.Emit(manager,
                              {.opcode = Opcode::kBddGroup, .operands = {variables, groups}});
      });
}

}  // namespace hearth::server
