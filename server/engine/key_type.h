// The element types that can be keys, as the machine names them.
#pragma once

#include "absl/status/statusor.h"
#include "kernels/keys/key_type.h"
#include "server/engine/error.h"
#include "server/engine/value.h"

namespace hearth::server {

inline absl::StatusOr<kernels::KeyType> ToKeyType(v1::ElementType type) {
  switch (type) {
    case v1::ELEMENT_TYPE_U64:
      return kernels::KeyType::kU64;
    case v1::ELEMENT_TYPE_I64:
      return kernels::KeyType::kI64;
    case v1::ELEMENT_TYPE_F64:
      return kernels::KeyType::kF64;
    case v1::ELEMENT_TYPE_U32:
      return kernels::KeyType::kU32;
    case v1::ELEMENT_TYPE_I32:
      return kernels::KeyType::kI32;
    case v1::ELEMENT_TYPE_F32:
      return kernels::KeyType::kF32;
    default:
      return Error(v1::REASON_WRONG_TYPE, "keys cannot be ", TypeName(type));
  }
}

}  // namespace hearth::server
