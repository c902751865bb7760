// Fold, scan and compact. Operators are associative and commutative, values have at most 16 bytes,
// and each collective ends with a barrier and returns the same value to every thread.
#pragma once

#include "kernels/combinators/block.h"
#include "kernels/combinators/map.h"

namespace hearth::kernels {
namespace scan_internal {

template <typename T, typename Load, typename Op>
HEARTH_FN T FoldInBlock(Team team, Index begin, Index end, T identity, Load load, Op op) {
  T sum = identity;
  for (Index i = begin + team.thread(); i < end; i += Team::kBlockThreads) sum = op(sum, load(i));
  return BlockScan(team, sum, identity, op).total;
}

// Where a block's share of [0, n) begins: at a whole number of warps, to keep accesses aligned.
HEARTH_FN inline Index ShareBegin(Team team, Index n, uint32_t block) {
  return Min(n, DivideUp(n, Index{team.blocks()} * 32) * 32 * block);
}

// Leaves the fold of each block's share in the partials, and returns the fold of the first
// `blocks` of them.
template <typename T, typename Load, typename Op>
HEARTH_FN T FoldShares(Team team, Index n, uint32_t blocks, T identity, Load load, Op op) {
  const T own = FoldInBlock(team, ShareBegin(team, n, team.block()),
                            ShareBegin(team, n, team.block() + 1), identity, load, op);
  T* partials = team.partials<T>();
  if (team.thread() == 0) partials[team.block()] = own;
  team.Sync();
  return FoldInBlock(team, 0, blocks, identity, [&](Index block) { return partials[block]; }, op);
}

}  // namespace scan_internal

// The fold of load(i) over [0, n).
template <typename T, typename Load, typename Op>
HEARTH_FN T Fold(Team team, Index n, T identity, Load load, Op op) {
  const T total = team.is_grid()
                      ? scan_internal::FoldShares(team, n, team.blocks(), identity, load, op)
                      : scan_internal::FoldInBlock(team, 0, n, identity, load, op);
  team.Sync();  // Frees the partials.
  return total;
}

// Calls store(i, before, value) for each i, where `value` is load(i) and `before` is the fold of
// the earlier values, and returns the fold of all. load(i) may be called twice, and store(i, ...)
// may overwrite only what load(i) alone reads.
template <typename T, typename Load, typename Op, typename Store>
HEARTH_FN T Scan(Team team, Index n, T identity, Load load, Op op, Store store) {
  T carry = identity;
  if (team.is_grid()) carry = scan_internal::FoldShares(team, n, team.block(), identity, load, op);
  const Index end = scan_internal::ShareBegin(team, n, team.block() + 1);
  for (Index first = scan_internal::ShareBegin(team, n, team.block()); first < end;
       first += Team::kBlockThreads) {
    const Index i = first + team.thread();
    const T value = i < end ? T{load(i)} : identity;
    const Scanned<T> scanned = BlockScan(team, value, identity, op);
    if (i < end) store(i, op(carry, scanned.before), value);
    carry = op(carry, scanned.total);
  }
  if (team.is_grid()) {
    const T* partials = team.partials<T>();
    carry = scan_internal::FoldInBlock(
        team, 0, team.blocks(), identity, [&](Index block) { return partials[block]; }, op);
  }
  team.Sync();
  return carry;
}

// Calls emit(i, position) for each i that is kept, with positions in order, and returns how many.
template <typename Keep, typename Emit>
HEARTH_FN Index Compact(Team team, Index n, Keep keep, Emit emit) {
  return Scan(
      team, n, Index{0}, [&](Index i) -> Index { return keep(i) ? 1 : 0; }, Plus{},
      [&](Index i, Index position, Index kept) {
        if (kept != 0) emit(i, position);
      });
}

}  // namespace hearth::kernels
