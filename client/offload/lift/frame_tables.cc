// A small table in the function's frame, such as a filter's weights, is read by choosing among the
// values that its cells are known to hold.
#include <span>

#include "client/offload/lift/machine.h"
#include "client/offload/lift/rewriter.h"
#include "client/offload/lift/rounds.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {
namespace {

// In each of a table's dimensions.
constexpr uint64_t kMostTableRounds = 16;

// Null unless the offset follows from the counters of short loops, of which these may remain.
Value TableEntry(Values& values, const Effect& load, Value offset,
                 std::span<const Effect* const> loops) {
  if (offset->is_constant()) {
    const auto bytes = static_cast<int>(nest::BytesOf(load.type));
    const uint64_t place = offset->number + kFrameBelow;
    if (place >= 8 * load.frame->size() || place % bytes != 0) return nullptr;
    Value entry = values.Extract((*load.frame)[place / 8], static_cast<int>(place % 8), bytes);
    // What varies is in terms of loops that have since been closed.
    return entry->loops == 0 ? entry : nullptr;
  }
  if (loops.empty() || !values.Spend(1)) return nullptr;
  Value counter = loops.back()->subject;
  Value count = loops.back()->value;
  loops = loops.first(loops.size() - 1);
  if ((offset->loops & counter->loops) == 0) return TableEntry(values, load, offset, loops);
  if (!count->is_constant() || count->number > kMostTableRounds) return nullptr;
  Value chosen = nullptr;
  for (uint64_t number = 0; number < count->number; ++number) {
    Value round = values.Constant(8, number);
    Value entry = TableEntry(values, load, InRound(values, offset, counter, round), loops);
    if (entry == nullptr) return nullptr;
    chosen = chosen == nullptr ? entry : values.Select(values.Equal(counter, round), entry, chosen);
  }
  return chosen;
}

}  // namespace

void ReadFrameTables(Trace& trace) {
  Values& values = trace.values;
  Replacements entries;
  Rewriter rewrite(values, [&](Value value) -> Value {
    if ((value->traits & kFromData) == 0) return value;
    return entries.contains(value) ? entries[value] : nullptr;
  });
  std::vector<const Effect*> loops;
  for (Effect& effect : trace.effects) {
    if (!entries.empty()) {
      for (Value* part : {&effect.when, &effect.address, &effect.value}) *part = rewrite(*part);
    }
    if (effect.action == Action::kLoop) loops.push_back(&effect);
    if (effect.action == Action::kEnd) loops.pop_back();
    if (effect.frame == nullptr) continue;
    Value offset = values.Subtract(effect.address, values.Entry(Parameter::Source::kGeneral, kRsp));
    Value entry = TableEntry(values, effect, offset, loops);
    if (entry == nullptr) return trace.Refuse(effect.origin, "it indexes its own stack frame");
    entry = rewrite(entry);
    entries[effect.subject] = entry;
  }
}

}  // namespace hearth::offload::lift
