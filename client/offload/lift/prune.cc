// Finding what a trace needs: which loads must be fixed, and which effects matter.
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

}  // namespace

void Prune(Trace& trace) {
  std::vector<Effect>& effects = trace.effects;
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
  // Once a loop is unrolled, a requirement serves the next copy's load, and not its own.
  for (Effect& effect : effects) {
    if (effect.action == Action::kRequire) effect.subject = nullptr;
  }
}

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

}  // namespace hearth::offload::lift
