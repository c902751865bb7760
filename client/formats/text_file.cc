#include "client/formats/text_file.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

struct WideEncoding {
  size_t unit_bytes;
  bool big_endian;

  uint32_t UnitAt(absl::string_view bytes, size_t offset) const {
    uint32_t unit = 0;
    for (size_t i = 0; i < unit_bytes; ++i) {
      unit =
          unit << 8 | static_cast<uint8_t>(bytes[offset + (big_endian ? i : unit_bytes - 1 - i)]);
    }
    return unit;
  }
};

// A file in a wide encoding starts with a byte-order mark, or else with ASCII, as the formats do.
std::optional<WideEncoding> DetectWideEncoding(absl::string_view bytes) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (bytes.size() < encoding.unit_bytes) continue;
    const uint32_t first = encoding.UnitAt(bytes, 0);
    if (first == 0xFEFF || (first > 0 && first < 0x80)) return encoding;
  }
  return std::nullopt;
}

void AppendUtf8(uint32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  text += static_cast<char>(0xFF80U >> trailing | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string ToUtf8(absl::string_view bytes, WideEncoding encoding) {
  std::string text;
  const size_t step = encoding.unit_bytes;
  for (size_t offset = 0; offset + step <= bytes.size(); offset += step) {
    uint32_t code = encoding.UnitAt(bytes, offset);
    const uint32_t next =
        offset + 2 * step <= bytes.size() ? encoding.UnitAt(bytes, offset + step) : 0;
    if (code >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {
      code = 0x10000 + ((code & 0x3FF) << 10) + (next & 0x3FF);
      offset += step;
    }
    AppendUtf8(code <= 0x10FFFF ? code : 0xFFFD, text);
  }
  return text;
}

struct Replacement {
  absl::string_view from;
  absl::string_view to;
};

// The first that matches applies.
constexpr std::array<Replacement, 11> kReplacements = {{
    {"\r\r\n", "\n"},  // CRLF that was written in text mode once more.
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\uFEFF", ""},  // Joining files leaves byte-order marks in the middle too.
    {"\u200B", ""},  // The rest come with text pasted from a page: spaces of several widths.
    {"\u00A0", " "},
    {"\u2002", " "},
    {"\u2003", " "},
    {"\u2009", " "},
    {"\u202F", " "},
    {"\u3000", " "},
}};

}  // namespace

absl::StatusOr<TextFile> TextFile::Read(const std::string& path) {
  HEARTH_CLIENT_LET(source, Source::Read(path));
  return Decode(std::move(source.name), std::move(source.bytes));
}

absl::StatusOr<TextFile> TextFile::ReadTable(const std::string& path) {
  HEARTH_CLIENT_LET(source, Source::Read(path, kMaxTableBytes));
  return Decode(std::move(source.name), std::move(source.bytes), /*max_lines=*/kMaxTableBytes);
}

absl::StatusOr<TextFile> TextFile::Decode(std::string name, std::string bytes, size_t max_lines) {
  const std::optional<WideEncoding> wide = DetectWideEncoding(bytes);
  const bool cut_short = wide && bytes.size() % wide->unit_bytes != 0;
  if (wide) bytes = ToUtf8(bytes, *wide);
  const size_t zero = bytes.find('\0');
  // DOS editors end a file with Ctrl-Z.
  bytes.resize(absl::StripSuffix(absl::string_view(bytes).substr(0, zero), "\x1A").size());
  TextFile file(std::move(name), std::move(bytes));
  file.Normalize();
  if (zero != std::string::npos) return file.ErrorAtEnd("a zero byte: this is not a text file");
  if (cut_short) return file.ErrorAtEnd("the file ends in the middle of a character");
  HEARTH_CLIENT_TRY(file.CheckLines(max_lines));
  return file;
}

absl::Status TextFile::CheckLines(size_t max_lines) const {
  for (size_t start = 0, line = 1; start < text_.size(); ++line) {
    const size_t end = std::min(text_.find('\n', start), text_.size());
    if (line > max_lines) return Error(line, absl::StrCat("the limit is ", max_lines, " lines"));
    if (end - start > kMaxLineBytes) return Error(line, "the line is over the limit of 64 MiB");
    start = end + 1;
  }
  return absl::OkStatus();
}

absl::Status TextFile::ErrorAtEnd(absl::string_view cause) const {
  return Error(std::ranges::count(text_, '\n') + 1, cause);
}

// In place, since no replacement is longer than what it replaces.
void TextFile::Normalize() {
  const auto is_plain = [](char c) { return c != '\r' && static_cast<uint8_t>(c) < 0x80; };
  absl::string_view rest = text_;
  size_t kept = 0;
  const auto keep = [&](absl::string_view piece) {
    if (piece.data() != &text_[kept]) std::memmove(&text_[kept], piece.data(), piece.size());
    kept += piece.size();
  };
  while (true) {
    const size_t plain = std::ranges::find_if_not(rest, is_plain) - rest.begin();
    keep(rest.substr(0, plain));
    rest.remove_prefix(plain);
    if (rest.empty()) break;
    const auto* match = std::ranges::find_if(
        kReplacements, [&](const Replacement& each) { return absl::StartsWith(rest, each.from); });
    const absl::string_view byte = rest.substr(0, 1);
    const Replacement replacement = match == kReplacements.end() ? Replacement{byte, byte} : *match;
    keep(replacement.to);
    rest.remove_prefix(replacement.from.size());
  }
  text_.resize(kept);
}

}  // namespace hearth::formats
