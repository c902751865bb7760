#include "tests/server/program_text.h"

#include <google/protobuf/text_format.h>

#include <cstring>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace hearth::server_test {
namespace {

// Calls f with a zero of the type that is so named.
template <typename F>
std::string WithType(const std::string& name, F f) {
  if (name == "U8") return f(uint8_t{});
  if (name == "U32") return f(uint32_t{});
  if (name == "U64") return f(uint64_t{});
  if (name == "I32") return f(int32_t{});
  if (name == "I64") return f(int64_t{});
  if (name == "F32") return f(float{});
  if (name == "F64") return f(double{});
  throw std::runtime_error("no element type is named " + name);
}

std::string ExpandColumn(const std::string& form, const std::string& values) {
  for (const char* list : {"unsigned", "signed", "double", "text"}) {
    if (form == std::string(1, *list))
      return absl::StrCat(list, "_list { values: [", values, "] }");
  }
  const std::string data = WithType(form, [&]<typename T>(T) {
    std::string bytes;
    std::istringstream text(values);
    for (decltype(+T{}) number; text >> number; text.ignore()) {
      const auto element = static_cast<T>(number);
      bytes.append(reinterpret_cast<const char*>(&element), sizeof element);
    }
    if (values == "nan") {
      const T element = std::numeric_limits<T>::quiet_NaN();
      bytes.append(reinterpret_cast<const char*>(&element), sizeof element);
    }
    return bytes;
  });
  return absl::StrCat("packed { type: ELEMENT_TYPE_", form, " data: '", absl::CEscape(data), "' }");
}

// The word, or the text that it stands for.
std::string Expand(std::string word) {
  if (word == "discard" || word == "packed" || word == "resident") {
    return "delivery: DELIVERY_" + absl::AsciiStrToUpper(word);
  }
  const bool repeats = word.ends_with('*');
  if (repeats) word.pop_back();
  const size_t bracket = word.find('[');
  std::string fields;
  if (word[0] == '#') {
    fields = "handle: " + word.substr(1);
  } else if (word[0] == '&') {
    fields = absl::StrCat("name: '", word.substr(1), "'");
  } else if (word[0] == '@') {
    const std::pair<std::string, std::string> place = absl::StrSplit(word.substr(1), '.');
    fields = absl::StrCat("result { instruction: ", place.first,
                          " column: ", place.second.empty() ? "0" : place.second, " }");
  } else if (bracket != 0 && bracket != std::string::npos) {
    fields =
        ExpandColumn(word.substr(0, bracket), word.substr(bracket + 1, word.size() - bracket - 2));
  } else {
    return word;
  }
  return absl::StrCat("{ ", fields, repeats ? " repeat: true }" : " }");
}

template <typename Values>
std::string ShowValues(const std::string& form, const Values& values) {
  std::ostringstream text;
  text.precision(17);
  const char* gap = "";
  for (const auto& value : values) text << std::exchange(gap, ",") << value;
  return absl::StrCat(form, "[", text.str(), "]");
}

std::string ShowColumn(const v1::Column& column) {
  if (column.has_unsigned_list()) return ShowValues("u", column.unsigned_list().values());
  if (column.has_signed_list()) return ShowValues("s", column.signed_list().values());
  if (column.has_double_list()) return ShowValues("d", column.double_list().values());
  if (column.has_text_list()) return ShowValues("t", column.text_list().values());
  if (column.has_vector()) return absl::StrCat("v[", column.vector().length(), "]");
  const std::string& data = column.packed().data();
  const std::string form(
      absl::StripPrefix(v1::ElementType_Name(column.packed().type()), "ELEMENT_TYPE_"));
  return WithType(form, [&]<typename T>(T element) {
    if (data.size() % sizeof element != 0) throw std::runtime_error("a ragged packed column");
    std::vector<decltype(+element)> values;
    for (size_t at = 0; at < data.size(); at += sizeof element) {
      std::memcpy(&element, &data[at], sizeof element);
      values.push_back(element);
    }
    return ShowValues(form, values);
  });
}

}  // namespace

void ParseText(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::MergeFromString(text, &message)) {
    throw std::runtime_error(absl::StrCat("not a ", message.GetTypeName(), ": ", text));
  }
}

v1::Program ParseProgram(const std::string& text) {
  v1::Program program;
  for (const absl::string_view piece : absl::StrSplit(text, ';', absl::SkipWhitespace())) {
    std::vector<std::string> words = absl::StrSplit(piece, ' ', absl::SkipEmpty());
    const std::string first(absl::StripSuffix(words[0], ":"));
    for (std::string& word : words) word = Expand(word);
    google::protobuf::Message* message = &program;
    if (v1::Program::descriptor()->FindFieldByName(first) == nullptr) {
      message = program.add_instructions();
    }
    ParseText(absl::StrJoin(words, " "), *message);
  }
  return program;
}

std::string Show(const v1::Results& results) {
  std::vector<std::string> parts;
  for (const v1::Result& result : results.results()) {
    std::vector<std::string> columns;
    for (const v1::Column& column : result.columns()) columns.push_back(ShowColumn(column));
    parts.push_back(columns.empty() ? "-" : absl::StrJoin(columns, " "));
  }
  if (results.has_failure()) parts.push_back(Verdict(results));
  return absl::StrJoin(parts, "; ");
}

std::string Verdict(const v1::Results& results) {
  if (!results.has_failure()) return "OK";
  const v1::Failure& failure = results.failure();
  return absl::StrCat(absl::StripPrefix(v1::Reason_Name(failure.reason()), "REASON_"),
                      failure.has_instruction() ? absl::StrCat("@", failure.instruction()) : "");
}

std::vector<uint64_t> Numbers(const v1::Results& results) {
  std::vector<uint64_t> numbers;
  for (const v1::Result& result : results.results()) {
    for (const v1::Column& column : result.columns()) {
      const auto& values = column.unsigned_list().values();
      numbers.insert(numbers.end(), values.begin(), values.end());
      if (column.has_vector()) numbers.push_back(column.vector().vector().handle());
    }
  }
  return numbers;
}

}  // namespace hearth::server_test
