// The part of a shared buffer that a client has given for one instruction's result.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "kernels/machine/job.h"
#include "server/engine/buffer.h"

namespace hearth::server {

class ResultRoom {
 public:
  // The room is within the buffer.
  ResultRoom(std::shared_ptr<Buffer> buffer, const v1::BufferRoom& room)
      : buffer_(std::move(buffer)), room_(room), next_(room.offset_bytes()) {}

  // Finds a place for one of the result's columns, whose length may still shrink. False if it might
  // not fit.
  bool Place(size_t column, const Value& value);
  // Has the machine write a column that has a place straight into it.
  void Expose(size_t column, Value& value) const { buffer_->Expose(*offsets_[column], value); }
  void Clear();

  // Puts a column into its place, unless it is there already. False if it has none.
  bool Deliver(size_t column, const Value& value, Device& device, Waiter& waiter,
               v1::Column& reply) const;

 private:
  std::shared_ptr<Buffer> buffer_;
  const v1::BufferRoom& room_;
  uint64_t next_;
  absl::InlinedVector<std::optional<uint64_t>, kernels::kMaxOutputs> offsets_;
};

// The rooms of a program's instructions so far. Results land there at no stated moment, so no other
// room or operand from then on may share a byte with one.
class TakenRooms {
 public:
  // These ranges are within their buffers.
  absl::Status CheckFree(uint64_t buffer, uint64_t offset, uint64_t bytes) const;
  absl::Status Take(const v1::BufferRoom& room);

 private:
  // From each room's buffer and end, to its start.
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> starts_;
};

}  // namespace hearth::server
