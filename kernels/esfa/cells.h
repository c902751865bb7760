// Making the cells of the fresh tier.
#pragma once

#include "kernels/esfa/tiers.h"

namespace hearth::kernels::esfa {

// Most settled versions have been deleted, and enough of them to repay a settle.
HEARTH_FN inline bool IsMostlyDead(Team team, const Header& header) {
  const Index held = header.handles.slots - header.handles.free_count;
  return header.settled.last_version > 2 * held + FreshLimit(team, header);
}

// Writes one node of the path of a row's cell. The cells of the rows before `slice` are whole.
// `batch` reads as a Batch does.
template <typename Rows>
HEARTH_FN void WriteCell(Frame frame, const Rows& batch, Index slice, Index row, uint32_t level) {
  const Header& header = frame.header<Header>();
  const Tiers tiers(frame);
  const auto cell_of = [&](Index of) { return static_cast<CellId>(header.fresh + of + 1); };
  const auto follows_in_slice = [&](Index of) -> Index {
    const uint32_t distance = batch.follows(of);
    return distance <= of - slice ? distance : 0;
  };

  Index top = row;
  while (follows_in_slice(top) != 0) top -= follows_in_slice(top);
  const Version outer = batch.parent(top);
  const uint32_t index = batch.index(row);
  Cell& cell = tiers.cell(cell_of(row));
  if (level == 0) {
    cell.index = index;
    cell.parent = top == row ? outer : batch.parent(row);
    cell.content = batch.content(row);
    cell.base = tiers.BaseOf(outer);
    const CellId id = tiers.CellOf(outer);
    cell.next_base = id <= header.settle.cells ? outer : tiers.cell(id).next_base;
  }

  const CellId source = tiers.NearestCell(outer, index, level);
  TrieNode node{};
  if (source != kNoCell) node = tiers.cell(source).path[level];
  cell.path[level] = node;
  const uint32_t low_digits = (1U << (level * kDigitBits)) - 1;
  uint32_t digits_set = 0;
  for (Index ancestor = row;; ancestor -= batch.follows(ancestor)) {
    const uint32_t other = batch.index(ancestor);
    const uint32_t digit = Digit(other, level);
    if (((other ^ index) & low_digits) == 0 && (digits_set >> digit & 1) == 0) {
      cell.path[level].nearest[digit] = cell_of(ancestor);
      digits_set |= 1U << digit;
    }
    if (ancestor == top) break;
  }
}

}  // namespace hearth::kernels::esfa
