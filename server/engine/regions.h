// The memory of one structure: the host's side of kernels::Job::regions. Only the thread that runs
// the structure's job may use it, except for its two sizes.
#pragma once

#include <array>
#include <atomic>

#include "kernels/machine/job.h"
#include "server/device/memory.h"

namespace hearth::server {

class Regions {
 public:
  // There may be no header. `poison` fills new scratch with a pattern, for tests.
  Regions(Memory& memory, MemoryUse use, Block header, bool poison);

  // Gives the next job some scratch from its start, if there is the memory.
  void Prepare(int region, uint64_t bytes);
  // Describes the regions to a new job. A lengthy one starts with the scratch that the last needed,
  // up to a small size, which spares it asking.
  void Begin(kernels::Job& job, bool lengthy);
  // Notes what a job that has come back has trimmed.
  void Update(const kernels::Job& job);
  // Gives a job at least `bytes` in a region, and the grant that prepares them. False if there is
  // no memory.
  bool Grow(int region, uint64_t bytes, kernels::Job& job);
  // Frees the scratch.
  void End();

  // As of the last job's end, and as of now, with the scratch.
  uint64_t held_bytes() const { return held_bytes_; }
  uint64_t working_bytes() const { return working_bytes_; }

 private:
  // What to give a region that needs `bytes`, if there is room.
  uint64_t Ample(int region, uint64_t bytes) const;
  // Leaves the old block in `moved_from_` if the contents must move.
  bool Enlarge(int region, uint64_t bytes);
  void CountBytes();

  Memory& memory_;
  MemoryUse use_;
  bool poison_;
  std::array<Block, kernels::kRegions> blocks_;
  // How much of each block the machine has been given. Between jobs, what the scratch was.
  std::array<uint64_t, kernels::kRegions> bytes_{};
  // Kept until the machine has copied from it.
  Block moved_from_;
  std::atomic<uint64_t> held_bytes_;
  std::atomic<uint64_t> working_bytes_;
};

}  // namespace hearth::server
