// Writes values as a nest's steps, each once, and outside every loop in which it does not vary.
#pragma once

#include <utility>
#include <vector>

#include "client/offload/lift/values.h"

namespace hearth::offload::lift {

using nest::Step;
using nest::StepId;

class StepWriter {
 public:
  explicit StepWriter(Values& values) : values_(values) {}

  // The step that has a value, as an integer or as a float. Data and memory have been bound.
  StepId Write(Value value, Type type = Type::kU64);
  // kNoStep if it always holds.
  StepId WriteCondition(Value when) { return when->Is(1) ? nest::kNoStep : Write(when); }
  void Bind(Value value, StepId step) { written_[value] = step; }

  // It goes in the innermost open loop, or in the innermost of `loops`.
  StepId Add(const Step& step, LoopMask loops = ~LoopMask{0});
  StepId AddParameter(const Parameter& parameter, Type type);
  void OpenLoop(Value counter, Value count, Value when);
  void EndLoop();
  size_t size() const { return steps_.size(); }

  // Gives the steps their final order and numbers.
  void Finish(LiftedFunction& function) &&;

 private:
  struct Scope {
    LoopMask loop;
    std::vector<StepId> order;
  };

  StepId WriteNew(Value value);
  StepId WriteSum(Value sum);
  StepId WritePair(Value pair);
  StepId WriteDecision(Value decision);
  StepId WriteOperation(Value value, bool negated);
  StepId Number(int bytes, uint64_t number) { return Write(values_.Constant(bytes, number)); }

  Values& values_;
  std::vector<Step> steps_;
  std::vector<Parameter> parameters_;
  std::vector<Scope> scopes_{{~LoopMask{0}}};
  absl::flat_hash_map<Value, StepId> written_;
  absl::flat_hash_map<Value, StepId> reinterpreted_;
};

}  // namespace hearth::offload::lift
