// What differs between running the machine on a GPU and on CPU threads. Any thread may call it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "kernels/machine/ring.h"

namespace hearth::server {

// The unit in which memory is mapped.
inline constexpr uint64_t kGranule = uint64_t{2} << 20;

struct BackendTraits {
  std::string name;
  // For people: the device, and why it was chosen.
  std::string detail;
  uint32_t blocks;
  uint64_t default_memory_bytes;
  kernels::Tuning tuning;
  kernels::Schedule schedule;
  // Whether the machine wakes a thread that sleeps on a reply, or the thread must look again.
  bool wakes_host;
  // A machine that has work, and ends no round for this long, is stuck.
  std::chrono::milliseconds stuck_after;
};

class Backend {
 public:
  // The machine must have parked.
  virtual ~Backend() = default;

  virtual BackendTraits& traits() = 0;

  // Zeroed memory that lasts as long as the back end, allocated before the first launch: on the
  // device, and on the host within the device's reach.
  virtual absl::StatusOr<void*> AllocateOnDevice(size_t bytes) = 0;
  virtual absl::StatusOr<void*> AllocateOnHost(size_t bytes) = 0;

  // Address space, aligned to a granule, and memory behind parts of it. These work while the kernel
  // is resident. Reserve gives null, and Map false, when there is no more. Unmap takes just what
  // one Map gave.
  virtual std::byte* Reserve(uint64_t bytes) = 0;
  virtual void Unreserve(std::byte* address, uint64_t bytes) = 0;
  virtual bool Map(std::byte* address, uint64_t bytes) = 0;
  virtual void Unmap(std::byte* address, uint64_t bytes) = 0;

  // Brings whole pages of the host's memory within the device's reach, and gives their address
  // there. Pin works while the kernel is resident. For Unpin it must have parked.
  virtual absl::StatusOr<std::byte*> Pin(std::byte* on_host, uint64_t bytes) = 0;
  virtual void Unpin(std::byte* on_host) = 0;

  // Starts the machine, after the launch before it has ended.
  virtual absl::Status Launch(const kernels::Launch& launch) = 0;
  // An error once the machine has faulted.
  virtual absl::Status Check() = 0;
};

// `threads` of 0 means one for each core that the process may use.
std::unique_ptr<Backend> OpenCpuBackend(uint32_t threads);
absl::StatusOr<std::unique_ptr<Backend>> OpenCudaBackend();

}  // namespace hearth::server
