// Open files. Errors name the file; a lack of space, for whatever cause, is ResourceExhausted.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/bytes.h"
#include "server/store/system.h"

namespace hearth::server::store {

// "cannot ACTION PATH: cause"
absl::Status FileError(const char* action, const std::string& path, int error);

template <typename Call>
auto Uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

class File {
 public:
  // Takes the descriptor.
  File(System& system, int descriptor, std::string path);
  File(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }
  void set_path(std::string path);

  absl::StatusOr<uint64_t> Size() const;
  // Fewer bytes only at the end of the file.
  absl::StatusOr<size_t> ReadAt(uint64_t offset, char* into, size_t size) const;
  absl::Status WriteAt(uint64_t offset, std::string_view bytes);
  absl::Status Sync();
  absl::Status Truncate(uint64_t size);
  // Makes sure that writes between the offsets will find space. On a file system that cannot set
  // blocks aside, it only checks that they are free now.
  absl::Status Claim(uint64_t from, uint64_t to);
  // Of its file system.
  uint64_t FreeBytes() const { return system_.FreeBytes(descriptor_); }

 private:
  absl::Status Check(const char* action, int result) const;

  System& system_;
  int descriptor_;
  std::string path_;
};

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const File& file) : file_(file) {}

  absl::StatusOr<size_t> Read(char* into, size_t size) override;

 private:
  const File& file_;
  uint64_t offset_ = 0;
  std::string buffer_;
  StringSource unread_{{}};
};

// Gathers small writes.
class FileSink final : public ByteSink {
 public:
  explicit FileSink(File& file, uint64_t offset = 0) : file_(file), flushed_(offset) {}

  absl::Status Write(std::string_view bytes) override;
  absl::Status Flush();
  uint64_t end() const { return flushed_ + buffer_.size(); }

 private:
  absl::Status WriteThrough(std::string_view bytes);

  File& file_;
  uint64_t flushed_;
  std::string buffer_;
};

}  // namespace hearth::server::store
