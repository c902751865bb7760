// Reads the frames of any kind of file. What a bad one means is for the caller to judge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/bytes.h"
#include "server/store/format.h"

namespace hearth::server::store {

class FrameReader {
 public:
  enum class Found : uint8_t { kFrame, kEnd, kCutShort, kBadHeader, kBadPayload };

  // Reads the file header. `name` is for messages.
  static absl::StatusOr<FrameReader> Open(ByteSource& source, FileKind kind, std::string name);

  // Fails if the source does, or if a sound frame is out of sequence.
  absl::StatusOr<Found> Next();

  const FileHeader& file() const { return file_; }
  uint64_t next_number() const { return next_number_; }

  // What Next last found, where it starts, and where the bytes that were read of it end.
  // After kBadHeader, the payload is that header's bytes.
  const FrameHeader& frame() const { return frame_; }
  std::string_view payload() const { return payload_; }
  uint64_t offset() const { return offset_; }
  uint64_t end() const { return end_; }

  // These name the file and offset().
  absl::Status Here(const absl::Status& status) const;
  absl::Status Damage(std::string_view what) const;
  absl::Status Damage(Found found) const;

 private:
  FrameReader(ByteSource& source, std::string name);

  // Replaces `into` with the next `size` bytes, or as many as there are.
  absl::Status Take(size_t size, std::string& into);

  ByteSource* source_;
  std::string name_;
  FileHeader file_{};
  uint32_t seed_ = 0;
  uint64_t next_number_ = 0;
  FrameHeader frame_{};
  std::string payload_;
  uint64_t offset_ = 0;
  uint64_t end_ = 0;
};

}  // namespace hearth::server::store
