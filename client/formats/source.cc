#include "client/formats/source.h"

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <memory>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

using Block = std::array<char, 1 << 16>;

constexpr absl::string_view kGzipMagic = "\x1F\x8B";

constexpr std::array<std::pair<absl::string_view, absl::string_view>, 4> kOtherPackers = {{
    {"BZh91AY", "bzip2"},
    {"\3757zXZ", "xz"},
    {"\x28\xB5\x2F\xFD", "zstd"},
    {"PK\3\4", "zip"},
}};

absl::Status CannotRead(const std::string& name, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(name, ": ", cause));
}

std::string TooLarge(size_t max_bytes) {
  return absl::StrCat("larger than the limit of ", max_bytes >> 30, " GiB");
}

// 0 for a pipe or a terminal.
size_t SizeOf(FILE* stream) {
  struct stat about{};
  return fstat(fileno(stream), &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : 0;
}

absl::StatusOr<std::string> Gunzip(const std::string& name, std::string& packed, size_t max_bytes) {
  constexpr int kExpectGzipHeader = 16;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data())};
  const Bytef* const packed_end = stream.next_in + packed.size();
  if (inflateInit2(&stream, kExpectGzipHeader + MAX_WBITS) != Z_OK) {
    return CannotRead(name, "zlib did not start");
  }
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  std::string bytes;
  Block block{};
  while (true) {
    stream.avail_in =
        std::min<size_t>(packed_end - stream.next_in, std::numeric_limits<uInt>::max());
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int outcome = inflate(&stream, Z_NO_FLUSH);
    if (outcome == Z_BUF_ERROR) return CannotRead(name, "the gzip data is cut short");
    if (outcome != Z_OK && outcome != Z_STREAM_END) {
      return CannotRead(name, absl::StrCat("the gzip data is damaged: ",
                                           stream.msg != nullptr ? stream.msg : zError(outcome)));
    }
    const size_t made = block.size() - stream.avail_out;
    if (bytes.size() + made > max_bytes) {
      return CannotRead(name, absl::StrCat("unpacked, it is ", TooLarge(max_bytes)));
    }
    bytes.append(block.data(), made);
    if (outcome != Z_STREAM_END) continue;
    if (stream.next_in == packed_end) return bytes;
    inflateReset(&stream);  // Gzip files that are joined make one.
  }
}

}  // namespace

absl::StatusOr<Source> Source::Read(const std::string& path, size_t max_bytes) {
  const bool standard_input = path == "-";
  const std::string name = standard_input ? "<stdin>" : path;
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      standard_input ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  FILE* const stream = standard_input ? stdin : opened.get();
  if (stream == nullptr) return CannotRead(name, std::generic_category().message(errno));
  const size_t size = SizeOf(stream);
  if (size > max_bytes) return CannotRead(name, TooLarge(max_bytes));
  std::string bytes;
  bytes.reserve(size);
  Block block{};
  while (std::feof(stream) == 0) {
    const size_t read = std::fread(block.data(), 1, block.size(), stream);
    if (std::ferror(stream) != 0) return CannotRead(name, std::generic_category().message(errno));
    if (bytes.size() + read > max_bytes) return CannotRead(name, TooLarge(max_bytes));
    bytes.append(block.data(), read);
  }
  return Unpack(name, std::move(bytes), max_bytes);
}

absl::StatusOr<Source> Source::Unpack(std::string name, std::string bytes, size_t max_bytes) {
  if (bytes.size() > max_bytes) return CannotRead(name, TooLarge(max_bytes));
  if (absl::StartsWith(bytes, kGzipMagic)) {
    HEARTH_CLIENT_LET(unpacked, Gunzip(name, bytes, max_bytes));
    bytes = std::move(unpacked);
  }
  for (const auto& [magic, packer] : kOtherPackers) {
    if (absl::StartsWith(bytes, magic)) {
      return CannotRead(name, absl::StrCat("packed with ", packer, ", and only gzip is read"));
    }
  }
  return Source{std::move(name), std::move(bytes)};
}

absl::Status LineError(absl::string_view name, size_t line, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(name, ":", line, ": ", cause));
}

std::string Quote(absl::string_view piece) {
  constexpr size_t kMaxQuoted = 40;
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(piece.substr(0, kMaxQuoted)),
                      piece.size() > kMaxQuoted ? "...\"" : "\"");
}

}  // namespace hearth::formats
