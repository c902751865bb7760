// The memory behind a Buffer, a large operand or a large result.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace hearth::internal {

struct Block {
  std::shared_ptr<std::byte> data;
  size_t bytes = 0;
  // Both are 0 for ordinary memory, which is also what it is to any other lease.
  uint64_t lease = 0;
  uint64_t handle = 0;
  // A program that got no reply may still be using it, so it must not be lent again.
  mutable std::atomic<bool> spoiled = false;
};

}  // namespace hearth::internal
