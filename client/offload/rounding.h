// Whole pages, blocks and lines.
#pragma once

#include <cstdint>

namespace hearth::offload {

inline constexpr uint64_t kPageBytes = 4096;

constexpr uint64_t RoundDown(uint64_t n, uint64_t unit) { return n / unit * unit; }
constexpr uint64_t RoundUp(uint64_t n, uint64_t unit) { return RoundDown(n + unit - 1, unit); }

}  // namespace hearth::offload
