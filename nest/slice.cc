#include "nest/slice.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

namespace hearth::nest {
namespace {

// What one step needs directly.
struct Needs {
  std::vector<StepId> steps;
  // For a GET: the SETs of its variable from one of these steps to the other may give its value.
  StepId first_set = 0;
  StepId last_set = 0;
  LoopSet carrying;
};

// By variable, in order.
using Sets = std::map<uint64_t, std::set<StepId>>;

Sets LiveSets(const Instance& instance) {
  const Definition& nest = *instance.definition;
  Sets sets;
  for (StepId id = 0; id < nest.size(); ++id) {
    if (nest[id].operation == Operation::kSet && instance.facts[id].live) {
      sets[nest[id].number].insert(id);
    }
  }
  return sets;
}

void FindReachingSets(const Instance& instance, StepId get, const std::set<StepId>& sets,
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
  needs.first_set = first;
  needs.last_set = last;
  for (const StepId set : sets) {
    if (set < first || set > last) continue;
    for (const uint32_t loop : instance.PathOf(set).subspan(outer)) needs.carrying.set(loop);
  }
}

std::vector<Needs> NeedsOfEach(const Instance& instance, Sets sets) {
  const Definition& nest = *instance.definition;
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
    if (step.operation == Operation::kGet) FindReachingSets(instance, id, sets[step.number], needs);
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
  const Sets sets = LiveSets(instance);
  const std::vector<Needs> needs = NeedsOfEach(instance, sets);
  std::vector<Slice> slices;
  for (StepId statement = 0; statement < nest.size(); ++statement) {
    if (!instance.facts[statement].is_statement) continue;
    const std::span<const uint32_t> path = instance.PathOf(statement);
    Slice& slice =
        slices.emplace_back(Slice{.statements = {statement}, .path = {path.begin(), path.end()}});
    std::vector<StepId> fresh;
    const auto add = [&](StepId step) {
      if (!slice.steps[step]) fresh.push_back(step);
      slice.steps.set(step);
    };
    // Thousands of GETs may each need thousands of SETs, so each of those is looked at once.
    Sets left = sets;
    for (add(statement); !fresh.empty();) {
      const StepId id = fresh.back();
      fresh.pop_back();
      if (IsAccess(nest[id].operation)) slice.accesses.set(instance.facts[id].place);
      slice.carrying |= needs[id].carrying;
      std::ranges::for_each(needs[id].steps, add);
      if (nest[id].operation != Operation::kGet) continue;
      std::set<StepId>& own = left[nest[id].number];
      const auto first = own.lower_bound(needs[id].first_set);
      const auto end = own.upper_bound(needs[id].last_set);
      std::for_each(first, end, add);
      own.erase(first, end);
    }
  }
  return slices;
}

}  // namespace hearth::nest
