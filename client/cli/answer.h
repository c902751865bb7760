// What a command has to say, for programs and for people.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace hearth::cli {

using Json = nlohmann::ordered_json;

// A field of an answer that is JSON text already: a number that no type holds, or a list too long
// to keep as a tree. It cannot be nested.
Json Verbatim(std::string_view json_text);

// The object on one line.
std::string ToLine(const Json& object);

// Writes to standard output, at once.
absl::Status Print(std::string_view text);

struct Answer {
  Json json;         // Null if the command has used standard output itself.
  std::string text;  // Whole lines.
  bool yes = true;   // If not, the exit status is 1.
};

// One number, which the text gives bare.
Answer Count(const char* name, uint64_t count);

// Gathers an answer whose text is a table of names and values.
struct Fields {
  void Add(const char* name, Json value, std::string text);
  void Add(const char* name, const std::string& value) { Add(name, value, value); }
  void Add(const char* name, uint64_t value) { Add(name, value, std::to_string(value)); }
  // Decimal digits, perhaps with a point, however many.
  void AddExact(const char* name, const std::string& number) {
    Add(name, Verbatim(number), number);
  }
  Answer ToAnswer(bool yes = true) &&;

  Json json;
  std::vector<std::vector<std::string>> rows;
};

// The text with its control characters escaped, so that it cannot drive a terminal.
std::string Printable(std::string_view text);

// Printable cells, in columns that line up.
std::string Table(const std::vector<std::vector<std::string>>& rows);

// "512 B", "1.5 MiB".
std::string FormatBytes(uint64_t bytes);

}  // namespace hearth::cli
