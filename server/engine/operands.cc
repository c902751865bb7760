// How a program's references become structures and values.
#include "server/engine/instructions.h"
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
    case v1::STRUCTURE_KIND_TABLE:
      return "a table";
    case v1::STRUCTURE_KIND_BUFFER:
      return "a buffer";
    case v1::STRUCTURE_KIND_NEST:
      return "a nest";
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
    HEARTH_ASSIGN_OR_RETURN(const Catalog::Binding binding, FindName(ref.name()));
    std::shared_ptr<Access> access = lease_.AccessTo(binding.access->structure());
    if (access->structure()->has_members()) found_by_name_ = access.get();
    return access;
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
  HEARTH_ASSIGN_OR_RETURN(std::shared_ptr<Access> access, FindToRead(ref, kind));
  if (!IsQuery(steps_.back().kind) && access->structure()->shared()) {
    HEARTH_RETURN_IF_ERROR(CheckMayWrite());
  }
  return access;
}

absl::StatusOr<std::shared_ptr<Access>> Execution::FindToRead(const v1::StructureRef& ref,
                                                              v1::StructureKind kind) {
  HEARTH_ASSIGN_OR_RETURN(std::shared_ptr<Access> access, Resolve(ref));
  if (atomic_ && !HasLocked(*access->structure())) {
    return Error(v1::REASON_INVALID_ARGUMENT,
                 "an atomic program uses only structures that it makes, or that it "
                 "gives by a name or a handle that exists when it begins");
  }
  if (services_.journal != nullptr) found_.push_back(access->structure());
  const v1::StructureKind found = access->structure()->kind();
  if (kind == v1::STRUCTURE_KIND_UNSPECIFIED || kind == found) return access;
  return Error(v1::REASON_WRONG_TYPE, ref.has_name() ? Quote(ref.name()) : "the structure", " is ",
               KindName(found), ", not ", KindName(kind));
}

absl::StatusOr<Value> Execution::Read(const v1::VectorSlice& slice) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, FindToRead(slice.vector(), v1::STRUCTURE_KIND_VECTOR));
  HEARTH_ASSIGN_OR_RETURN(const StructureLock lock, Lock(access->structure()));
  return static_cast<const Vector&>(*access->structure())
      .Slice(slice.offset(), slice.has_length() ? std::optional(slice.length()) : std::nullopt);
}

absl::StatusOr<std::shared_ptr<Buffer>> Execution::FindBuffer(uint64_t handle) const {
  HEARTH_ASSIGN_OR_RETURN(const auto access, lease_.Find(handle));
  if (const v1::StructureKind kind = access->structure()->kind();
      kind != v1::STRUCTURE_KIND_BUFFER) {
    return Error(v1::REASON_WRONG_TYPE, "handle ", handle, " is ", KindName(kind),
                 ", not a buffer");
  }
  return std::static_pointer_cast<Buffer>(access->structure());
}

absl::StatusOr<std::unique_ptr<ResultRoom>> Execution::FindRoom(
    const v1::Instruction& instruction) {
  if (delivery() == v1::DELIVERY_RESIDENT || delivery() == v1::DELIVERY_DISCARD) {
    return Error(v1::REASON_INVALID_ARGUMENT,
                 "only a result that is returned can go into a buffer");
  }
  const v1::BufferRoom& room = instruction.into();
  HEARTH_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, FindBuffer(room.buffer()));
  HEARTH_RETURN_IF_ERROR(buffer->CheckRange(room.offset_bytes(), room.bytes()));
  HEARTH_RETURN_IF_ERROR(rooms_.Take(room));
  return std::make_unique<ResultRoom>(std::move(buffer), room);
}

absl::StatusOr<Value> Execution::ReadSource(const v1::Column& column, v1::ElementType type) {
  if (column.has_vector()) return Read(column.vector());
  if (!column.has_buffer()) return ReadLiteral(column, type);
  const v1::BufferSlice& slice = column.buffer();
  HEARTH_ASSIGN_OR_RETURN(const auto buffer, FindBuffer(slice.buffer()));
  HEARTH_ASSIGN_OR_RETURN(Value value, buffer->Read(slice));
  HEARTH_RETURN_IF_ERROR(rooms_.CheckFree(slice.buffer(), slice.offset_bytes(), value.bytes()));
  return value;
}

absl::StatusOr<const Value*> Execution::Shelter(const Value& value) {
  if (value.pending) HEARTH_RETURN_IF_ERROR(Flush());
  HEARTH_ASSIGN_OR_RETURN(Value copy, AllocateValue(services_.device.memory(), value.type,
                                                    value.length, MemoryUse::kScratch));
  services_.device.Copy(copy.device_data(), value.device_data(), value.bytes(), stopper_);
  return Hold(std::move(copy));
}

absl::StatusOr<const Value*> Execution::ReadColumn(const v1::Column& column, v1::ElementType type,
                                                   bool in_place) {
  const Value* value = nullptr;
  if (column.has_result()) {
    HEARTH_ASSIGN_OR_RETURN(value, Result(column.result()));
  } else {
    HEARTH_ASSIGN_OR_RETURN(Value read, ReadSource(column, type));
    value = Hold(std::move(read));
  }
  if (value->type != type && type != v1::ELEMENT_TYPE_UNSPECIFIED) {
    return Error(v1::REASON_WRONG_TYPE, "it is ", TypeName(value->type), ", but must be ",
                 TypeName(type));
  }
  return value->exposed && !in_place ? Shelter(*value) : value;
}

absl::StatusOr<const Value*> Execution::Read(const OperandSpec& operand, bool in_place) {
  if (operand.value != nullptr) return operand.value;
  absl::StatusOr<const Value*> value = ReadColumn(*operand.column, operand.type, in_place);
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
