// Snapshots and save files: records, then a closing frame, without which the file is damaged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/bytes.h"
#include "server/store/format.h"
#include "server/store/frame_reader.h"

namespace hearth::server::store {

// After a failure of the sink, the file is useless.
class RecordWriter {
 public:
  RecordWriter(ByteSink& sink, FileKind kind, uint64_t first_number = 1);

  // InvalidArgument past kMaxRecordBytes.
  absl::Status Add(std::string_view record);
  absl::Status Close();

 private:
  absl::Status WriteFrame(FrameType type, std::string_view payload);

  ByteSink& sink_;
  // Starts as the file header, which goes out with the first frame.
  std::string headers_;
  uint32_t seed_;
  uint64_t next_number_;
};

// Errors name the file and offset: DataLoss for damage, FailedPrecondition for a newer format or
// another kind of file, or the source's own code.
class RecordReader {
 public:
  // `name` is for messages.
  static absl::StatusOr<RecordReader> Open(ByteSource& source, FileKind kind, std::string name);

  // A record, valid until the next call; or nothing, once the whole file has proved sound.
  absl::StatusOr<std::optional<std::string_view>> Next();

  uint64_t first_number() const { return frames_.file().first_number; }
  // `status`, with the file and the last record's offset in front of its message.
  absl::Status Here(const absl::Status& status) const { return frames_.Here(status); }

 private:
  explicit RecordReader(FrameReader frames) : frames_(std::move(frames)) {}

  FrameReader frames_;
  bool closed_ = false;
};

}  // namespace hearth::server::store
