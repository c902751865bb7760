// The types of key by which structures order their contents.
#pragma once

#include <cstdint>

#include "kernels/team/target.h"

namespace hearth::kernels {

enum class KeyType : uint8_t { kU64, kI64, kF64, kU32, kI32, kF32 };

HEARTH_FN inline bool IsCompact(KeyType type) {
  return type == KeyType::kU32 || type == KeyType::kI32 || type == KeyType::kF32;
}

HEARTH_FN inline bool IsFloat(KeyType type) {
  return type == KeyType::kF64 || type == KeyType::kF32;
}

}  // namespace hearth::kernels
