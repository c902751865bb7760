// The small files that configure access: tokens, certificates and keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::server {

inline constexpr uint64_t kMostSmallFileBytes = 4 << 20;

// A secret file that others may read or change is logged as a warning.
enum class Secrecy : uint8_t { kPublic, kSecret };

absl::StatusOr<std::string> ReadSmallFile(const std::filesystem::path& path, Secrecy secrecy);

// INVALID_ARGUMENT, naming the file.
absl::Status BadFile(const std::filesystem::path& path, const std::string& cause);

}  // namespace hearth::server
