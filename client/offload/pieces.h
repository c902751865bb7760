// Shares the broker's long jobs among threads.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"

namespace hearth::offload {

// Calls `work` for each number below `count`, on up to so many threads. It must not throw.
void ShareOut(size_t count, uint64_t most_threads, absl::FunctionRef<void(size_t)> work);

struct Piece {
  // Which of the sizes it is part of.
  size_t item;
  // A multiple of the page's size.
  uint64_t start;
  uint64_t bytes;
};

// Cuts each of the sizes into pieces, and returns when `work` has been done for them all.
void ForEachPiece(std::span<const uint64_t> sizes, absl::FunctionRef<void(const Piece&)> work);

}  // namespace hearth::offload
