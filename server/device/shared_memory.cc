#include "server/device/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

namespace hearth::server {

absl::StatusOr<std::unique_ptr<SharedMemory>> SharedMemory::Create(Device& /*device*/,
                                                                   uint64_t bytes) {
  std::unique_ptr<SharedMemory> memory(new SharedMemory);
  const int file = memory->file_ = memfd_create("hearth-buffer", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0 ||
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return absl::ResourceExhaustedError(std::strerror(errno));
  }
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0);
  if (address == MAP_FAILED) return absl::ResourceExhaustedError(std::strerror(errno));
  memory->on_host_ = static_cast<std::byte*>(address);
  memory->on_device_ = Block::Borrow(memory->on_host_, bytes);
  return memory;
}

SharedMemory::~SharedMemory() {
  if (on_host_ != nullptr) munmap(on_host_, on_device_.bytes());
  if (file_ >= 0) close(file_);
}

int SharedMemory::TakeFile() { return std::exchange(file_, -1); }

}  // namespace hearth::server
