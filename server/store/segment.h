// A log segment that is being written. One thread uses it, but another may call Sync.
//
// A rotation drafts the new segment, ends the old one with a frame that says so, and only then
// names the new one. So recovery can tell a rotation that was cut off from a lost last segment.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/directory.h"
#include "server/store/file.h"
#include "server/store/format.h"

namespace hearth::server::store {

struct LogEnd;

class Segment {
 public:
  // A durable draft, with space claimed up to that offset. A failure leaves nothing behind.
  static absl::StatusOr<std::unique_ptr<Segment>> Draft(Directory& directory, uint64_t first_number,
                                                        uint64_t claimed_end);
  // Cuts off whatever lies past `end`, and syncs the rest, which a killed process may not have.
  static absl::StatusOr<std::unique_ptr<Segment>> Resume(Directory& directory, const LogEnd& end);

  Directory& directory() const { return directory_; }
  const std::string& path() const { return file_.path(); }
  uint64_t first_number() const { return first_number_; }
  uint64_t next_number() const { return next_number_; }
  uint64_t end() const { return sink_.end(); }
  bool ends_in_record() const { return ends_in_record_; }

  // Gives a draft its name.
  absl::Status Install();
  // It fails if it would leave less of the disk free than `spare_bytes`.
  absl::Status Claim(uint64_t from, uint64_t to, uint64_t spare_bytes);
  // `synced` is the number of the last record that is.
  absl::Status Write(std::span<const std::string> records, uint64_t synced);
  absl::Status Sync() { return file_.Sync(); }
  // Writes and syncs a frame that vouches for all before it, which must be synced already.
  absl::Status Mark(FrameType type);
  // Gives back the space that was claimed and not used.
  absl::Status Trim() { return file_.Truncate(end()); }

 private:
  Segment(Directory& directory, File file, uint64_t first_number, uint64_t end);

  absl::Status WriteFrame(FrameType type, std::string_view payload, uint64_t synced);

  Directory& directory_;
  File file_;
  FileSink sink_;
  const uint64_t first_number_;
  const uint32_t seed_;
  uint64_t next_number_;
  bool ends_in_record_ = false;
  std::string header_;
};

}  // namespace hearth::server::store
