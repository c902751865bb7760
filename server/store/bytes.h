// Where the bytes of a file come from and go to: a disk, a stream or memory.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hearth::server::store {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Reads between 1 and `size` bytes, or 0 at the end.
  virtual absl::StatusOr<size_t> Read(char* into, size_t size) = 0;
};

class ByteSink {
 public:
  virtual ~ByteSink() = default;
  // Takes all the bytes, which may be very few or a whole record.
  virtual absl::Status Write(std::string_view bytes) = 0;
};

class StringSource final : public ByteSource {
 public:
  explicit StringSource(std::string_view bytes) : rest_(bytes) {}

  absl::StatusOr<size_t> Read(char* into, size_t size) override {
    const size_t count = rest_.copy(into, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

class StringSink final : public ByteSink {
 public:
  absl::Status Write(std::string_view bytes) override {
    bytes_.append(bytes);
    return absl::OkStatus();
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace hearth::server::store
