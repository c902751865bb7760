// The form of a queue's entries, which the host gives in Parameters::shape.
#pragma once

#include <cstdint>

#include "kernels/keys/key_type.h"

namespace hearth::kernels::heap {

inline constexpr uint32_t kMaxPayloadBytes = 256;

struct Form {
  KeyType key_type;
  bool greatest_first;
  uint16_t unused;
  // If not 0, a column of payloads is this many bytes for each row, and is of Shape::kWhole.
  // Otherwise a payload is an unsigned integer as wide as the key.
  uint32_t payload_bytes;
};
static_assert(sizeof(Form) == sizeof(uint64_t));

}  // namespace hearth::kernels::heap
