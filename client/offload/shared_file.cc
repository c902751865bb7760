#include "client/offload/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "absl/strings/str_cat.h"

namespace hearth::offload {

absl::StatusOr<std::shared_ptr<SharedFile>> SharedFile::Create(uint64_t bytes) {
  static std::atomic<uint64_t> made = 0;
  std::shared_ptr<SharedFile> shared(new SharedFile);
  shared->file_ =
      same_host::Descriptor(memfd_create("hearth-offload", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const int file = shared->file();
  void* data = MAP_FAILED;
  if (file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) == 0 &&
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
    data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  if (data == MAP_FAILED) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "cannot make memory to share with the program: ", std::generic_category().message(errno)));
  }
  shared->id_ = ++made;
  shared->data_ = static_cast<uint8_t*>(data);
  shared->bytes_ = bytes;
  return shared;
}

SharedFile::~SharedFile() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

}  // namespace hearth::offload
