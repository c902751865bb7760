// The lifter follows a function twice. The first time it takes every load to give what memory held
// at the call, to learn which loads counts and addresses need. Those become parameters.
#include "client/offload/lift/lift.h"

#include <algorithm>
#include <utility>

#include "client/offload/lift/flow.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload {

std::variant<LiftedFunction, Refusal> Lift(std::span<const uint8_t> bytes, uint64_t address) {
  const lift::Code code{bytes, address};
  if (bytes.empty()) return code.RefusalAt(address, "the function is empty");
  auto blocks = lift::FindBlocks(code);
  if (auto* refusal = std::get_if<Refusal>(&blocks)) return std::move(*refusal);
  auto& flow = std::get<lift::Flow>(blocks);
  auto loops = lift::FindLoops(code, flow);
  if (auto* refusal = std::get_if<Refusal>(&loops)) return std::move(*refusal);
  const auto& whole = std::get<lift::Region>(loops);

  lift::Trace survey(code);
  Follow(flow, whole, std::nullopt, survey);
  if (survey.failed()) return *survey.refusal;
  lift::Trace trace(code);
  Follow(flow, whole, ChooseFixedLoads(survey), trace);
  if (trace.failed()) return *trace.refusal;
  Prune(flow, trace);
  LiftedFunction function = Emit(trace);
  if (trace.failed()) return *trace.refusal;
  function.outline = Outline(trace);
  return function;
}

}  // namespace hearth::offload
