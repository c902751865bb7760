#include "server/archive/archive_reader.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "server/engine/error.h"
#include "server/engine/reply_room.h"
#include "server/rpc/wire_check.h"
#include "server/status_macros.h"
#include "server/store/record_file.h"

namespace hearth::server {
namespace {

constexpr size_t kTelltaleBytes = 28;

// What people give by mistake, and what tools make of a saved file that they take for text.
constexpr std::array<std::pair<std::string_view, const char*>, 9> kLookalikes = {{
    {"\x1F\x8B", "packed with gzip"},
    {"BZh", "packed with bzip2"},
    {"\3757zXZ", "packed with xz"},
    {"\x28\xB5\x2F\xFD", "packed with zstd"},
    {"PK\3\4", "a zip file"},
    {"REDIS", "a Redis dump"},
    {"\x89HEARTH\r", "a saved file that was copied as text, which damaged it"},
    {"\xEF\xBF\xBDHEARTH", "a saved file that was copied as text, which damaged it"},
    {"\xFF\xFE", "UTF-16 text, as PowerShell's > writes"},
}};

// Null if the first bytes tell nothing.
const char* LooksLike(std::string_view start) {
  for (const auto& [magic, description] : kLookalikes) {
    if (start.starts_with(magic)) return description;
  }
  const auto is_text = [](char c) { return absl::ascii_isprint(c) || absl::ascii_isspace(c); };
  return std::ranges::all_of(start, is_text) ? "text" : nullptr;
}

// Pays for the reader's buffer, which grows to the longest frame, and keeps the first bytes.
class MeteredSource final : public store::ByteSource {
 public:
  MeteredSource(store::ByteSource& source, Budget& host_memory)
      : source_(source), buffer_(host_memory) {}

  absl::StatusOr<size_t> Read(char* into, size_t size) override {
    HEARTH_ASSIGN_OR_RETURN(const size_t count, source_.Read(into, size));
    start_.append(into, std::min(count, kTelltaleBytes - start_.size()));
    frame_bytes_ += count;
    if (frame_bytes_ > buffer_.amount() && !buffer_.Add(frame_bytes_ - buffer_.amount())) {
      return HostMemoryError(buffer_.budget());
    }
    return count;
  }

  void BeginFrame() { frame_bytes_ = 0; }
  const std::string& start() const { return start_; }

 private:
  store::ByteSource& source_;
  Charge buffer_;
  uint64_t frame_bytes_ = 0;
  std::string start_;
};

// The store knows nothing of the protocol's reasons.
absl::Status WithReason(const absl::Status& status) {
  if (absl::IsDataLoss(status)) return Error(v1::REASON_INVALID_ARGUMENT, status.message());
  if (absl::IsFailedPrecondition(status)) return Error(v1::REASON_UNSUPPORTED, status.message());
  return status;
}

absl::Status ExplainBadStart(const absl::Status& status, const std::string& start) {
  if (!absl::IsDataLoss(status)) return WithReason(status);
  if (start.empty()) return Error(v1::REASON_INVALID_ARGUMENT, "the file is empty");
  const char* likeness = LooksLike(start);
  if (likeness == nullptr) return WithReason(status);
  return Error(v1::REASON_INVALID_ARGUMENT, "`hearth save` did not write this. It seems to be ",
               likeness);
}

absl::Status ParseAndUse(std::string_view bytes, Budget& host_memory,
                         absl::FunctionRef<absl::Status(const records::Record&)> use) {
  const int size = static_cast<int>(bytes.size());
  google::protobuf::io::ArrayInputStream encoding(bytes.data(), size);
  const WireReport report = CheckWire(encoding, *records::Record::descriptor());
  if (absl::IsUnimplemented(report.status)) {
    return Error(v1::REASON_UNSUPPORTED, "a record has something that only a newer release reads");
  }
  Charge parsed(host_memory);
  if (report.status.ok() && !parsed.Add(report.host_bytes)) return HostMemoryError(host_memory);
  records::Record record;
  if (!report.status.ok() || !record.ParseFromArray(bytes.data(), size)) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a record cannot be parsed");
  }
  return use(record);
}

}  // namespace

absl::Status ReadArchive(store::ByteSource& source, Budget& host_memory,
                         absl::FunctionRef<absl::Status(const records::Record&)> use) {
  MeteredSource metered(source, host_memory);
  auto reader = store::RecordReader::Open(metered, store::FileKind::kSave, /*name=*/"");
  if (!reader.ok()) return ExplainBadStart(reader.status(), metered.start());
  for (;;) {
    metered.BeginFrame();
    const auto record = reader->Next();
    if (!record.ok()) return WithReason(record.status());
    if (!record->has_value()) return absl::OkStatus();
    HEARTH_RETURN_IF_ERROR(WithReason(reader->Here(ParseAndUse(**record, host_memory, use))));
  }
}

}  // namespace hearth::server
