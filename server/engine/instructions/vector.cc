// The host half of the instructions on vectors.
#include "server/engine/vector.h"

#include "server/engine/instructions.h"
#include "server/engine/instructions/vector_operands.h"

namespace hearth::server {
namespace {

absl::Status CreateOfValues(Execution& execution, const v1::VectorCreate& op) {
  if (op.length() != 0) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a vector takes a length or values, not both");
  }
  HEARTH_RETURN_IF_ERROR(CheckNotRepeated({"values", op.values()}));
  HEARTH_RETURN_IF_ERROR(execution.FlushAndFree());
  HEARTH_ASSIGN_OR_RETURN(const Value* values, execution.Peek({"values", op.type(), &op.values()}));
  HEARTH_RETURN_IF_ERROR(execution.ReserveHandle());
  HEARTH_ASSIGN_OR_RETURN(auto vector,
                          Vector::CopyOf(execution.services().device, *values, execution.waiter()));
  execution.CountRows(values->length);
  execution.AddHandleResult(execution.lease().AccessTo(std::move(vector)));
  return absl::OkStatus();
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::VectorCreate& op) {
  if (op.has_values()) return CreateOfValues(execution, op);
  if (op.type() == v1::ELEMENT_TYPE_UNSPECIFIED) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a vector needs a type");
  }
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  HEARTH_RETURN_IF_ERROR(execution.ReserveHandle());
  HEARTH_ASSIGN_OR_RETURN(auto vector, Vector::Zeros(execution.services().device, op.type(),
                                                     op.length(), execution.waiter()));
  execution.CountRows(op.length());
  execution.AddHandleResult(execution.lease().AccessTo(std::move(vector)));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::VectorWrite& op) {
  // An earlier instruction's operand would count as a reader, and have the vector copied.
  HEARTH_RETURN_IF_ERROR(execution.FlushAndFree());
  HEARTH_ASSIGN_OR_RETURN(const auto access,
                          execution.Find(op.vector(), v1::STRUCTURE_KIND_VECTOR));
  auto& vector = static_cast<Vector&>(*access->structure());
  if (op.values().repeat()) {
    return Error(v1::REASON_INVALID_ARGUMENT, "column values cannot repeat: it sets the length");
  }
  uint64_t offset = 0;
  if (op.has_offset()) {
    HEARTH_ASSIGN_OR_RETURN(offset, ReadCount(execution, "offset", op.offset()));
  }
  HEARTH_ASSIGN_OR_RETURN(const Value* values,
                          execution.Read({"values", vector.element_type(), &op.values()}));
  execution.CountRows(values->length);
  HEARTH_RETURN_IF_ERROR(vector.CheckRange(offset, values->length));
  return execution.WriteVector(access->structure(), offset, *values, [&] {
    if (vector.has_readers()) execution.StopReading(vector.block(), vector.memory_bytes());
    return vector.Write(execution.services().device, offset, *values, execution.waiter());
  });
}

absl::Status Issue(Execution& execution, const v1::VectorRead& op) {
  HEARTH_ASSIGN_OR_RETURN(const Value slice, execution.Read(op.slice()));
  execution.CountRows(slice.length);
  return execution.AddPart(slice, 0, slice.length);
}

}  // namespace hearth::server
