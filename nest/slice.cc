#include "nest/slice.h"

#include <algorithm>
#include <array>
#include <iterator>

namespace hearth::nest {
namespace {

// What one step needs directly.
struct Needs {
  std::vector<StepId> steps;
  LoopSet carrying;
};

// Adds the SETs whose value a GET may give. They are all the variable's.
void AddReachingSets(const Instance& instance, StepId get, const std::vector<StepId>& sets,
                     Needs& needs) {
  const std::span<const uint32_t> path = instance.PathOf(get);
  // The last that is sure to have run, in these same rounds of the loops round it.
  const auto sure = std::find_if(sets.rbegin(), sets.rend(), [&](StepId set) {
    const std::span<const uint32_t> own = instance.PathOf(set);
    return set < get && instance.facts[set].when == kNoStep && own.size() <= path.size() &&
           std::ranges::equal(own, path.first(own.size()));
  });
  const StepId first = sure == sets.rend() ? 0 : *sure;
  const size_t outer = sure == sets.rend() ? 0 : instance.PathOf(first).size();
  // A loop that has begun since may have run its later steps too.
  const StepId last = outer < path.size() ? instance.loops[path[outer]].end : get;
  for (const StepId set : sets) {
    if (set < first || set > last) continue;
    needs.steps.push_back(set);
    for (const uint32_t loop : instance.PathOf(set).subspan(outer)) needs.carrying.set(loop);
  }
}

std::vector<Needs> NeedsOfEach(const Instance& instance) {
  const Definition& nest = *instance.definition;
  std::array<std::vector<StepId>, kMostNumbered> sets;
  for (StepId id = 0; id < nest.size(); ++id) {
    if (nest[id].operation == Operation::kSet && instance.facts[id].live) {
      sets[nest[id].number].push_back(id);
    }
  }
  std::vector<Needs> all(nest.size());
  for (StepId id = 0; id < nest.size(); ++id) {
    const Step& step = nest[id];
    const Fact& fact = instance.facts[id];
    if (!fact.live || fact.constant || fact.source != id) continue;
    Needs& needs = all[id];
    const auto use = [&](StepId operand) {
      if (!instance.facts[operand].constant) needs.steps.push_back(instance.facts[operand].source);
    };
    const std::array operands = {step.a, step.b, step.c};
    const int first = IsAccess(step.operation) || step.operation == Operation::kLoop ? 1 : 0;
    for (int which = first; which < OperandCount(step.operation); ++which) use(operands[which]);
    if (fact.when != kNoStep) use(fact.when);
    if (fact.loop) use(instance.loops[*fact.loop].step);
    if (step.operation == Operation::kGet) AddReachingSets(instance, id, sets[step.number], needs);
  }
  return all;
}

}  // namespace

void Slice::Add(const Slice& other) {
  const size_t shared = std::ranges::mismatch(path, other.path).in1 - path.begin();
  path = statements.empty() ? other.path : std::vector(path.data(), path.data() + shared);
  std::vector<StepId> both;
  std::ranges::set_union(statements, other.statements, std::back_inserter(both));
  statements = std::move(both);
  steps |= other.steps;
  accesses |= other.accesses;
  carrying |= other.carrying;
}

std::vector<Slice> SliceStatements(const Instance& instance) {
  const Definition& nest = *instance.definition;
  const std::vector<Needs> needs = NeedsOfEach(instance);
  std::vector<Slice> slices;
  for (StepId statement = 0; statement < nest.size(); ++statement) {
    if (!instance.facts[statement].is_statement) continue;
    const std::span<const uint32_t> path = instance.PathOf(statement);
    Slice& slice =
        slices.emplace_back(Slice{.statements = {statement}, .path = {path.begin(), path.end()}});
    slice.steps.set(statement);
    for (std::vector<StepId> fresh = {statement}; !fresh.empty();) {
      const StepId id = fresh.back();
      fresh.pop_back();
      if (IsAccess(nest[id].operation)) slice.accesses.set(instance.facts[id].place);
      slice.carrying |= needs[id].carrying;
      for (const StepId needed : needs[id].steps) {
        if (!slice.steps[needed]) fresh.push_back(needed);
        slice.steps.set(needed);
      }
    }
  }
  return slices;
}

}  // namespace hearth::nest
