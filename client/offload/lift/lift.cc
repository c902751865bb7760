// The lifter follows a function twice. The first time it takes every load to give what memory held
// at the call, to learn which loads counts and addresses need. Those become parameters.
//
// flow.h finds blocks and loops, machine.h runs instructions on the expressions of values.h,
// open_loop.h turns a loop's body into closed forms and a count, and trace.h has the later passes.
#include "client/offload/lift/lift.h"

#include <algorithm>
#include <utility>

#include "client/offload/lift/flow.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload {
namespace {

using Outcome = std::variant<LiftedFunction, Refusal>;

// Of one function, with its loops nested in different ways.
constexpr int kMostAttempts = 12;

Outcome LiftFlow(const lift::Code& code, lift::Flow flow, int& attempts) {
  auto loops = lift::FindLoops(code, flow);
  if (auto* refusal = std::get_if<Refusal>(&loops)) return std::move(*refusal);
  const auto& whole = std::get<lift::Region>(loops);

  lift::Trace survey(code);
  Follow(flow, whole, std::nullopt, survey);
  if (survey.uncounted && !survey.values.exhausted()) {
    std::vector<lift::Flow> others = PartSharedHead(flow, whole, *survey.uncounted);
    if (auto cut = CutCopiedTests(code, flow, whole, *survey.uncounted))
      others.push_back(*std::move(cut));
    for (lift::Flow& other : others) {
      if (++attempts >= kMostAttempts) break;
      Outcome outcome = LiftFlow(code, std::move(other), attempts);
      if (std::holds_alternative<LiftedFunction>(outcome)) return outcome;
    }
  }
  if (survey.failed()) return *survey.refusal;

  lift::Trace trace(code);
  Follow(flow, whole, ChooseFixedLoads(survey), trace);
  if (!trace.failed()) ReadFrameTables(trace);
  if (trace.failed()) return *trace.refusal;
  ChooseResults(flow, trace);
  Prune(trace);
  LiftedFunction function = Emit(trace);
  if (trace.failed()) return *trace.refusal;
  std::vector<std::string> outline = Outline(trace);
  if (Reshape(trace)) {
    Prune(trace);
    LiftedFunction reshaped = Emit(trace);
    if (!trace.failed()) function = std::move(reshaped);
  }
  function.outline = std::move(outline);
  return function;
}

}  // namespace

Outcome Lift(std::span<const uint8_t> bytes, uint64_t address) {
  const lift::Code code{bytes, address};
  if (bytes.empty()) return code.RefusalAt(address, "the function is empty");
  auto blocks = lift::FindBlocks(code);
  if (auto* refusal = std::get_if<Refusal>(&blocks)) return std::move(*refusal);
  int attempts = 0;
  return LiftFlow(code, std::get<lift::Flow>(std::move(blocks)), attempts);
}

}  // namespace hearth::offload
