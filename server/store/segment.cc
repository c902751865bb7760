#include "server/store/segment.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "server/status_macros.h"
#include "server/store/recovery.h"

namespace hearth::server::store {

Segment::Segment(Directory& directory, File file, uint64_t first_number, uint64_t end)
    : directory_(directory),
      file_(std::move(file)),
      sink_(file_, end),
      first_number_(first_number),
      seed_(FrameSeed({FileKind::kLog, first_number})),
      next_number_(first_number) {}

absl::StatusOr<std::unique_ptr<Segment>> Segment::Draft(Directory& directory, uint64_t first_number,
                                                        uint64_t claimed_end) {
  HEARTH_ASSIGN_OR_RETURN(File file, directory.Create(kDraftSegment));
  absl::Status status = file.Claim(0, claimed_end);
  if (status.ok()) status = file.WriteAt(0, Encode({FileKind::kLog, first_number}));
  if (status.ok()) status = file.Sync();
  if (status.ok()) status = directory.Sync();
  if (!status.ok()) {
    directory.Discard(kDraftSegment);
    return status;
  }
  return std::unique_ptr<Segment>(
      new Segment(directory, std::move(file), first_number, kFileHeaderBytes));
}

absl::StatusOr<std::unique_ptr<Segment>> Segment::Resume(Directory& directory, const LogEnd& end) {
  HEARTH_ASSIGN_OR_RETURN(File file, directory.OpenToWrite(SegmentName(end.segment)));
  HEARTH_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  // Truncating to the same size would give up the space that the last run claimed.
  if (size > end.offset) HEARTH_RETURN_IF_ERROR(file.Truncate(end.offset));
  HEARTH_RETURN_IF_ERROR(file.Sync());
  HEARTH_RETURN_IF_ERROR(directory.Sync());
  std::unique_ptr<Segment> segment(
      new Segment(directory, std::move(file), end.segment, end.offset));
  segment->next_number_ = end.recovery.next_number;
  segment->ends_in_record_ = end.ends_in_record;
  return segment;
}

absl::Status Segment::Install() {
  const std::string name = SegmentName(first_number_);
  file_.set_path(directory_.PathOf(name));
  return directory_.Install(kDraftSegment, name);
}

absl::Status Segment::Claim(uint64_t from, uint64_t to, uint64_t spare_bytes) {
  if (spare_bytes != 0 && file_.FreeBytes() < to - from + spare_bytes) {
    return FileError("extend", path(), ENOSPC);
  }
  return file_.Claim(from, to);
}

absl::Status Segment::Write(std::span<const std::string> records, uint64_t synced) {
  for (const std::string& record : records) {
    // No reader would take it.
    if (record.size() > kMaxRecordBytes) return absl::InternalError("a record is too long");
    HEARTH_RETURN_IF_ERROR(WriteFrame(FrameType::kRecord, record, synced));
    ++next_number_;
  }
  return sink_.Flush();
}

absl::Status Segment::Mark(FrameType type) {
  HEARTH_RETURN_IF_ERROR(WriteFrame(type, {}, next_number_ - 1));
  HEARTH_RETURN_IF_ERROR(sink_.Flush());
  return Sync();
}

absl::Status Segment::WriteFrame(FrameType type, std::string_view payload, uint64_t synced) {
  const auto length = static_cast<uint32_t>(payload.size());
  const auto unsynced =
      static_cast<uint32_t>(std::min<uint64_t>(next_number_ - 1 - synced, UINT32_MAX));
  header_.clear();
  AppendFrameHeader({type, length, next_number_, unsynced, Checksum(payload)}, seed_, header_);
  ends_in_record_ = type == FrameType::kRecord;
  HEARTH_RETURN_IF_ERROR(sink_.Write(header_));
  return sink_.Write(payload);
}

}  // namespace hearth::server::store
