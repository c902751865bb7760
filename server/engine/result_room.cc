#include "server/engine/result_room.h"

#include <algorithm>

#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

constexpr uint64_t kAlignment = 256;

}  // namespace

bool ResultRoom::Place(size_t column, const Value& value) {
  const uint64_t offset = kernels::DivideUp(next_, kAlignment) * kAlignment;
  const uint64_t end = room_.offset_bytes() + room_.bytes();
  if (value.limbs != 0 || value.text != nullptr || offset > end ||
      value.length > (end - offset) / ElementBytes(value.type)) {
    return false;
  }
  if (column >= offsets_.size()) offsets_.resize(column + 1);
  offsets_[column] = offset;
  next_ = offset + value.bytes();
  return true;
}

void ResultRoom::Clear() {
  next_ = room_.offset_bytes();
  offsets_.clear();
}

bool ResultRoom::Deliver(size_t column, const Value& value, Device& device, Waiter& waiter,
                         v1::Column& reply) const {
  if (column >= offsets_.size() || !offsets_[column]) return false;
  const uint64_t offset = *offsets_[column];
  SharedMemory& memory = buffer_->memory();
  if (!value.on_device()) {
    std::ranges::copy(value.host_data(), memory.on_host() + offset);
  } else if (!value.exposed && value.length != 0) {
    device.Copy(memory.on_device().data() + offset, value.device_data(), value.bytes(), waiter);
  }
  v1::BufferSlice& slice = *reply.mutable_buffer();
  slice.set_buffer(room_.buffer());
  slice.set_offset_bytes(offset);
  slice.set_type(value.type);
  slice.set_length(value.length);
  return true;
}

absl::Status TakenRooms::CheckFree(uint64_t buffer, uint64_t offset, uint64_t bytes) const {
  const auto next = starts_.upper_bound({buffer, offset});
  if (bytes == 0 || next == starts_.end() || next->first.first != buffer ||
      next->second >= offset + bytes) {
    return absl::OkStatus();
  }
  return Error(v1::REASON_INVALID_ARGUMENT, bytes, " bytes from offset ", offset,
               " overlap the room at offset ", next->second, ", which is for a result");
}

absl::Status TakenRooms::Take(const v1::BufferRoom& room) {
  const uint64_t offset = room.offset_bytes();
  HEARTH_RETURN_IF_ERROR(CheckFree(room.buffer(), offset, room.bytes()));
  if (room.bytes() != 0) starts_[{room.buffer(), offset + room.bytes()}] = offset;
  return absl::OkStatus();
}

}  // namespace hearth::server
