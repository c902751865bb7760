// A single: a program of just one lookup, update, insert or delete, of one row, on a structure that
// it gives by handle, with its result packed. Such programs come by the million, so their encoding
// is read and their reply written here, with no message in between.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "hearth/v1/program.pb.h"
#include "server/engine/value.h"

namespace hearth::server {

// A column of one value.
struct Scalar {
  // Makes `value` this, if it is of that type, or is a whole number that the type holds.
  bool CopyTo(v1::ElementType to, Value& value) const;

  bool present = false;
  // Unspecified: a number from a list, which is not negative.
  v1::ElementType type = v1::ELEMENT_TYPE_UNSPECIFIED;
  uint64_t bits = 0;
};

struct Single {
  v1::Instruction::OperationCase operation = v1::Instruction::OPERATION_NOT_SET;
  uint64_t structure = 0;
  // In the order of their fields.
  std::array<Scalar, 3> operands;
  uint64_t lease = 0;
  uint64_t sequence = 0;
  uint64_t received_through = 0;
  uint64_t timeout_micros = 0;
  absl::InlinedVector<uint64_t, 4> awaited;
};

inline constexpr size_t kMostSingleBytes = 256;

// Nothing, unless the program is a single with each field in order, once, as protobuf writes them.
std::optional<Single> ParseSingle(std::span<const uint8_t> encoding);

// An encoded v1::Results.
class SingleReply {
 public:
  static constexpr size_t kMostBytes = 40;

  // Of one result, with at most two columns of at most one element.
  explicit SingleReply(std::span<const Value> columns);

  std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, kMostBytes> bytes_;
  size_t size_ = 0;
};

}  // namespace hearth::server
