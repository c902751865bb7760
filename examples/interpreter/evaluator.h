// Evaluates forms, with a stack of its own: it is also the collector's set of roots.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "examples/interpreter/environments.h"
#include "examples/interpreter/syntax.h"

namespace interpreter {

class Evaluator {
 public:
  explicit Evaluator(Environments& environments)
      : environments_(environments), globals_(environments.Empty()) {}

  // Runs one of the program's outermost forms, and returns what to print. A definition has nothing.
  std::optional<std::string> Run(const Form& form);

 private:
  // Twice a number, or an odd key of `closures_`.
  using Value = uint64_t;

  struct Closure {
    const Form* lambda;
    Scope scope;
  };
  struct Frame {
    const Form* form;
    Scope scope;
    std::vector<Value> values = {};  // Of the parts that have been evaluated.
  };

  Value Evaluate(const Form& form);
  // Returns the top frame's value, or else pushes or replaces a frame.
  std::optional<Value> Step();
  // Whether the top frame has the values of `count` parts from `first` on. If not, starts the next.
  bool Evaluated(size_t first, size_t count);
  Frame Call(const Frame& call);
  void Collect();

  Environments& environments_;
  Scope globals_;
  std::vector<Frame> stack_;
  std::unordered_map<Value, Closure> closures_;
  uint64_t closures_made_ = 0;
};

}  // namespace interpreter
