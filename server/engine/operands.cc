// How a program's references become structures and values.
#include "server/engine/execution.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

const char* KindName(v1::StructureKind kind) {
  switch (kind) {
    case v1::STRUCTURE_KIND_QUEUE:
      return "a queue";
    case v1::STRUCTURE_KIND_ARRAY:
      return "an array";
    case v1::STRUCTURE_KIND_BDD:
      return "a BDD manager";
    case v1::STRUCTURE_KIND_SELECTION:
      return "a selection";
    case v1::STRUCTURE_KIND_GRAPH:
      return "a graph";
    case v1::STRUCTURE_KIND_GRID:
      return "a grid";
    default:
      return "a vector";
  }
}

}  // namespace

absl::StatusOr<const Value*> Execution::Result(const v1::ResultRef& ref) const {
  if (ref.instruction() >= steps_.size() - 1) {
    return Error(v1::REASON_INVALID_ARGUMENT, "instruction ", ref.instruction(),
                 " is not an earlier one");
  }
  const Step& step = steps_[ref.instruction()];
  if (ref.column() >= step.column_count) {
    return Error(v1::REASON_INVALID_ARGUMENT, "instruction ", ref.instruction(), " has no column ",
                 ref.column());
  }
  const Value& value = columns_[step.first_column + ref.column()];
  if (value.limbs != 0) {
    return Error(v1::REASON_WRONG_TYPE, "a model count or a sum of distances cannot be an operand");
  }
  if (value.text != nullptr) return Error(v1::REASON_WRONG_TYPE, "names cannot be an operand");
  return &value;
}

absl::StatusOr<std::shared_ptr<Access>> Execution::Resolve(const v1::StructureRef& ref) {
  if (ref.has_handle()) return lease_.Find(ref.handle());
  if (ref.has_name()) {
    HEARTH_ASSIGN_OR_RETURN(const Catalog::Binding binding,
                            services_.catalog.Find(space_, ref.name()));
    return lease_.AccessTo(binding.access->structure());
  }
  if (!ref.has_result()) return Error(v1::REASON_INVALID_ARGUMENT, "no structure is given");
  HEARTH_ASSIGN_OR_RETURN(const Value* value, Result(ref.result()));
  if (value->pending) HEARTH_RETURN_IF_ERROR(Flush());
  if (value->type != kU64 || value->length != 1) {
    return Error(v1::REASON_WRONG_TYPE, "column ", ref.result().column(), " of instruction ",
                 ref.result().instruction(), " is not one handle");
  }
  return lease_.Find(Fetch(*value).number(0));
}

absl::StatusOr<std::shared_ptr<Access>> Execution::Find(const v1::StructureRef& ref,
                                                        v1::StructureKind kind) {
  HEARTH_ASSIGN_OR_RETURN(std::shared_ptr<Access> access, Resolve(ref));
  const v1::StructureKind found = access->structure()->kind();
  if (kind == v1::STRUCTURE_KIND_UNSPECIFIED || kind == found) return access;
  return Error(v1::REASON_WRONG_TYPE, ref.has_name() ? Quote(ref.name()) : "the structure", " is ",
               KindName(found), ", not ", KindName(kind));
}

absl::StatusOr<Value> Execution::Read(const v1::VectorSlice& slice) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, Find(slice.vector(), v1::STRUCTURE_KIND_VECTOR));
  return static_cast<const Vector&>(*access->structure())
      .Slice(slice.offset(), slice.has_length() ? std::optional(slice.length()) : std::nullopt);
}

absl::StatusOr<const Value*> Execution::ReadColumn(const v1::Column& column, v1::ElementType type) {
  const Value* value = nullptr;
  if (column.has_result()) {
    HEARTH_ASSIGN_OR_RETURN(value, Result(column.result()));
  } else {
    HEARTH_ASSIGN_OR_RETURN(
        Value read, column.has_vector() ? Read(column.vector()) : ReadLiteral(column, type));
    value = Hold(std::move(read));
  }
  if (value->type == type) return value;
  return Error(v1::REASON_WRONG_TYPE, "it is ", TypeName(value->type), ", but must be ",
               TypeName(type));
}

absl::StatusOr<const Value*> Execution::Read(const OperandSpec& operand) {
  if (operand.value != nullptr) return operand.value;
  absl::StatusOr<const Value*> value = ReadColumn(*operand.column, operand.type);
  if (value.ok()) return value;
  return Error(ToFailure(value.status(), {}).reason(), "column ", operand.name, ": ",
               value.status().message());
}

absl::StatusOr<const Value*> Execution::ReadNow(const OperandSpec& operand) {
  HEARTH_ASSIGN_OR_RETURN(const Value* value, Read(operand));
  if (value->pending) HEARTH_RETURN_IF_ERROR(Flush());
  return value;
}

Value Execution::Fetch(const Value& value) const {
  if (!value.on_device()) return value;
  Value copy{.type = value.type, .length = value.length, .limbs = value.limbs};
  copy.owned.resize(copy.bytes());
  services_.device.Download(std::as_writable_bytes(std::span(copy.owned)), value.device_data(),
                            stopper_);
  return copy;
}

}  // namespace hearth::server
