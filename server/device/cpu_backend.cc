// The machine on a pool of threads, over memory from mmap.
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "kernels/machine/machine.h"
#include "server/device/backend.h"

namespace hearth::server {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;

uint32_t UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT(&cores);
}

// The host's memory, or the container's share of it.
uint64_t UsableMemory() {
  const uint64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  uint64_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, physical) : physical;
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(uint32_t threads)
      : traits_{.name = "cpu",
                .detail = absl::StrCat(threads, threads == 1 ? " thread" : " threads"),
                .blocks = threads,
                .default_memory_bytes = UsableMemory() / 2,
                .tuning = {.block_items = 1024, .step_items = 16384 * threads},
                // An idle machine spins on a core that clients may want, so it parks soon.
                .schedule = {.block_slice_nanos = 200'000,
                             .grid_slice_nanos = 1'000'000,
                             .idle_nanos = 1'000'000,
                             .resident_nanos = UINT64_MAX,
                             .alone_jobs = 4,
                             .resumed_jobs = threads},
                .wakes_host = true,
                // Its threads may get little of a busy host.
                .stuck_after = std::chrono::minutes(4)} {
    for (uint32_t block = 0; block < threads; ++block) {
      threads_.emplace_back([this, block] { Serve(block); });
    }
  }

  ~CpuBackend() override {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    for (const auto& [address, bytes] : fixed_) munmap(address, bytes);
  }

  BackendTraits& traits() override { return traits_; }

  absl::StatusOr<void*> AllocateOnDevice(size_t bytes) override { return AllocateOnHost(bytes); }

  absl::StatusOr<void*> AllocateOnHost(size_t bytes) override {
    void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
    if (address == MAP_FAILED) return absl::ResourceExhaustedError("no memory for the machine");
    fixed_.emplace_back(address, bytes);
    return address;
  }

  std::byte* Reserve(uint64_t bytes) override {
    void* space = mmap(nullptr, bytes + kGranule, PROT_NONE, kAnonymous | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED) return nullptr;
    const uint64_t lead = -reinterpret_cast<uintptr_t>(space) % kGranule;
    std::byte* address = static_cast<std::byte*>(space) + lead;
    if (lead != 0) munmap(space, lead);
    munmap(address + bytes, kGranule - lead);
    return address;
  }

  void Unreserve(std::byte* address, uint64_t bytes) override { munmap(address, bytes); }

  bool Map(std::byte* address, uint64_t bytes) override {
    if (mprotect(address, bytes, PROT_READ | PROT_WRITE) != 0) return false;
    madvise(address, bytes, MADV_HUGEPAGE);  // Tables are read at random.
    return true;
  }

  void Unmap(std::byte* address, uint64_t bytes) override {
    madvise(address, bytes, MADV_DONTNEED);
    mprotect(address, bytes, PROT_NONE);
  }

  absl::StatusOr<std::byte*> Pin(std::byte* on_host, uint64_t /*bytes*/) override {
    return on_host;
  }
  void Unpin(std::byte* /*on_host*/) override {}

  absl::Status Launch(const kernels::Launch& launch) override {
    {
      const std::lock_guard lock(mutex_);
      launch_ = launch;
    }
    changed_.notify_all();
    return absl::OkStatus();
  }

  // A fault on the CPU ends the process by itself.
  absl::Status Check() override { return absl::OkStatus(); }

 private:
  void Serve(uint32_t block) {
    const auto own = std::make_unique<kernels::CpuBlock>();
    kernels::Launch launch{};
    for (;;) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closing_ || launch_.serial != launch.serial; });
        if (launch_.serial == launch.serial) return;
        launch = launch_;
      }
      const kernels::Team grid(launch.machine->grid, launch.tuning, *own, block, traits_.blocks);
      kernels::RunMachine(grid, launch);
    }
  }

  BackendTraits traits_;
  std::vector<std::pair<void*, size_t>> fixed_;
  std::mutex mutex_;
  std::condition_variable changed_;
  kernels::Launch launch_{};
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace

std::unique_ptr<Backend> OpenCpuBackend(uint32_t threads) {
  return std::make_unique<CpuBackend>(
      std::clamp(threads == 0 ? UsableCores() : threads, 1U, kernels::kMaxBlocks));
}

}  // namespace hearth::server
