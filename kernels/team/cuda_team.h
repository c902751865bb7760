// The GPU's Team: the resident grid, or one of its blocks. team.h describes the members.
//
// A grid barrier empties the L1 cache, and with it each thread's stack. So a Team is one register,
// and what it needs is in shared memory.
#pragma once

#include "kernels/team/atomics.h"
#include "kernels/team/tuning.h"

namespace hearth::kernels {

struct SharedMemory {
  GridState* grid;
  Tuning tuning;
  uint64_t block_opened_at;
  uint64_t grid_opened_at;
  bool came_last;
  alignas(128) Quad arena[kArenaBytes / sizeof(Quad)];
};
static_assert(sizeof(SharedMemory) == kCudaSharedBytes);

HEARTH_FN inline SharedMemory& Shared() {
  extern __shared__ Quad hearth_shared_memory[];
  return *reinterpret_cast<SharedMemory*>(hearth_shared_memory);
}

// Unlike __syncthreads, this does not trust a warp to arrive in one piece. After deeply nested
// branches, nvcc 13.0's code can bring it there in two, and the block's warps then fall out of
// step.
HEARTH_FN inline void Barrier() { __barrier_sync(0); }

class Team {
 public:
  static constexpr uint32_t kBlockThreads = kCudaBlockThreads;

  // Every thread calls this at the start of the kernel.
  HEARTH_FN static Team Grid(GridState& grid, Tuning tuning) {
    if (threadIdx.x == 0) {
      Shared().grid = &grid;
      Shared().tuning = tuning;
      Shared().grid_opened_at = AtomicLoad(grid.opened_at);
    }
    Barrier();
    return Team(true);
  }
  HEARTH_FN Team Block() const { return Team(false); }

  HEARTH_FN uint32_t block() const { return is_grid() ? blockIdx.x : 0; }
  HEARTH_FN uint32_t blocks() const { return is_grid() ? gridDim.x : 1; }
  HEARTH_FN uint32_t thread() const { return threadIdx.x; }
  HEARTH_FN bool is_grid() const { return is_grid_; }
  HEARTH_FN uint64_t now() const {
    return is_grid() ? Shared().grid_opened_at : Shared().block_opened_at;
  }
  HEARTH_FN const Tuning& tuning() const { return Shared().tuning; }

  template <typename F>
  HEARTH_FN void Once(F f) const {
    Barrier();
    if (thread() < kWarpThreads && (!is_grid() || ArriveOrAwaitOpening()) && thread() == 0) {
      f();
      Open();
    }
    Barrier();
  }
  template <typename F>
  HEARTH_FN void OnceOnBlock(F f) const {
    Barrier();
    if (is_grid()) {
      if (thread() < kWarpThreads) Shared().came_last = ArriveOrAwaitOpening();
      Barrier();
      if (!Shared().came_last) return;
    }
    f(Block());
    if (is_grid()) Barrier();
    if (thread() == 0) Open();
    Barrier();
  }
  HEARTH_FN bool IsLastToFinish() const {
    Barrier();
    if (!is_grid()) return true;
    if (thread() == 0) {
      const auto finishers = Atomic(grid().finishers);
      Shared().came_last = finishers.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
      if (Shared().came_last) finishers.store(0, kRelaxed);
    }
    Barrier();
    return Shared().came_last;
  }
  HEARTH_FN void Sync() const {
    Once([] {});
  }
  HEARTH_FN void SyncBlock() const { Barrier(); }

  template <typename T>
  HEARTH_FN T* arena() const {
    return reinterpret_cast<T*>(Shared().arena);
  }
  template <typename T>
  HEARTH_FN T* partials() const {
    static_assert(sizeof(T) <= sizeof(Quad));
    return reinterpret_cast<T*>(InDeviceMemory(Shared().grid).partials);
  }
  HEARTH_FN GridState& grid() const { return InDeviceMemory(Shared().grid); }
  HEARTH_FN uint64_t& signal(uint32_t block) const {
    return InDeviceMemory(Shared().grid).signals[block].value;
  }

 private:
  static constexpr uint32_t kWarpThreads = 32;

  HEARTH_FN explicit Team(bool is_grid) : is_grid_(is_grid) {}

  // True at once for the last block to arrive. For the others, false when it has opened the grid.
  //
  // A whole warp waits. If one lane did, the others would in time be let go without it, and the
  // warp would run what follows in two pieces, at half the speed.
  HEARTH_OUTLINED_FN static bool ArriveOrAwaitOpening() {
    GridState& grid = InDeviceMemory(Shared().grid);
    const uint64_t closed_at = Shared().grid_opened_at;
    uint32_t earlier = 0;
    // Releases this block's writes; the last to arrive acquires everyone's.
    if (threadIdx.x == 0) earlier = Atomic(grid.arrivals).fetch_add(1, cuda::memory_order_acq_rel);
    if (__shfl_sync(kWholeWarp, earlier, 0) == gridDim.x - 1) return true;
    uint64_t opened_at;
    SpinUntil([&] {
      opened_at = Atomic(grid.opened_at).load(cuda::memory_order_acquire);
      return opened_at != closed_at;
    });
    Shared().grid_opened_at = opened_at;
    return false;
  }

  HEARTH_FN void Open() const {
    if (is_grid()) {
      OpenGrid();
    } else {
      Shared().block_opened_at = ClockNanos();
    }
  }

  HEARTH_OUTLINED_FN static void OpenGrid() {
    GridState& grid = InDeviceMemory(Shared().grid);
    const uint64_t opened_at = Max(ClockNanos(), Shared().grid_opened_at + 1);
    Shared().grid_opened_at = opened_at;
    AtomicStore(grid.arrivals, 0);
    Atomic(grid.opened_at).store(opened_at, cuda::memory_order_release);
  }

  bool is_grid_;
};

}  // namespace hearth::kernels
