// Searching values, and making them again with some of their operands replaced.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "client/offload/lift/values.h"

namespace hearth::offload::lift {

using Replacements = absl::flat_hash_map<Value, Value>;

class Rewriter {
 public:
  // The rule gives what replaces a value, or null to have its operands rewritten. What replaces a
  // comparison is a condition.
  Rewriter(Values& values, std::function<Value(Value)> rule)
      : values_(values), rule_(std::move(rule)) {}
  // Everything that is replaced varies in one of `loops`.
  Rewriter(Values& values, LoopMask loops, Replacements replacements);

  Value operator()(Value value);

 private:
  Values& values_;
  std::function<Value(Value)> rule_;
  Replacements done_;
};

// The value if a comparison holds, or if it does not.
Value Assuming(Values& values, Value value, Value comparison, bool holds);

// Visits each value once, from `root` down. It goes on to the operands if `visit` returns true.
void Search(Value root, absl::FunctionRef<bool(Value)> visit);

// A comparison on which the value turns, and which is not known at the call. Null if there is none.
Value VaryingChoice(Value value);

// Those that a condition decides by.
std::vector<Value> ComparisonsOf(Value condition);

// The comparisons and negated comparisons that follow from a condition.
std::vector<Value> ConjunctsOf(Values& values, Value condition);

}  // namespace hearth::offload::lift
