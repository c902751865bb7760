// A stable sort by the bytes of the keys, lowest first. Bytes in which all keys agree are skipped.
#pragma once

#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {

// A sort takes the rest of the workspace, the instruction's state, and its phases from
// `first_phase` up to this.
inline constexpr uint32_t kSortedPhase = 64;

// Neither column is U8. Without values, theirs is empty.
struct SortWork {
  Words keys;
  Words values;
  bool descending;
  void* sorted_keys;
  void* sorted_values;
  Index workspace_used;
  uint32_t first_phase;
};

// No barrier need follow.
HEARTH_FN Step RadixSort(Team team, Frame frame, const SortWork& work);

}  // namespace hearth::kernels::vector
