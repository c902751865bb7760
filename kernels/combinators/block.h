// Collectives over one value from each thread of a block. They overwrite the arena.
#pragma once

#include "kernels/team/team.h"

#ifdef __CUDACC__
#include <cub/block/block_scan.cuh>
#endif

namespace hearth::kernels {

struct Plus {
  template <typename T>
  HEARTH_FN T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Less {
  template <typename T>
  HEARTH_FN bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

template <typename T>
struct Scanned {
  T before;  // Over the threads before this one.
  T total;
};

template <typename T, typename Op>
HEARTH_FN Scanned<T> BlockScan([[maybe_unused]] Team team, T value, T identity,
                               [[maybe_unused]] Op op) {
#ifdef __CUDACC__
  using Scanner = cub::BlockScan<T, Team::kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  Scanned<T> scanned;
  team.SyncBlock();  // Gathers each warp, as CUB's own barriers need.
  Scanner(*team.arena<typename Scanner::TempStorage>())
      .ExclusiveScan(value, scanned.before, identity, op, scanned.total);
  team.SyncBlock();  // Frees the arena.
  return scanned;
#else
  return {identity, value};
#endif
}

}  // namespace hearth::kernels
