#include "server/store/format.h"

#include <zlib.h>

#include <bit>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace hearth::server::store {
namespace {

static_assert(std::endian::native == std::endian::little);

// The first and last bytes show up a file that was copied as text.
constexpr std::string_view kMagic = "\x89HEARTH\n";
constexpr size_t kCheckedBytes = 24;

template <typename T>
void Put(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
T Get(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

void PutChecksum(uint32_t seed, std::string& out) {
  Put(Checksum(std::string_view(out).substr(out.size() - kCheckedBytes), seed), out);
}

bool MatchesChecksum(std::string_view header, uint32_t seed) {
  return Checksum(header.substr(0, kCheckedBytes), seed) == Get<uint32_t>(header, kCheckedBytes);
}

const char* KindName(FileKind kind) {
  switch (kind) {
    case FileKind::kLog:
      return "a log segment";
    case FileKind::kSnapshot:
      return "a snapshot";
    case FileKind::kSave:
      return "a save file";
  }
  return "a file of an unknown kind";
}

}  // namespace

uint32_t Checksum(std::string_view bytes, uint32_t seed) {
  if (bytes.empty()) return seed;
  return crc32_z(seed, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string Encode(const FileHeader& header) {
  std::string out(kMagic);
  Put(kFormatVersion, out);
  Put(header.kind, out);
  Put(header.first_number, out);
  PutChecksum(0, out);
  return out;
}

absl::StatusOr<FileHeader> DecodeFileHeader(std::string_view bytes, FileKind expected) {
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) {
    return absl::DataLossError(absl::StrCat("this is not ", KindName(expected), " of Hearth's"));
  }
  if (bytes.size() < kFileHeaderBytes) return absl::DataLossError("the header is cut short");
  // Before the checksum, which a later format may move.
  const auto version = Get<uint32_t>(bytes, 8);
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "format version ", version, " is newer than this release reads (", kFormatVersion, ")"));
  }
  const FileHeader header{Get<FileKind>(bytes, 12), Get<uint64_t>(bytes, 16)};
  // The numbers that follow must never wrap round.
  const bool in_range = header.first_number > 0 && header.first_number <= INT64_MAX;
  if (version == 0 || !in_range || !MatchesChecksum(bytes, 0)) {
    return absl::DataLossError("the header is damaged");
  }
  if (header.kind != expected) {
    return absl::FailedPreconditionError(
        absl::StrCat("this is ", KindName(header.kind), ", not ", KindName(expected)));
  }
  return header;
}

uint32_t FrameSeed(const FileHeader& header) {
  return Get<uint32_t>(Encode(header), kCheckedBytes);
}

void AppendFrameHeader(const FrameHeader& header, uint32_t seed, std::string& out) {
  Put(header.type, out);
  Put(header.length, out);
  Put(header.number, out);
  Put(header.unsynced, out);
  Put(header.payload_checksum, out);
  PutChecksum(seed, out);
}

std::optional<FrameHeader> DecodeFrameHeader(std::string_view bytes, uint32_t seed) {
  const auto type = Get<FrameType>(bytes, 0);
  if (type < FrameType::kRecord || type > FrameType::kContinued) return std::nullopt;
  const FrameHeader header{type, Get<uint32_t>(bytes, 4), Get<uint64_t>(bytes, 8),
                           Get<uint32_t>(bytes, 16), Get<uint32_t>(bytes, 20)};
  const uint64_t longest = type == FrameType::kRecord ? kMaxRecordBytes : 0;
  if (header.length > longest || !MatchesChecksum(bytes, seed)) return std::nullopt;
  return header;
}

absl::Status AtOffset(std::string_view file, uint64_t offset, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status placed(status.code(), absl::StrCat(std::string(file), file.empty() ? "" : ", ",
                                                  "offset ", offset, ": ", status.message()));
  status.ForEachPayload(
      [&](absl::string_view url, const absl::Cord& payload) { placed.SetPayload(url, payload); });
  return placed;
}

}  // namespace hearth::server::store
