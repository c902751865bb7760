// The sizes and names of a nest's types.
#pragma once

#include <hearth/nest_steps.h>

#include <array>
#include <cstdint>

namespace hearth::internal {

constexpr bool IsFloat(NestType type) { return type >= NestType::kF32; }

constexpr uint32_t BytesOf(NestType type) {
  constexpr std::array<uint32_t, 11> kBytes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return kBytes[static_cast<size_t>(type)];
}

constexpr const char* NameOf(NestType type) {
  constexpr std::array kNames = {"",    "i8",  "u8",  "i16", "u16", "i32",
                                 "u32", "i64", "u64", "f32", "f64"};
  return kNames[static_cast<size_t>(type)];
}

}  // namespace hearth::internal
