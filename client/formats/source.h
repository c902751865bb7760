// The bytes of a file or of standard input, unpacked, and the name that messages call them by.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hearth::formats {

struct Source {
  // A limit is a whole number of GiB, and holds both before and after unpacking.
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // The path "-" is standard input.
  static absl::StatusOr<Source> Read(const std::string& path, size_t max_bytes = kMaxBytes);
  // Undoes gzip, if that is what the bytes are.
  static absl::StatusOr<Source> Unpack(std::string name, std::string bytes,
                                       size_t max_bytes = kMaxBytes);

  std::string name;
  std::string bytes;
};

// "NAME:LINE: cause". Lines count from 1.
absl::Status LineError(absl::string_view name, size_t line, absl::string_view cause);

// A piece of a file, quoted, cut short and escaped for a message.
std::string Quote(absl::string_view piece);

}  // namespace hearth::formats
