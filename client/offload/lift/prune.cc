// Finding what a trace needs: which loads must be fixed, which results count, and what they use.
#include <algorithm>
#include <utility>

#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {
namespace {

// Values, with all that they are made from.
class Closure {
 public:
  bool contains(Value value) const { return members_.contains(value); }

  void Add(Value value, absl::FunctionRef<void(Value)> on_new = [](Value) {}) {
    if (value == nullptr || !members_.insert(value).second) return;
    on_new(value);
    value->ForEachOperand([&](Value operand) { Add(operand, on_new); });
  }

 private:
  absl::flat_hash_set<Value> members_;
};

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

// One result after a loop, or after everything, replaces those within if it needs no data. If it
// does, those are better, since they carry nothing out of a loop.
void ChooseSummaries(std::vector<Effect>& effects) {
  std::vector<bool> dropped(effects.size());
  const auto choose = [&](size_t first, size_t first_summary, size_t end) {
    PlaceMask summed = 0;
    PlaceMask needs_data = 0;
    for (size_t at = first_summary; at < end; ++at) {
      const Effect& summary = effects[at];
      if (summary.action != Action::kResult) continue;
      summed |= 1 << summary.number;
      if (summary.value == nullptr) {
        dropped[at] = true;
      } else if (((summary.value->traits | summary.when->traits) & (kFromData | kFromUndefined)) !=
                 0) {
        needs_data |= 1 << summary.number;
      }
    }
    for (size_t at = first; at < end; ++at) {
      const PlaceMask places = at < first_summary ? summed & ~needs_data : needs_data;
      if (effects[at].action == Action::kResult && (places >> effects[at].number & 1) != 0)
        dropped[at] = true;
    }
  };
  const size_t of_function = effects.size() - kResultPlaces;
  std::vector<size_t> open;
  for (size_t at = 0; at < of_function; ++at) {
    if (effects[at].action == Action::kLoop) open.push_back(at);
    if (effects[at].action != Action::kEnd) continue;
    size_t end = at + 1;
    while (end < of_function && (effects[end].action == Action::kGet || effects[end].sums_up))
      ++end;
    choose(open.back(), at, end);
    open.pop_back();
  }
  choose(0, of_function, effects.size());
  std::erase_if(effects, [&](const Effect& effect) { return dropped[&effect - effects.data()]; });
}

void DropUnneeded(std::vector<Effect>& effects) {
  // The effects that are needed if a value is.
  absl::flat_hash_map<Value, std::vector<size_t>> serving;
  absl::flat_hash_map<uint32_t, std::vector<size_t>> sets;
  std::vector<size_t> waiting;
  std::vector<bool> needed(effects.size());
  for (size_t at = 0; at < effects.size(); ++at) {
    const Effect& effect = effects[at];
    if (effect.action == Action::kSet) {
      sets[effect.number].push_back(at);
    } else if (effect.action == Action::kLoad && effect.subject->kind == Kind::kMemory) {
      needed[at] = true;
    } else if (effect.action != Action::kRequire || !(effect.value->Is(1) || effect.when->Is(0))) {
      (effect.subject == nullptr || effect.action == Action::kLoop ? waiting
                                                                   : serving[effect.subject])
          .push_back(at);
    }
  }
  const auto wait_for = [&](const std::vector<size_t>& more) {
    waiting.insert(waiting.end(), more.begin(), more.end());
  };
  for (Closure used; !waiting.empty();) {
    const size_t at = waiting.back();
    waiting.pop_back();
    if (needed[at]) continue;
    needed[at] = true;
    const Effect& effect = effects[at];
    if (effect.action == Action::kGet) wait_for(sets[effect.number]);
    for (Value part : {effect.when, effect.address, effect.value})
      used.Add(part, [&](Value value) { wait_for(serving[value]); });
  }
  std::erase_if(effects, [&](const Effect& effect) { return !needed[&effect - effects.data()]; });
}

}  // namespace

std::set<uint64_t> ChooseFixedLoads(const Trace& trace) {
  Closure needed;
  bool stores_to_globals = false;
  for (const Effect& effect : trace.effects) {
    needed.Add(effect.address);
    if (effect.action == Action::kLoop) {
      needed.Add(effect.when);
      needed.Add(effect.value);
    }
    stores_to_globals |=
        effect.action == Action::kStore && (effect.address->traits & kFromLoadBias) != 0;
  }
  std::set<uint64_t> fixed;
  std::set<uint64_t> varying;
  for (const Effect& effect : trace.effects) {
    if (effect.action != Action::kLoad) continue;
    const bool is_global = (effect.address->traits & kFromLoadBias) != 0;
    if (!effect.subject->is_fixed()) {
      varying.insert(effect.origin);
    } else if (needed.contains(effect.subject) || (is_global && !stores_to_globals)) {
      fixed.insert(effect.origin);
    }
  }
  for (const uint64_t origin : varying) fixed.erase(origin);
  return fixed;
}

void Prune(const Flow& flow, Trace& trace) {
  DropOverwrittenResults(flow, trace);
  ChooseSummaries(trace.effects);
  DropUnneeded(trace.effects);
}

}  // namespace hearth::offload::lift
