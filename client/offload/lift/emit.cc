// From a trace's effects to a nest's steps and parameters.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/offload/lift/parameters.h"
#include "client/offload/lift/rewriter.h"
#include "client/offload/lift/step_writer.h"
#include "client/offload/lift/trace.h"
#include "nest/definition.h"

namespace hearth::offload::lift {
namespace {

constexpr char kIrregularAddress[] =
    "its address depends on what the function loads, or changes by no fixed step";

// An address that chooses among others becomes an access for each, by at most so many comparisons.
constexpr int kMostAddressChoices = 6;

class Emitter {
 public:
  explicit Emitter(Trace& trace) : trace_(trace), values_(trace.values), writer_(values_) {}

  LiftedFunction Emit() {
    for (const Effect& effect : trace_.effects) CheckSources(effect);
    if (!trace_.failed()) WriteMemoryParameters();
    for (const Effect& effect : trace_.effects) {
      if (trace_.failed()) return {};
      Write(effect);
      if (writer_.size() > nest::kMostSteps)
        trace_.Refuse(effect.origin,
                      absl::StrCat("a nest has at most ", nest::kMostSteps, " steps"));
    }
    if (trace_.failed()) return {};
    std::move(writer_).Finish(function_);
    function_.frame_bytes = trace_.frame_bytes;
    if (const absl::Status status = nest::Definition::Check(function_.steps).status();
        !status.ok()) {
      trace_.Refuse(trace_.code.address, std::string(status.message()));
    }
    return std::move(function_);
  }

 private:
  static bool IsFixedLoad(const Effect& effect) {
    return effect.action == Action::kLoad && effect.subject->kind == Kind::kMemory;
  }

  void CheckSources(const Effect& effect) {
    // A loop has carried it here, so it was taken for an address of ordinary memory.
    if (effect.address != nullptr && (effect.address->traits & kFromStack) != 0)
      trace_.Refuse(effect.origin, "it indexes its own stack frame");
    if (effect.action == Action::kStore && (effect.value->traits & kFromStack) != 0)
      trace_.Refuse(effect.origin, "an address in its stack frame escapes");
    if (IsFixedLoad(effect)) {
      if (!effect.subject->is_fixed()) trace_.Refuse(effect.origin, kIrregularAddress);
      return;
    }

    for (Value part : {effect.when, effect.address, effect.value}) {
      if (part != nullptr && (part->traits & kFromUndefined) != 0)
        trace_.Refuse(effect.origin, "it needs a flag whose value is not known");
    }
  }

  // They come first, oldest first, so that each can be read with those before it.
  void WriteMemoryParameters() {
    std::map<uint32_t, Value> needed;
    absl::flat_hash_set<Value> seen;
    absl::flat_hash_map<Value, Value> read_when;
    std::vector<Value> entered = {values_.Truth(true)};
    const auto gather = [&](Value root) {
      Search(root, [&](Value part) {
        if (part->kind == Kind::kMemory) needed[part->id] = part;
        return seen.insert(part).second;
      });
    };
    for (const Effect& effect : trace_.effects) {
      if (effect.action == Action::kLoop)
        entered.push_back(values_.Both(entered.back(), effect.when));
      if (effect.action == Action::kEnd) entered.pop_back();
      if (IsFixedLoad(effect)) {
        Value& when = read_when.try_emplace(effect.subject, values_.Truth(false)).first->second;
        when = values_.Either(when,
                              Loosened(values_.Both(entered.back(), effect.when), effect.subject));
        // Even if nothing uses it, since its value may have cancelled that of another read.
        gather(effect.subject);
        continue;
      }
      for (Value part : {effect.when, effect.address, effect.value}) {
        if (part != nullptr) gather(part);
      }
    }
    for (auto at = needed.rbegin(); at != needed.rend(); ++at) {
      gather(read_when.try_emplace(at->second, values_.Truth(true)).first->second);
    }
    for (const auto& [id, memory] : needed) {
      const Parameter parameter{
          Parameter::Source::kMemory, static_cast<uint8_t>(nest::BytesOf(memory->type)),
          writer_.Write(memory->a), writer_.WriteCondition(read_when.at(memory))};
      writer_.Bind(memory, writer_.AddParameter(parameter, Unsigned(memory->bytes)));
    }
    if (writer_.size() > kMostParameterSteps)
      trace_.Refuse(trace_.code.address, "its parameters take too long to find");
  }

