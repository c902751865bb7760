#include "server/store/frame_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/status_macros.h"

namespace hearth::server::store {

FrameReader::FrameReader(ByteSource& source, std::string name)
    : source_(&source), name_(std::move(name)) {}

absl::StatusOr<FrameReader> FrameReader::Open(ByteSource& source, FileKind kind, std::string name) {
  FrameReader reader(source, std::move(name));
  HEARTH_RETURN_IF_ERROR(reader.Take(kFileHeaderBytes, reader.payload_));
  const absl::StatusOr<FileHeader> header = DecodeFileHeader(reader.payload_, kind);
  if (!header.ok()) return reader.Here(header.status());
  reader.file_ = *header;
  reader.seed_ = FrameSeed(*header);
  reader.next_number_ = header->first_number;
  return reader;
}

absl::StatusOr<FrameReader::Found> FrameReader::Next() {
  offset_ = end_;
  HEARTH_RETURN_IF_ERROR(Take(kFrameHeaderBytes, payload_));
  if (payload_.empty()) return Found::kEnd;
  if (payload_.size() < kFrameHeaderBytes) return Found::kCutShort;
  const std::optional<FrameHeader> header = DecodeFrameHeader(payload_, seed_);
  if (!header) return Found::kBadHeader;
  frame_ = *header;
  if (frame_.number != next_number_) {
    return Damage(absl::StrCat("record ", frame_.number, " is where ", next_number_, " should be"));
  }
  HEARTH_RETURN_IF_ERROR(Take(frame_.length, payload_));
  if (payload_.size() < frame_.length) return Found::kCutShort;
  if (Checksum(payload_) != frame_.payload_checksum) return Found::kBadPayload;
  if (frame_.type == FrameType::kRecord) ++next_number_;
  return Found::kFrame;
}

absl::Status FrameReader::Take(size_t size, std::string& into) {
  // Anyone can compute a checksum, so memory grows only as bytes really arrive.
  constexpr size_t kFirstStep = size_t{64} << 10;
  into.clear();
  size_t filled = 0;
  while (filled < size) {
    if (filled == into.size()) into.resize(std::min(size, std::max(kFirstStep, 2 * filled)));
    const absl::StatusOr<size_t> count = source_->Read(into.data() + filled, into.size() - filled);
    if (!count.ok()) return Here(count.status());
    if (*count == 0) break;
    filled += *count;
  }
  into.resize(filled);
  end_ += filled;
  return absl::OkStatus();
}

absl::Status FrameReader::Here(const absl::Status& status) const {
  return AtOffset(name_, offset_, status);
}

absl::Status FrameReader::Damage(std::string_view what) const {
  return Here(absl::DataLossError(std::string(what)));
}

absl::Status FrameReader::Damage(Found found) const {
  switch (found) {
    case Found::kEnd:
    case Found::kCutShort:
      return Damage("the file is cut short");
    case Found::kBadHeader:
      return Damage("a frame's header is damaged");
    case Found::kBadPayload:
      return Damage("a record is damaged");
    case Found::kFrame:
      break;
  }
  return Damage("a frame is out of place");
}

}  // namespace hearth::server::store
