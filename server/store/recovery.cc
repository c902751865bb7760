#include "server/store/recovery.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/status_macros.h"
#include "server/store/file.h"
#include "server/store/format.h"
#include "server/store/frame_reader.h"
#include "server/store/record_file.h"
#include "server/store/torn_tail.h"

namespace hearth::server::store {
namespace {

absl::Status CheckName(const File& file, uint64_t in_name, uint64_t in_header) {
  if (in_name == in_header) return absl::OkStatus();
  return AtOffset(file.path(), 0,
                  absl::DataLossError(absl::StrCat("the file has been renamed: its header says ",
                                                   in_header, ", not ", in_name)));
}

absl::Status MissingFile(const Directory& directory, const std::string& name) {
  return absl::DataLossError(absl::StrCat(directory.PathOf(name), " is missing"));
}

absl::Status ReadSnapshot(const Directory& directory, uint64_t number, const Replay& replay,
                          Recovery& recovery) {
  HEARTH_ASSIGN_OR_RETURN(const File file, directory.OpenToRead(SnapshotName(number)));
  HEARTH_ASSIGN_OR_RETURN(recovery.snapshot_bytes, file.Size());
  FileSource source(file);
  HEARTH_ASSIGN_OR_RETURN(RecordReader reader,
                          RecordReader::Open(source, FileKind::kSnapshot, file.path()));
  HEARTH_RETURN_IF_ERROR(CheckName(file, number, reader.first_number()));
  for (;;) {
    HEARTH_ASSIGN_OR_RETURN(const std::optional<std::string_view> record, reader.Next());
    if (!record) return absl::OkStatus();
    HEARTH_RETURN_IF_ERROR(reader.Here(replay.snapshot_record(*record)));
    ++recovery.snapshot_records;
  }
}

// Moves `end` past the segment's records. Returns whether it says that another follows.
absl::StatusOr<bool> ReadSegment(const Directory& directory, uint64_t number, bool last,
                                 const Replay& replay, LogEnd& end) {
  using Found = FrameReader::Found;
  HEARTH_ASSIGN_OR_RETURN(const File file, directory.OpenToRead(SegmentName(number)));
  FileSource source(file);
  HEARTH_ASSIGN_OR_RETURN(FrameReader reader,
                          FrameReader::Open(source, FileKind::kLog, file.path()));
  HEARTH_RETURN_IF_ERROR(CheckName(file, number, reader.file().first_number));
  end.segment = number;
  end.ends_in_record = false;

  HEARTH_ASSIGN_OR_RETURN(Found found, reader.Next());
  while (found == Found::kFrame && reader.frame().type != FrameType::kContinued) {
    end.ends_in_record = reader.frame().type == FrameType::kRecord;
    if (end.ends_in_record) {
      HEARTH_RETURN_IF_ERROR(
          reader.Here(replay.log_record(reader.frame().number, reader.payload())));
      ++end.recovery.log_records;
    }
    HEARTH_ASSIGN_OR_RETURN(found, reader.Next());
  }
  end.offset = reader.offset();
  end.recovery.log_bytes += reader.offset();
  end.recovery.next_number = reader.next_number();

  if (found == Found::kFrame) {
    HEARTH_ASSIGN_OR_RETURN(found, reader.Next());
    if (found != Found::kEnd) return reader.Damage("bytes follow the segment's last frame");
    return true;
  }
  if (!last) return reader.Damage(found);
  if (found == Found::kEnd) return false;
  HEARTH_ASSIGN_OR_RETURN(const bool torn, IsTornTail(file, reader, found));
  if (!torn) return reader.Damage(found);
  HEARTH_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  end.recovery.torn_tail = TornTail{file.path(), end.offset, size - end.offset};
  return false;
}

// Whether the segment is only a draft, because its rotation was cut off. It then has no records.
bool IsStillDraft(const Directory& directory, uint64_t number) {
  const absl::StatusOr<File> file = directory.OpenToRead(kDraftSegment);
  if (!file.ok()) return false;
  FileSource source(*file);
  const absl::StatusOr<FrameReader> reader =
      FrameReader::Open(source, FileKind::kLog, file->path());
  return reader.ok() && reader->file().first_number == number;
}

}  // namespace

absl::StatusOr<LogEnd> ReadDirectory(const Directory& directory, const Replay& replay) {
  HEARTH_ASSIGN_OR_RETURN(Listing listing, directory.List());
  std::vector<uint64_t>& segments = listing.segments;
  LogEnd end;
  uint64_t& next = end.recovery.next_number;
  if (!listing.snapshots.empty()) {
    next = end.first_needed = listing.snapshots.back();
    HEARTH_RETURN_IF_ERROR(ReadSnapshot(directory, next, replay, end.recovery));
  } else if (segments.empty()) {
    return end;
  }

  std::erase_if(segments, [&](uint64_t number) { return number < next; });
  if (segments.empty()) return MissingFile(directory, SegmentName(next));
  if (segments.front() != next) {
    return absl::DataLossError(absl::StrCat(directory.PathOf(SnapshotName(segments.front())),
                                            " is missing, or else ", SegmentName(next),
                                            ": nothing holds the records from ", next, " to ",
                                            segments.front() - 1));
  }
  bool continued = false;
  for (const uint64_t number : segments) {
    if (number > next) return MissingFile(directory, SegmentName(next));
    if (number < next) {
      return absl::DataLossError(absl::StrCat(directory.PathOf(SegmentName(number)), " overlaps ",
                                              SegmentName(end.segment)));
    }
    HEARTH_ASSIGN_OR_RETURN(continued,
                            ReadSegment(directory, number, number == segments.back(), replay, end));
  }
  if (continued && !IsStillDraft(directory, next)) return MissingFile(directory, SegmentName(next));
  return end;
}

}  // namespace hearth::server::store
