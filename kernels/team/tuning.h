// What the host decides about how teams divide their work, and the memory that a grid shares.
#pragma once

#include <cstdint>

#include "kernels/team/target.h"

namespace hearth::kernels {

// One block to a multiprocessor makes the cheapest grid barrier. Twice the threads would hide more
// waits on memory, but with half the registers they spill, and measure no faster.
inline constexpr uint32_t kCudaBlockThreads = 512;
inline constexpr uint32_t kMaxBlocks = 256;

// The most results of tiles that one collective hands from block to block.
inline constexpr uint32_t kMostTileSums = 16 * 1024;

// Scratch that the threads of one block share. More would come out of the L1 cache, and would not
// fit on every Ampere card.
inline constexpr uint32_t kArenaBytes = 96 * 1024;
// On the GPU the team's own words precede the arena.
inline constexpr uint32_t kCudaSharedBytes = kArenaBytes + 128;

// A wait inside the machine that lasts this long is a fault. It allows for debugging tools.
inline constexpr uint64_t kWaitBoundNanos = 120'000'000'000;

struct Tuning {
  // The most items that one block takes on. Past this, the grid repays its dearer barrier.
  uint32_t block_items;
  // The most items in one step: long enough to hide a barrier, short enough to pause.
  uint32_t step_items;
  // For tests: structures use their least sizes, so that small programs cross every boundary, and
  // CPU teams visit items out of order.
  bool tiny;
};

// The words of the grid's barrier, a cache line each, and a value from each block for collectives.
struct GridState {
  alignas(128) uint32_t arrivals;
  alignas(128) uint32_t finishers;
  // When the barrier last opened. It only rises, so a change is the signal to go on.
  alignas(128) uint64_t opened_at;
  alignas(128) uint32_t generation;  // The CPU's signal: a futex has 32 bits.
  uint32_t sleepers;
  alignas(128) Quad partials[kMaxBlocks];
  // A word that each block can poll without slowing the others.
  struct alignas(128) Signal {
    uint64_t value;
  } signals[kMaxBlocks];
  // Counts the collectives that have used `tile_sums`, and so tells their entries apart.
  alignas(128) uint64_t epoch;
  alignas(128) Quad tile_sums[kMostTileSums];
  // For a collective that hands its results on at a barrier, and so needs no epoch.
  alignas(128) uint64_t piece_sums[kMostTileSums];
};

}  // namespace hearth::kernels
