#include "server/store/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/status_macros.h"

namespace hearth::server::store {
namespace {

constexpr size_t kFileBufferBytes = size_t{256} << 10;

}  // namespace

absl::Status FileError(const char* action, const std::string& path, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable,
          absl::StrCat("cannot ", action, " ", path, ": ", std::generic_category().message(error))};
}

File::File(System& system, int descriptor, std::string path)
    : system_(system), descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : system_(other.system_),
      descriptor_(std::exchange(other.descriptor_, -1)),
      path_(std::move(other.path_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::set_path(std::string path) { path_ = std::move(path); }

absl::Status File::Check(const char* action, int result) const {
  return result < 0 ? FileError(action, path_, errno) : absl::OkStatus();
}

absl::StatusOr<uint64_t> File::Size() const {
  struct stat about{};
  HEARTH_RETURN_IF_ERROR(Check("read", fstat(descriptor_, &about)));
  return about.st_size;
}

absl::StatusOr<size_t> File::ReadAt(uint64_t offset, char* into, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = Uninterrupted([&] {
      return pread(descriptor_, into + done, size - done, static_cast<off_t>(offset + done));
    });
    if (count < 0) return FileError("read", path_, errno);
    if (count == 0) break;
    done += count;
  }
  return done;
}

absl::Status File::WriteAt(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = Uninterrupted([&] { return system_.Write(descriptor_, bytes, offset); });
    if (count <= 0) return FileError("write", path_, count == 0 ? ENOSPC : errno);
    bytes.remove_prefix(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::Status File::Sync() {
  return Check("sync", Uninterrupted([&] { return system_.SyncFile(descriptor_); }));
}

absl::Status File::Truncate(uint64_t size) {
  return Check("truncate", Uninterrupted([&] { return system_.Truncate(descriptor_, size); }));
}

absl::Status File::Claim(uint64_t from, uint64_t to) {
  if (to <= from) return absl::OkStatus();
  const int result = Uninterrupted([&] { return system_.Allocate(descriptor_, from, to - from); });
  if (result == 0 || (errno != EOPNOTSUPP && errno != ENOSYS && errno != EINVAL)) {
    return Check("extend", result);
  }
  HEARTH_ASSIGN_OR_RETURN(const uint64_t size, Size());
  if (to - std::min(size, to) <= FreeBytes()) return absl::OkStatus();
  return FileError("extend", path_, ENOSPC);
}

absl::StatusOr<size_t> FileSource::Read(char* into, size_t size) {
  HEARTH_ASSIGN_OR_RETURN(const size_t buffered, unread_.Read(into, size));
  if (buffered > 0) return buffered;
  buffer_.resize(kFileBufferBytes);
  HEARTH_ASSIGN_OR_RETURN(const size_t count,
                          file_.ReadAt(offset_, buffer_.data(), buffer_.size()));
  offset_ += count;
  unread_ = StringSource(std::string_view(buffer_).substr(0, count));
  return unread_.Read(into, size);
}

absl::Status FileSink::Write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kFileBufferBytes) HEARTH_RETURN_IF_ERROR(Flush());
  if (bytes.size() > kFileBufferBytes) return WriteThrough(bytes);
  buffer_.append(bytes);
  return absl::OkStatus();
}

absl::Status FileSink::Flush() {
  HEARTH_RETURN_IF_ERROR(WriteThrough(buffer_));
  buffer_.clear();
  return absl::OkStatus();
}

absl::Status FileSink::WriteThrough(std::string_view bytes) {
  HEARTH_RETURN_IF_ERROR(file_.WriteAt(flushed_, bytes));
  flushed_ += bytes.size();
  return absl::OkStatus();
}

}  // namespace hearth::server::store
