// A queue's entries, whose keys are encoded to order as unsigned words.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::heap {

// Word is uint32_t or uint64_t. The payload comes first, so that a compact entry is one number.
template <typename Word>
struct alignas(2 * sizeof(Word)) Entry {
  Word payload;
  Word key;

  HEARTH_FN bool operator<(Entry other) const {
    if constexpr (sizeof(Word) == sizeof(uint32_t)) {
      return (uint64_t{key} << 32 | payload) < (uint64_t{other.key} << 32 | other.payload);
    } else {
      return key < other.key || (key == other.key && payload < other.payload);
    }
  }
};

}  // namespace hearth::kernels::heap
