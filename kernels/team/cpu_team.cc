#include "kernels/team/cpu_team.h"

namespace hearth::kernels {
namespace {

// Spinning spares a short wait the cost of waking up, and takes a core from others in a long one.
// It does not yield: on a busy host that gives another process a whole time slice at each barrier.
constexpr uint64_t kSpinNanos = 20'000;
constexpr int64_t kNapNanos = 500'000'000;
// Naps are counted, not timed, so that a process that was suspended goes on.
constexpr uint64_t kMostNaps = kWaitBoundNanos / kNapNanos;

}  // namespace

bool Team::ArriveOrAwaitOpening() const {
  const auto generation = Atomic(grid_->generation);
  const uint32_t closed = generation.load(kRelaxed);
  // Releases this thread's writes; the last to arrive acquires everyone's.
  if (Atomic(grid_->arrivals).fetch_add(1, std::memory_order_acq_rel) == blocks_ - 1) return true;

  const uint64_t spin_until = ClockNanos() + kSpinNanos;
  while (generation.load() == closed && ClockNanos() < spin_until) {
  }
  for (uint64_t naps = 0; generation.load() == closed; ++naps) {
    if (naps == kMostNaps) Fault();
    ++Atomic(grid_->sleepers);
    FutexWait(grid_->generation, closed, kNapNanos);
    --Atomic(grid_->sleepers);
  }
  return false;
}

void Team::Open() const {
  (is_grid() ? grid_->opened_at : own_->opened_at) = ClockNanos();
  if (!is_grid()) return;
  AtomicStore(grid_->arrivals, 0);
  // Sequentially consistent, so that a thread about to sleep sees this or is seen here.
  ++Atomic(grid_->generation);
  if (Atomic(grid_->sleepers).load() != 0) FutexWakeAll(grid_->generation);
}

}  // namespace hearth::kernels
