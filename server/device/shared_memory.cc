#include "server/device/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "server/device/machine_link.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

absl::Status HostRefusal() {
  return absl::ResourceExhaustedError(std::generic_category().message(errno));
}

}  // namespace

absl::StatusOr<std::unique_ptr<SharedMemory>> SharedMemory::Create(Device& device, uint64_t bytes) {
  const uint64_t page = sysconf(_SC_PAGESIZE);
  const uint64_t mapped = kernels::DivideUp(bytes, page) * page;
  std::unique_ptr<SharedMemory> memory(new SharedMemory(device.link(), mapped));
  const int file = memory->file_ = memfd_create("hearth-buffer", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0 ||
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return HostRefusal();
  }
  void* address = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) return HostRefusal();
  memory->on_host_ = static_cast<std::byte*>(address);
  // Huge pages are quicker to pin and to reach, where the host allows them. A kernel too old to
  // populate gives each page at its first use.
  madvise(address, mapped, MADV_HUGEPAGE);
  if (madvise(address, mapped, MADV_POPULATE_WRITE) != 0 && (errno == ENOMEM || errno == EFAULT)) {
    return HostRefusal();
  }
  HEARTH_ASSIGN_OR_RETURN(std::byte* const on_device,
                          memory->link_.backend().Pin(memory->on_host_, mapped));
  memory->on_device_ = Block::Borrow(on_device, bytes);
  return memory;
}

SharedMemory::~SharedMemory() {
  if (on_device_) link_.Unpin(on_host_);
  if (on_host_ != nullptr) munmap(on_host_, mapped_bytes_);
  if (file_ >= 0) close(file_);
}

int SharedMemory::TakeFile() { return std::exchange(file_, -1); }

}  // namespace hearth::server
