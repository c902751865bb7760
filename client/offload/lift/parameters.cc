#include "client/offload/lift/parameters.h"

#include <array>

#include "client/offload/lift/lift.h"
#include "nest/arithmetic.h"

namespace hearth::offload {
namespace {

// Those of a nest's first steps, each computed once it is asked for.
class FirstValues {
 public:
  FirstValues(std::span<const nest::Step> steps, std::span<const uint64_t> parameters)
      : steps_(steps), parameters_(parameters) {}

  uint64_t Of(nest::StepId id) {
    for (; known_ <= id; ++known_) bits_[known_] = Compute(steps_[known_]);
    return bits_[id];
  }

 private:
  // A division that its condition would stop gives 0 without it too.
  uint64_t Compute(const nest::Step& step) const {
    if (step.operation == nest::Operation::kConstant) return step.number;
    if (step.operation == nest::Operation::kParameter) return parameters_[step.number];
    return nest::Evaluate(step, nest::ValueType(steps_[step.a]), bits_[step.a], bits_[step.b],
                          bits_[step.c]);
  }

  std::span<const nest::Step> steps_;
  std::span<const uint64_t> parameters_;
  std::array<uint64_t, lift::kMostParameterSteps> bits_;
  nest::StepId known_ = 0;
};

}  // namespace

bool ReadParameters(const LiftedFunction& function, const EntryState& entry, MemoryReader read,
                    std::span<uint64_t> values) {
  FirstValues first(function.steps, values);
  for (size_t place = 0; place < function.parameters.size(); ++place) {
    const Parameter& parameter = function.parameters[place];
    uint64_t& value = values[place];
    switch (parameter.source) {
      case Parameter::Source::kGeneral:
        value = entry.general[parameter.number];
        break;
      case Parameter::Source::kVectorLow:
        value = entry.vector[parameter.number][0];
        break;
      case Parameter::Source::kVectorHigh:
        value = entry.vector[parameter.number][1];
        break;
      case Parameter::Source::kLoadBias:
        value = entry.load_bias;
        break;
      case Parameter::Source::kThreadPointer:
        value = entry.thread_pointer;
        break;
      case Parameter::Source::kMemory:
        value = 0;
        if (parameter.when != nest::kNoStep && first.Of(parameter.when) == 0) break;
        if (!read(first.Of(parameter.address), parameter.number, &value)) return false;
        break;
    }
  }
  return true;
}

}  // namespace hearth::offload
