// The GPU's Team: the resident grid, or one of its blocks. team.h describes the members.
#pragma once

#include "kernels/team/atomics.h"
#include "kernels/team/tuning.h"

namespace hearth::kernels {

struct SharedMemory {
  uint64_t block_opened_at;
  uint64_t grid_opened_at;
  Quad arena[kArenaBytes / sizeof(Quad)];
};
static_assert(sizeof(SharedMemory) == kCudaSharedBytes);

HEARTH_FN inline SharedMemory& Shared() {
  extern __shared__ Quad hearth_shared_memory[];
  return *reinterpret_cast<SharedMemory*>(hearth_shared_memory);
}

class Team {
 public:
  static constexpr uint32_t kBlockThreads = kCudaBlockThreads;

  // The whole grid. Every thread makes one at the start of the kernel.
  HEARTH_FN Team(GridState& grid, Tuning tuning) : grid_(&grid), tuning_(tuning) {
    if (thread() == 0) Shared().grid_opened_at = AtomicLoad(grid.opened_at);
  }

  HEARTH_FN uint32_t block() const { return is_grid() ? blockIdx.x : 0; }
  HEARTH_FN uint32_t blocks() const { return is_grid() ? gridDim.x : 1; }
  HEARTH_FN uint32_t thread() const { return threadIdx.x; }
  HEARTH_FN bool is_grid() const { return grid_ != nullptr; }
  HEARTH_FN uint64_t now() const {
    return is_grid() ? Shared().grid_opened_at : Shared().block_opened_at;
  }
  HEARTH_FN const Tuning& tuning() const { return tuning_; }

  HEARTH_FN Team Block() const {
    Team block = *this;
    block.grid_ = nullptr;
    return block;
  }

  template <typename F>
  HEARTH_FN void Once(F f) const {
    __syncthreads();
    if (thread() == 0) {
      if (!is_grid() || Arrive()) {
        f();
        Open();
      } else {
        AwaitOpening();
      }
    }
    __syncthreads();
  }
  HEARTH_FN void Sync() const {
    Once([] {});
  }
  HEARTH_FN void SyncBlock() const { __syncthreads(); }

  template <typename T>
  HEARTH_FN T* arena() const {
    return reinterpret_cast<T*>(Shared().arena);
  }
  template <typename T>
  HEARTH_FN T* partials() const {
    static_assert(sizeof(T) <= sizeof(Quad));
    return reinterpret_cast<T*>(grid_->partials);
  }

 private:
  // Releases this block's writes; the last to arrive acquires everyone's.
  HEARTH_FN bool Arrive() const {
    return Atomic(grid_->arrivals).fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
  }

  HEARTH_FN void Open() const {
    SharedMemory& shared = Shared();
    if (!is_grid()) {
      shared.block_opened_at = ClockNanos();
      return;
    }
    shared.grid_opened_at = Max(ClockNanos(), shared.grid_opened_at + 1);
    AtomicStore(grid_->arrivals, 0);
    Atomic(grid_->opened_at).store(shared.grid_opened_at, cuda::memory_order_release);
  }

  HEARTH_FN void AwaitOpening() const {
    SharedMemory& shared = Shared();
    uint64_t opened_at;
    SpinUntil([&] {
      opened_at = Atomic(grid_->opened_at).load(cuda::memory_order_acquire);
      return opened_at != shared.grid_opened_at;
    });
    shared.grid_opened_at = opened_at;
  }

  GridState* grid_;
  Tuning tuning_;
};

}  // namespace hearth::kernels
