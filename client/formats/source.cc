#include "client/formats/source.h"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdio>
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
constexpr absl::string_view kTooLarge = "larger than the limit of 1 GiB";

constexpr std::array<std::pair<absl::string_view, absl::string_view>, 4> kOtherPackers = {{
    {"BZh91AY", "bzip2"},
    {"\3757zXZ", "xz"},
    {"\x28\xB5\x2F\xFD", "zstd"},
    {"PK\3\4", "zip"},
}};

absl::Status CannotRead(const std::string& name, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(name, ": ", cause));
}

absl::StatusOr<std::string> Gunzip(const std::string& name, std::string& packed) {
  constexpr int kExpectGzipHeader = 16;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, kExpectGzipHeader + MAX_WBITS) != Z_OK) {
    return CannotRead(name, "zlib did not start");
  }
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  std::string bytes;
  Block block{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int outcome = inflate(&stream, Z_NO_FLUSH);
    if (outcome == Z_BUF_ERROR) return CannotRead(name, "the gzip data is cut short");
    if (outcome != Z_OK && outcome != Z_STREAM_END) {
      return CannotRead(name, absl::StrCat("the gzip data is damaged: ",
                                           stream.msg != nullptr ? stream.msg : zError(outcome)));
    }
    const size_t made = block.size() - stream.avail_out;
    if (bytes.size() + made > Source::kMaxBytes) {
      return CannotRead(name, absl::StrCat("unpacked, it is ", kTooLarge));
    }
    bytes.append(block.data(), made);
    if (outcome != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return bytes;
    inflateReset(&stream);  // Gzip files that are joined make one.
  }
}

}  // namespace

absl::StatusOr<Source> Source::Read(const std::string& path) {
  const bool standard_input = path == "-";
  const std::string name = standard_input ? "<stdin>" : path;
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      standard_input ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  FILE* const stream = standard_input ? stdin : opened.get();
  if (stream == nullptr) return CannotRead(name, std::generic_category().message(errno));
  std::string bytes;
  Block block{};
  while (std::feof(stream) == 0) {
    const size_t read = std::fread(block.data(), 1, block.size(), stream);
    if (std::ferror(stream) != 0) return CannotRead(name, std::generic_category().message(errno));
    if (bytes.size() + read > kMaxBytes) return CannotRead(name, kTooLarge);
    bytes.append(block.data(), read);
  }
  return Unpack(name, std::move(bytes));
}

absl::StatusOr<Source> Source::Unpack(std::string name, std::string bytes) {
  if (bytes.size() > kMaxBytes) return CannotRead(name, kTooLarge);
  if (absl::StartsWith(bytes, kGzipMagic)) {
    HEARTH_CLIENT_LET(unpacked, Gunzip(name, bytes));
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
