// Shares the broker's large copies among threads.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"

namespace hearth::offload {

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
