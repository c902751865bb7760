// The host half of the instructions on names and handles.
#include "server/engine/instructions.h"

namespace hearth::server {
namespace {

// Makes a handle of `to`'s for the member that one of `from`'s stands for.
absl::StatusOr<uint64_t> CopyMember(Execution& execution, const std::shared_ptr<Access>& from,
                                    OperandSpec member, Access& to) {
  member.shape = kernels::Shape::kRepeat;
  HEARTH_ASSIGN_OR_RETURN(const uint64_t handle,
                          execution.Ask(from, {.opcode = kernels::Opcode::kMemberCopy,
                                               .operands = {member},
                                               .immediates = {to.owner()}}));
  to.NoteHandlesIssued();
  return handle;
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::Open& op) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const Catalog::Binding binding, execution.FindName(op.name()));
  HEARTH_RETURN_IF_ERROR(execution.ReserveHandle());
  const auto access = execution.lease().AccessTo(binding.access->structure());
  if (const auto named = binding.access->named_member()) {
    const OperandSpec member{.name = "member", .value = execution.Hold(Value::OfNumber(*named))};
    HEARTH_ASSIGN_OR_RETURN(const uint64_t handle,
                            CopyMember(execution, binding.access, member, *access));
    execution.AddHandleResult(access);
    execution.AddMemberResult(access, handle);
  } else {
    execution.AddHandleResult(access);
    execution.AddResult({.type = kU64});
  }
  execution.SetNameInfo(Catalog::Describe(op.name(), binding));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::Bind& op) {
  HEARTH_RETURN_IF_ERROR(execution.CheckMayWrite());
  HEARTH_RETURN_IF_ERROR(execution.services().catalog.CheckName(op.name()));
  HEARTH_ASSIGN_OR_RETURN(const auto access,
                          execution.Find(op.structure(), v1::STRUCTURE_KIND_UNSPECIFIED));
  if (const v1::StructureKind kind = access->structure()->kind();
      kind == v1::STRUCTURE_KIND_BUFFER || kind == v1::STRUCTURE_KIND_NEST) {
    return Error(v1::REASON_WRONG_TYPE, kind == v1::STRUCTURE_KIND_NEST ? "a nest" : "a buffer",
                 " belongs to its lease, and cannot be named");
  }
  auto named = std::make_shared<Access>(access->structure());
  if (op.has_member()) {
    if (!access->structure()->has_members()) {
      return Error(v1::REASON_WRONG_TYPE, "only arrays and BDD managers have members");
    }
    HEARTH_ASSIGN_OR_RETURN(const uint64_t handle,
                            CopyMember(execution, access, {"member", kU64, &op.member()}, *named));
    named->set_named_member(handle);
  }
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const uint64_t revision, execution.Bind(op, std::move(named)));
  execution.AddResult(Value::OfNumber(revision));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::Drop& op) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_RETURN_IF_ERROR(execution.CheckMayWrite());
  return execution.Drop(op.name());
}

absl::Status Issue(Execution& execution, const v1::Release& op) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_ASSIGN_OR_RETURN(const Value* column, execution.Read({"handles", kU64, &op.handles()}));
  const uint64_t most = execution.services().limits.structure_handles;
  if (column->length > most) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "no lease holds over ", most,
                 " handles to structures (limit structure_handles)");
  }
  const Value values = execution.Fetch(*column);
  std::vector<uint64_t> handles(values.length);
  for (uint64_t row = 0; row < values.length; ++row) handles[row] = values.number(row);
  return execution.lease().Release(handles);
}

}  // namespace hearth::server