  // A condition that follows from `when`, and is known before `memory` is read.
  Value Loosened(Value when, Value memory) {
    for (Value comparison : ComparisonsOf(when)) {
      bool known = comparison->is_fixed();
      Search(comparison, [&](Value part) {
        return known = known && (part->kind != Kind::kMemory || part->id < memory->id);
      });
      if (known) continue;
      Value if_so = values_.Given(when, values_.Holds(comparison));
      when = values_.Either(if_so, values_.Given(when, values_.Holds(comparison, false)));
    }
    return when;
  }

  void Write(const Effect& effect) {
    switch (effect.action) {
      case Action::kLoop:
        if ((effect.value->traits & kFromData) != 0)
          trace_.Refuse(effect.origin,
                        "the loop's count depends on what the function loads or computes");
        return writer_.OpenLoop(effect.subject, effect.value, effect.when);
      case Action::kEnd:
        return writer_.EndLoop();
      case Action::kLoad:
        if (!IsFixedLoad(effect)) WriteLoad(effect);
        return;
      case Action::kStore:
        WriteAccess(effect, effect.address, effect.when, kMostAddressChoices);
        return;
      case Action::kGet:
        return writer_.Bind(effect.subject, writer_.Add({.operation = Operation::kGet,
                                                         .type = effect.subject->type,
                                                         .number = VariableOf(effect)}));
      case Action::kSet:
        return WriteStatement(effect, Operation::kSet, VariableOf(effect));
      case Action::kRequire:
        return WriteStatement(effect, Operation::kRequire, 0);
      case Action::kResult: {
        const auto place = static_cast<ResultPlace>(effect.number);
        if (std::ranges::count(function_.results, place) == 0) function_.results.push_back(place);
        return WriteStatement(
            effect, Operation::kResult,
            std::ranges::find(function_.results, place) - function_.results.begin());
      }
    }
  }

  uint64_t VariableOf(const Effect& effect) {
    return variables_.try_emplace(effect.number, variables_.size()).first->second;
  }

  void WriteStatement(const Effect& effect, Operation operation, uint64_t number) {
    writer_.Add(
        {.operation = operation,
         .type = Unsigned(effect.value->bytes),
         .a = writer_.Write(effect.value),
         .number = number,
         .when = effect.when == nullptr ? nest::kNoStep : writer_.WriteCondition(effect.when)});
  }

  void WriteLoad(const Effect& effect) {
    writer_.Bind(effect.subject,
                 WriteAccess(effect, effect.address, effect.when, kMostAddressChoices));
  }

  // Gives the step that has a load's value.
  StepId WriteAccess(const Effect& effect, Value address, Value when, int choices) {
    if (Value comparison = choices > 0 ? VaryingChoice(address) : nullptr) {
      std::vector<StepId> pieces;
      for (const bool holds : {true, false}) {
        Value side = values_.Both(when, values_.Holds(comparison, holds));
        if (!side->Is(0))
          pieces.push_back(WriteAccess(effect, Assuming(values_, address, comparison, holds), side,
                                       choices - 1));
      }
      if (pieces.empty())
        return writer_.Write(values_.Constant(effect.type == Type::kU64 ? 8 : 4, 0));
      if (pieces.size() == 1 || effect.action == Action::kStore) return pieces[0];
      // The load that does not run gives 0.
      return writer_.Add({Operation::kOr, Unsigned(effect.subject->bytes), pieces[0], pieces[1]});
    }
    if ((address->traits & kFromData) != 0) trace_.Refuse(effect.origin, kIrregularAddress);
    const bool is_narrow = nest::BytesOf(effect.type) < 4;
    Step step{.operation = Operation::kLoad,
              .type = effect.type,
              .a = writer_.Write(address),
              .number = arrays_++,
              .when = writer_.WriteCondition(when)};
    if (effect.action == Action::kLoad) {
      const StepId loaded = writer_.Add(step);
      return is_narrow ? writer_.Add({Operation::kConvert, Type::kU32, loaded}) : loaded;
    }
    step.operation = Operation::kStore;
    step.b = writer_.Write(effect.value);
    if (is_narrow)
      step.b = writer_.Add({Operation::kConvert, effect.type, step.b}, effect.value->loops);
    return writer_.Add(step);
  }

  Trace& trace_;
  Values& values_;
  StepWriter writer_;
  LiftedFunction function_;
  uint64_t arrays_ = 0;
  std::map<uint32_t, uint64_t> variables_;
};

}  // namespace

LiftedFunction Emit(Trace& trace) { return Emitter(trace).Emit(); }

}  // namespace hearth::offload::lift
