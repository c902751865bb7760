// A column buffer that is shared with a client. Its lease holds it by a handle, and each value in
// it keeps it too, so it outlives the instructions that use it.
//
// The client may change it at any moment. So a value in it is `exposed`, and is copied before any
// instruction sees it, unless that instruction reads each element once and checks it afterwards.
#pragma once

#include <cstdint>
#include <memory>

#include "server/device/shared_memory.h"
#include "server/engine/budget.h"
#include "server/engine/structure.h"
#include "server/engine/value.h"

namespace hearth::server {

// Charges for memory that is shared with a client.
absl::Status ChargeForSharing(Charge& charge, uint64_t bytes);

class Buffer final : public Structure, public std::enable_shared_from_this<Buffer> {
 public:
  static absl::StatusOr<std::shared_ptr<Buffer>> Create(Device& device, Budget& budget,
                                                        uint64_t bytes);
  Buffer(Charge charge, std::unique_ptr<SharedMemory> memory, uint64_t bytes);

  SharedMemory& memory() { return *memory_; }
  uint64_t memory_bytes() const override { return bytes_; }

  absl::Status CheckRange(uint64_t offset, uint64_t bytes) const;
  // A short slice is copied at once.
  absl::StatusOr<Value> Read(const v1::BufferSlice& slice);
  // Makes the elements from `offset` on the value's own. They must be in range.
  void Expose(uint64_t offset, Value& value);

 private:
  Charge charge_;
  std::unique_ptr<SharedMemory> memory_;
  uint64_t bytes_;
};

}  // namespace hearth::server
