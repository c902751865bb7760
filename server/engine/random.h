// Numbers that a client cannot guess, and that differ from boot to boot.
#pragma once

#include <cstdint>
#include <random>

namespace hearth::server {

inline uint64_t RandomBits() {
  thread_local std::random_device source;
  return std::uniform_int_distribution<uint64_t>()(source);
}

}  // namespace hearth::server
