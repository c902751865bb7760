// A resident vector. Its elements and their block are for the holder of its lock.
//
// Readers share its memory, and a write that finds readers copies it first. So an operand cannot
// change between an instruction's check and its use, and no instruction holds two structures.
#pragma once

#include <memory>
#include <optional>

#include "server/device/device.h"
#include "server/engine/structure.h"
#include "server/engine/turnstile.h"
#include "server/engine/value.h"

namespace hearth::server {

class Vector final : public Structure {
 public:
  // `contents` is on the device, or empty.
  explicit Vector(Value contents);
  static absl::StatusOr<std::shared_ptr<Vector>> Zeros(Device& device, v1::ElementType type,
                                                       uint64_t length, Waiter& waiter);
  static absl::StatusOr<std::shared_ptr<Vector>> CopyOf(Device& device, const Value& values,
                                                        Waiter& waiter);

  uint64_t length() const { return length_; }
  void Describe(v1::NameInfo& info) const override { info.set_length(length_); }
  uint64_t memory_bytes() const override { return length_ * ElementBytes(element_type()); }

  const Block* block() const { return contents_.block.get(); }
  // Taking a reference, unlike counting them, is ordered after the last reader's giving one up.
  bool has_readers() const { return std::shared_ptr<Block>(contents_.block).use_count() > 2; }

  absl::Status CheckRange(uint64_t offset, uint64_t length) const;
  // The elements as they are now. With no `length`, to the end.
  absl::StatusOr<Value> Slice(uint64_t offset, std::optional<uint64_t> length) const;
  absl::Status Write(Device& device, uint64_t offset, const Value& values, Waiter& waiter);

 private:
  bool Lock(Waiter& waiter) override { return turnstile_.Enter(waiter); }
  void Unlock() override { turnstile_.Leave(); }

  const uint64_t length_;
  Turnstile turnstile_;
  Value contents_;
};

// Room on the device for a column.
absl::StatusOr<Value> AllocateValue(Memory& memory, v1::ElementType type, uint64_t length,
                                    MemoryUse use);

}  // namespace hearth::server
