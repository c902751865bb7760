// The CPU's Team: a pool of threads, each standing for a block. team.h describes the members.
#pragma once

#include "kernels/team/atomics.h"
#include "kernels/team/tuning.h"

namespace hearth::kernels {

// What one thread of the pool has for itself.
struct CpuBlock {
  uint64_t opened_at;
  Quad arena[kArenaBytes / sizeof(Quad)];
};

class Team {
 public:
  static constexpr uint32_t kBlockThreads = 1;

  Team(GridState& grid, Tuning tuning, CpuBlock& own, uint32_t block, uint32_t blocks)
      : grid_(&grid), own_(&own), tuning_(tuning), block_(block), blocks_(blocks) {}

  uint32_t block() const { return block_; }
  uint32_t blocks() const { return blocks_; }
  uint32_t thread() const { return 0; }
  bool is_grid() const { return grid_ != nullptr; }
  uint64_t now() const { return is_grid() ? grid_->opened_at : own_->opened_at; }
  const Tuning& tuning() const { return tuning_; }

  Team Block() const {
    Team block = *this;
    block.grid_ = nullptr;
    block.block_ = 0;
    block.blocks_ = 1;
    return block;
  }

  template <typename F>
  void Once(F f) const {
    if (!is_grid() || ArriveOrAwaitOpening()) {
      f();
      Open();
    }
  }
  template <typename F>
  void OnceOnBlock(F f) const {
    Once([&] { f(Block()); });
  }
  bool IsLastToFinish() const {
    if (!is_grid()) return true;
    const auto finishers = Atomic(grid_->finishers);
    if (finishers.fetch_add(1, std::memory_order_acq_rel) != blocks_ - 1) return false;
    finishers.store(0, kRelaxed);
    return true;
  }
  void Sync() const {
    Once([] {});
  }
  void SyncBlock() const {}

  template <typename T>
  T* arena() const {
    return reinterpret_cast<T*>(own_->arena);
  }
  GridState& grid() const { return *grid_; }
  template <typename T>
  T* partials() const {
    static_assert(sizeof(T) <= sizeof(Quad));
    return reinterpret_cast<T*>(grid_->partials);
  }

 private:
  // True at once for the last thread to arrive. For the others, false when it has called Open.
  bool ArriveOrAwaitOpening() const;
  void Open() const;

  GridState* grid_;
  CpuBlock* own_;
  Tuning tuning_;
  uint32_t block_;
  uint32_t blocks_;
};

}  // namespace hearth::kernels
