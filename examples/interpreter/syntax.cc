#include "examples/interpreter/syntax.h"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace interpreter {

void Refuse(const Form& form, const std::string& cause) {
  throw std::runtime_error("line " + std::to_string(form.line) + ": " + cause);
}

Syntax::Syntax(std::istream& text) : forms_(1) {
  std::vector<Form*> open = {&forms_.front()};
  std::string code;
  for (uint64_t line = 1; std::getline(text, code); ++line) {
    std::istringstream words(
        absl::StrReplaceAll(code.substr(0, code.find(';')), {{"(", " ( "}, {")", " ) "}}));
    for (std::string word; words >> word;) {
      if (word == ")") {
        if (open.size() == 1) Refuse({.line = line}, "a ) closes nothing");
        open.pop_back();
        continue;
      }
      Form& form = forms_.emplace_back(Form{.line = line});
      open.back()->parts.push_back(&form);
      if (word == "(") {
        open.push_back(&form);
      } else {
        ReadWord(word, form);
      }
    }
  }
  if (open.size() > 1) Refuse(*open.back(), "a ( is never closed");
}

void Syntax::ReadWord(const std::string& word, Form& form) {
  if (!std::ranges::all_of(word, absl::ascii_isgraph)) Refuse(form, "a word must be ASCII text");
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), form.number);
  if (end == word.data() + word.size()) {
    if (error != std::errc()) Refuse(form, "the number is too large");
    form.kind = Form::Kind::kNumber;
    return;
  }
  form.kind = Form::Kind::kName;
  form.name = word;
  form.index = indices_.try_emplace(word, indices_.size()).first->second;
}

}  // namespace interpreter
