// A trace has a result wherever a return register is written, and others that sum up each loop and
// the whole function. This keeps the fewest and cheapest that give the same.
#include <algorithm>
#include <utility>

#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {
namespace {

// By block: the result registers whose values at its start may be returned.
std::vector<PlaceMask> ReturnedFromStart(const Flow& flow, const Trace& trace) {
  std::vector<PlaceMask> returned(flow.blocks.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t id = flow.blocks.size(); id-- > 0;) {
      PlaceMask places = flow.blocks[id].returns ? UINT8_MAX : 0;
      for (const BlockId next : flow.blocks[id].successors) places |= returned[next];
      places &= ~trace.written[id];
      changed |= std::exchange(returned[id], places) != places;
    }
  }
  return returned;
}

void DropOverwrittenResults(const Flow& flow, Trace& trace) {
  const std::vector<PlaceMask> returned = ReturnedFromStart(flow, trace);
  std::erase_if(trace.effects, [&](const Effect& effect) {
    if (effect.action != Action::kResult) return false;
    const Block& block = flow.blocks[effect.block];
    if (effect.sums_up ? effect.block == 0 : block.returns) return false;
    PlaceMask places = 0;
    for (const BlockId next : effect.sums_up ? std::vector{effect.block} : block.successors)
      places |= returned[next];
    return (places >> effect.number & 1) == 0;
  });
}

// A summary that needs data takes a value out of its loop, which must then run in order. That
// costs nothing if the loop stores nothing, and the value is not carried round an outer loop.
class SummaryChooser {
 public:
  explicit SummaryChooser(std::vector<Effect>& effects)
      : effects_(effects), dropped_(effects.size()) {
    for (const Effect& effect : effects) {
      if (effect.action == Action::kGet) variables_[effect.subject] = effect.number;
      if (effect.action == Action::kSet) assigned_[effect.number].push_back(effect.value);
    }
  }

  void ChooseAll() {
    const size_t of_function = effects_.size() - kResultPlaces;
    for (size_t at = 0; at < of_function; ++at) {
      if (effects_[at].action == Action::kLoop) open_.push_back(at);
      if (effects_[at].action != Action::kEnd) continue;
      size_t end = at + 1;
      while (end < of_function && (effects_[end].action == Action::kGet || effects_[end].sums_up))
        ++end;
      const size_t first = open_.back();
      open_.pop_back();
      Choose(first, at, end);
    }
    Choose(0, of_function, effects_.size());
    std::erase_if(effects_,
                  [&](const Effect& effect) { return dropped_[&effect - effects_.data()]; });
  }

 private:
  void Choose(size_t first, size_t first_summary, size_t end) {
    const bool stores =
        std::any_of(effects_.begin() + first, effects_.begin() + first_summary,
                    [](const Effect& effect) { return effect.action == Action::kStore; });
    PlaceMask summed = 0;
    PlaceMask dear = 0;
    for (size_t at = first_summary; at < end; ++at) {
      const Effect& summary = effects_[at];
      if (summary.action != Action::kResult) continue;
      summed |= 1 << summary.number;
      if (summary.value == nullptr) {
        dropped_[at] = true;
      } else if (IsDear(summary.value, stores) || IsDear(summary.when, stores)) {
        dear |= 1 << summary.number;
      }
    }
    for (size_t at = first; at < end; ++at) {
      const PlaceMask places = at < first_summary ? summed & ~dear : dear;
      if (effects_[at].action == Action::kResult && (places >> effects_[at].number & 1) != 0)
        dropped_[at] = true;
    }
  }

  bool IsDear(Value value, bool stores) {
    if ((value->traits & (kFromData | kFromUndefined)) == 0) return false;
    if (stores) return true;
    absl::flat_hash_set<Value> seen;
    for (size_t loop : open_) {
      while (effects_[++loop].action == Action::kGet) seen.insert(effects_[loop].subject);
    }
    const absl::flat_hash_set<Value> carried = seen;
    bool is_dear = false;
    for (std::vector<Value> waiting = {value}; !waiting.empty() && !is_dear;) {
      Value next = waiting.back();
      waiting.pop_back();
      is_dear = carried.contains(next) || (next->traits & kFromUndefined) != 0;
      if ((next->traits & kFromData) == 0 || !seen.insert(next).second) continue;
      next->ForEachOperand([&](Value operand) { waiting.push_back(operand); });
      if (next->kind != Kind::kVariable) continue;
      for (Value source : assigned_[variables_[next]]) waiting.push_back(source);
    }
    return is_dear;
  }

  std::vector<Effect>& effects_;
  std::vector<bool> dropped_;
  // The loops round the one that it is at.
  std::vector<size_t> open_;
  absl::flat_hash_map<Value, uint32_t> variables_;
  absl::flat_hash_map<uint32_t, std::vector<Value>> assigned_;
};

}  // namespace

void ChooseResults(const Flow& flow, Trace& trace) {
  DropOverwrittenResults(flow, trace);
  SummaryChooser(trace.effects).ChooseAll();
}

}  // namespace hearth::offload::lift
