#include "client/cli/answer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_format.h"

namespace hearth::cli {

Json Verbatim(std::string_view json_text) {
  return Json::binary(std::vector<uint8_t>(json_text.begin(), json_text.end()));
}

std::string ToLine(const Json& object) {
  std::string line = "{";
  for (const auto& [name, value] : object.items()) {
    if (line.size() > 1) line += ',';
    line += Json(name).dump() + ':';
    if (value.is_binary()) {
      line.append(value.get_binary().begin(), value.get_binary().end());
    } else {
      line += value.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
  }
  line += "}\n";
  return line;
}

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("cannot write the answer: " +
                                    std::generic_category().message(errno));
}

Answer Count(const char* name, uint64_t count) {
  return {{{name, count}}, absl::StrFormat("%d\n", count)};
}

void Fields::Add(const char* name, Json value, std::string text) {
  json[name] = std::move(value);
  rows.push_back({name, std::move(text)});
}

Answer Fields::ToAnswer(bool yes) && { return {std::move(json), Table(rows), yes}; }

std::string Printable(std::string_view text) {
  std::string printable;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    // U+0080 to U+009F are controls too.
    if (byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80) {
      absl::StrAppendFormat(&printable, "\\u%04x", static_cast<uint8_t>(text[++i]));
    } else if (byte < 0x20 || byte == 0x7F) {
      absl::StrAppendFormat(&printable, "\\x%02x", byte);
    } else {
      printable += text[i];
    }
  }
  return printable;
}

std::string Table(const std::vector<std::vector<std::string>>& rows) {
  constexpr size_t kGap = 2;
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], Printable(row[i]).size());
  }
  std::string table;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]);
      table += cell;
      if (i + 1 < row.size()) table.append(widths[i] + kGap - cell.size(), ' ');
    }
    table += '\n';
  }
  return table;
}

std::string FormatBytes(uint64_t bytes) {
  static constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return absl::StrFormat("%d B", bytes);
  const size_t unit = (std::bit_width(bytes) - 1) / 10 - 1;
  const double amount = std::ldexp(static_cast<double>(bytes), -10 * static_cast<int>(unit + 1));
  return absl::StrFormat("%.1f %s", amount, kUnits[unit]);
}

}  // namespace hearth::cli
