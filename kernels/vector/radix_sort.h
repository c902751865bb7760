// A stable sort by the bytes of the keys, lowest first. Bytes in which all keys agree are skipped.
#pragma once

#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {

// Neither column is U8. Without values, theirs are empty.
struct SortWork {
  // Takes its share of the workspace.
  HEARTH_FN SortWork(Workspace& work, Words key_column, Words value_column, bool is_descending);

  Words keys;
  Words values;
  bool descending;
  Sink spare_keys;
  Sink spare_values;
  Sink counts;
};

// It uses the instruction's state and its phases from `first_phase` on, and ends in kSortedPhase.
inline constexpr uint32_t kSortedPhase = 64;
HEARTH_OUTLINED_FN Step RadixSort(Team team, Frame frame, uint32_t first_phase,
                                  const SortWork& work, void* sorted_keys, void* sorted_values);

}  // namespace hearth::kernels::vector
