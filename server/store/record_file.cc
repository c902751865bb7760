#include "server/store/record_file.h"

#include "absl/strings/str_cat.h"
#include "server/status_macros.h"

namespace hearth::server::store {

RecordWriter::RecordWriter(ByteSink& sink, FileKind kind, uint64_t first_number)
    : sink_(sink),
      headers_(Encode({kind, first_number})),
      seed_(FrameSeed({kind, first_number})),
      next_number_(first_number) {}

absl::Status RecordWriter::Add(std::string_view record) {
  if (record.size() > kMaxRecordBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a record of ", record.size(), " bytes is past the limit of ", kMaxRecordBytes));
  }
  return WriteFrame(FrameType::kRecord, record);
}

absl::Status RecordWriter::Close() { return WriteFrame(FrameType::kClosing, {}); }

absl::Status RecordWriter::WriteFrame(FrameType type, std::string_view payload) {
  AppendFrameHeader(
      {type, static_cast<uint32_t>(payload.size()), next_number_++, 0, Checksum(payload)}, seed_,
      headers_);
  HEARTH_RETURN_IF_ERROR(sink_.Write(headers_));
  headers_.clear();
  return payload.empty() ? absl::OkStatus() : sink_.Write(payload);
}

absl::StatusOr<RecordReader> RecordReader::Open(ByteSource& source, FileKind kind,
                                                std::string name) {
  HEARTH_ASSIGN_OR_RETURN(FrameReader frames, FrameReader::Open(source, kind, std::move(name)));
  return RecordReader(std::move(frames));
}

absl::StatusOr<std::optional<std::string_view>> RecordReader::Next() {
  using Found = FrameReader::Found;
  if (closed_) return std::nullopt;
  HEARTH_ASSIGN_OR_RETURN(const Found found, frames_.Next());
  if (found != Found::kFrame || frames_.frame().type == FrameType::kContinued) {
    return frames_.Damage(found);
  }
  if (frames_.frame().type == FrameType::kRecord) return frames_.payload();
  HEARTH_ASSIGN_OR_RETURN(const Found after, frames_.Next());
  if (after != Found::kEnd) return frames_.Damage("bytes follow the closing frame");
  closed_ = true;
  return std::nullopt;
}

}  // namespace hearth::server::store
