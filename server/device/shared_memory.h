// Host memory that a client maps and the machine reaches. It starts as zeros, cannot change its
// size, and is never used again once it is freed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "server/device/device.h"

namespace hearth::server {

class SharedMemory {
 public:
  static absl::StatusOr<std::unique_ptr<SharedMemory>> Create(Device& device, uint64_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  // No job may be using it. It waits for the machine's round to end, but for no other thread's job.
  ~SharedMemory();

  // The file that a client maps. The caller closes it, and there is no second.
  int TakeFile();
  std::byte* on_host() const { return on_host_; }
  Block& on_device() { return on_device_; }

 private:
  SharedMemory(MachineLink& link, uint64_t mapped_bytes)
      : link_(link), mapped_bytes_(mapped_bytes) {}

  MachineLink& link_;
  uint64_t mapped_bytes_;
  int file_ = -1;
  std::byte* on_host_ = nullptr;
  Block on_device_;
};

}  // namespace hearth::server
