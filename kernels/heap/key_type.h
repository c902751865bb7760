// The forms of a queue's entries, which the host gives in Parameters::shape.
#pragma once

#include <cstdint>

namespace hearth::kernels::heap {

// A payload is an unsigned integer as wide as the key.
enum class KeyType : uint8_t { kU64, kI64, kF64, kU32, kI32, kF32 };

}  // namespace hearth::kernels::heap
