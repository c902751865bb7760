// A column inside the daemon, and its conversion from and to the protocol's forms.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "hearth/v1/column.pb.h"
#include "server/device/memory.h"

namespace hearth::server {

inline constexpr v1::ElementType kU8 = v1::ELEMENT_TYPE_U8;
inline constexpr v1::ElementType kU32 = v1::ELEMENT_TYPE_U32;
inline constexpr v1::ElementType kU64 = v1::ELEMENT_TYPE_U64;
inline constexpr v1::ElementType kF64 = v1::ELEMENT_TYPE_F64;

// 0 for ELEMENT_TYPE_UNSPECIFIED.
uint64_t ElementBytes(v1::ElementType type);
std::string TypeName(v1::ElementType type);

struct Value {
  static Value OfNumber(uint64_t number) {
    return {.type = kU64, .length = 1, .owned = {reinterpret_cast<char*>(&number), sizeof number}};
  }
  static Value OfNumber(uint32_t number) {
    return {.type = kU32, .length = 1, .owned = {reinterpret_cast<char*>(&number), sizeof number}};
  }

  uint64_t bytes() const { return length * ElementBytes(type); }
  bool on_device() const { return block != nullptr; }
  std::byte* device_data() const { return block->data() + offset; }
  std::span<const std::byte> host_data() const {
    return std::as_bytes(std::span(borrowed != nullptr ? *borrowed : owned));
  }
  // Of a column of this type on the host.
  template <typename T = uint64_t>
  T number(uint64_t row) const {
    T number = 0;
    std::memcpy(&number, host_data().data() + row * sizeof number, sizeof number);
    return number;
  }

  v1::ElementType type = kU64;
  // While pending, the most that it can be.
  uint64_t length = 0;

  // The elements are in one of three places: here, in the program, or on the device.
  std::string owned;
  const std::string* borrowed = nullptr;
  std::shared_ptr<Block> block;
  uint64_t offset = 0;
  // The block is a shared buffer, which its client may change at any moment.
  bool exposed = false;

  // While the instruction that makes the value waits to be sent: its place in the run, and which of
  // its outputs this is.
  bool pending = false;
  uint16_t call = 0;
  uint8_t output = 0;
  // Though pending, it will have just this length unless its instruction fails.
  bool exact = false;

  // If not 0, each `limbs` elements are one large integer, least significant first.
  uint32_t limbs = 0;
  // If set, the column is this text, and `length` is the room that it takes in a reply.
  std::shared_ptr<v1::TextList> text;
};

// A list or packed column, as values of `type`, or of its own type if that is unspecified. It may
// borrow from the column.
absl::StatusOr<Value> ReadLiteral(const v1::Column& column, v1::ElementType type);

// The most bytes that one element takes in a reply.
uint64_t ReplyBytesEach(const Value& value, bool packed);

// Writes a value that is on the host. It may take the value's bytes.
void WriteColumn(Value& value, bool packed, v1::Column& column);

}  // namespace hearth::server
