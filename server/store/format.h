// The layout of log segments, snapshots and save files: a file header, then frames. Integers are
// little-endian, and checksums are zlib's CRC-32.
//
//   file header   magic[8]  version:4  kind:4  first number:8  checksum:4
//   frame         type:4  length:4  number:8  unsynced:4  payload checksum:4  checksum:4  payload
//
// A frame's last checksum covers the 24 bytes before it, and starts from the file header's, so that
// a frame of another file, which a payload may hold, is not taken for one of this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hearth::server::store {

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr size_t kFileHeaderBytes = 28;
inline constexpr size_t kFrameHeaderBytes = 28;
// A column of 1 GiB, with room for what describes it.
inline constexpr uint64_t kMaxRecordBytes = uint64_t{1088} << 20;

enum class FileKind : uint32_t { kLog = 1, kSnapshot = 2, kSave = 3 };

// Only records have a payload. The others bear the number that the next record would.
enum class FrameType : uint32_t {
  kRecord = 1,
  // Ends a snapshot or a save file. In a log it marks a clean stop, and more may follow.
  kClosing = 2,
  // Ends a log segment that has a successor.
  kContinued = 3,
};

struct FileHeader {
  FileKind kind;
  // Of the first record; the rest are consecutive.
  uint64_t first_number;
};

struct FrameHeader {
  FrameType type;
  uint32_t length;
  uint64_t number;
  // In a log: how many records before this frame were not yet synced when it was written.
  uint32_t unsynced;
  uint32_t payload_checksum;
};

uint32_t Checksum(std::string_view bytes, uint32_t seed = 0);

std::string Encode(const FileHeader& header);
// The status says what is wrong, but not in which file.
absl::StatusOr<FileHeader> DecodeFileHeader(std::string_view bytes, FileKind expected);

// What the checksums of a file's frame headers start from.
uint32_t FrameSeed(const FileHeader& header);
void AppendFrameHeader(const FrameHeader& header, uint32_t seed, std::string& out);
// Of the first kFrameHeaderBytes. Empty if they are not a sound header.
std::optional<FrameHeader> DecodeFrameHeader(std::string_view bytes, uint32_t seed);

// `status`, with the place in front of its message. `file` may be empty.
absl::Status AtOffset(std::string_view file, uint64_t offset, const absl::Status& status);

}  // namespace hearth::server::store
