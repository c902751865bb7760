#include "server/engine/vector.h"

#include <utility>

#include "server/engine/job.h"
#include "server/status_macros.h"

namespace hearth::server {

absl::StatusOr<Value> AllocateValue(Memory& memory, v1::ElementType type, uint64_t length,
                                    MemoryUse use) {
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(length, ElementBytes(type), &bytes)) bytes = UINT64_MAX;
  Block block = memory.Allocate(bytes, use);
  if (!block) return OutOfMemoryError(memory, bytes);
  return Value{.type = type, .length = length, .block = std::make_shared<Block>(std::move(block))};
}

Vector::Vector(Value contents)
    : Structure(v1::STRUCTURE_KIND_VECTOR, contents.type),
      length_(contents.length),
      contents_(std::move(contents)) {}

absl::StatusOr<std::shared_ptr<Vector>> Vector::Zeros(Device& device, v1::ElementType type,
                                                      uint64_t length, Waiter& waiter) {
  HEARTH_ASSIGN_OR_RETURN(Value zeros,
                          AllocateValue(device.memory(), type, length, MemoryUse::kVector));
  device.Clear(zeros.device_data(), zeros.bytes(), waiter);
  return std::make_shared<Vector>(std::move(zeros));
}

absl::StatusOr<std::shared_ptr<Vector>> Vector::CopyOf(Device& device, const Value& values,
                                                       Waiter& waiter) {
  HEARTH_ASSIGN_OR_RETURN(
      Value room, AllocateValue(device.memory(), values.type, values.length, MemoryUse::kVector));
  auto vector = std::make_shared<Vector>(std::move(room));
  HEARTH_RETURN_IF_ERROR(vector->Write(device, 0, values, waiter));
  return vector;
}

absl::Status Vector::CheckRange(uint64_t offset, uint64_t length) const {
  if (offset <= length_ && length <= length_ - offset) return absl::OkStatus();
  return Error(v1::REASON_OUT_OF_RANGE, length, " elements from offset ", offset,
               " pass the end of a vector of ", length_);
}

absl::StatusOr<Value> Vector::Slice(uint64_t offset, std::optional<uint64_t> length) const {
  if (!length) length = length_ - std::min(offset, length_);
  HEARTH_RETURN_IF_ERROR(CheckRange(offset, *length));
  Value slice = contents_;
  slice.offset += offset * ElementBytes(slice.type);
  slice.length = *length;
  return slice;
}

absl::Status Vector::Write(Device& device, uint64_t offset, const Value& values, Waiter& waiter) {
  HEARTH_RETURN_IF_ERROR(CheckRange(offset, values.length));
  if (values.length == 0) return absl::OkStatus();
  if (has_readers()) {
    HEARTH_ASSIGN_OR_RETURN(
        Value copy, AllocateValue(device.memory(), contents_.type, length_, MemoryUse::kVector));
    if (values.length != length_) {
      device.Copy(copy.device_data(), contents_.device_data(), copy.bytes(), waiter);
    }
    contents_ = std::move(copy);
  }
  std::byte* to = contents_.device_data() + offset * ElementBytes(values.type);
  if (values.on_device()) {
    device.Copy(to, values.device_data(), values.bytes(), waiter);
  } else {
    device.Upload(to, values.host_data(), waiter);
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
