// Reads a program: numbers, names, and lists in parentheses. A semicolon starts a comment.
#pragma once

#include <cstdint>
#include <deque>
#include <istream>
#include <string>
#include <unordered_map>
#include <vector>

namespace interpreter {

struct Form {
  enum class Kind : uint8_t { kNumber, kName, kList };

  Kind kind = Kind::kList;
  uint64_t line = 0;
  int64_t number = 0;
  std::string name;
  uint32_t index = 0;  // A name's place in every environment.
  std::vector<const Form*> parts;
};

// Throws an error that gives the form's line.
[[noreturn]] void Refuse(const Form& form, const std::string& cause);

class Syntax {
 public:
  explicit Syntax(std::istream& text);
  Syntax(const Syntax&) = delete;
  Syntax& operator=(const Syntax&) = delete;

  const std::vector<const Form*>& program() const { return forms_.front().parts; }

 private:
  void ReadWord(const std::string& word, Form& form);

  std::deque<Form> forms_;  // The first is a list of the whole program.
  std::unordered_map<std::string, uint32_t> indices_;
};

}  // namespace interpreter
