// Goes through the blocks in order, each under the condition that leads to it.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/offload/lift/open_loop.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {
namespace {

constexpr std::pair<int, const char*> kPreserved[] = {
    {kRsp, "rsp"}, {kRbx, "rbx"}, {kRbp, "rbp"}, {12, "r12"},
    {13, "r13"},   {14, "r14"},   {15, "r15"},   {kReturnAddressCell, "its return address"}};

bool ComparesFloats(Value condition) {
  return std::ranges::any_of(ComparisonsOf(condition),
                             [](Value comparison) { return nest::IsFloat(comparison->type); });
}

class Follower {
 public:
  Follower(const Flow& flow, const FixedLoads& fixed, Trace& trace)
      : flow_(flow),
        fixed_(fixed),
        trace_(trace),
        values_(trace.values),
        at_entry_(StateAtEntry(values_)) {}

  void FollowFunction(const Region& function) {
    changing_ = FindChangingSlots(flow_, function, fixed_, trace_);
    trace_.written.assign(flow_.blocks.size(), 0);
    FollowRegion(function, at_entry_, 0);
    if (returns_.empty()) trace_.Refuse(trace_.code.address, "it never returns");
    if (trace_.failed()) return;
    const Edge end = Merge(returns_);
    AddResults(trace_.written[0], end, /*sums_up=*/true);
  }

 private:
  // By their targets.
  using Edges = std::map<BlockId, std::vector<Edge>>;

  // Returns the ways out of it, and those back to its head.
  Edges FollowRegion(const Region& region, const State& state, LoopMask loops) {
    Edges edges;
    edges[region.head].push_back(
        {region.head, flow_.blocks[region.head].address, values_.Truth(true), state});
    for (const auto& part : region.parts) {
      const Region* loop = std::get_if<Region>(&part);
      const auto arriving = edges.extract(loop != nullptr ? loop->head : std::get<BlockId>(part));
      if (trace_.failed()) return {};
      if (arriving.empty()) continue;
      Edge entry = Merge(arriving.mapped());
      for (const Edge& edge :
           loop != nullptr ? FollowLoop(*loop, entry, loops) : FollowBlock(entry, loops)) {
        if (!edge.when->Is(0)) edges[edge.target].push_back(edge);
      }
    }
    return edges;
  }

  Edge Merge(const std::vector<Edge>& edges) {
    Edge merged = edges.back();
    for (const Edge& edge : edges) merged.when = values_.Either(merged.when, edge.when);
    for (int slot = 0; slot < kSlots && values_.Spend(edges.size() / 16); ++slot) {
      if (std::ranges::all_of(
              edges, [&](const Edge& edge) { return edge.state[slot] == merged.state[slot]; }))
        continue;
      // Each value, and the condition that brings it.
      std::vector<std::pair<Value, Value>> choices;
      for (const Edge& edge : edges) {
        auto choice = std::ranges::find(choices, edge.state[slot], &std::pair<Value, Value>::first);
        if (choice == choices.end())
          choice = choices.emplace(choice, edge.state[slot], values_.Truth(false));
        choice->second = values_.Either(choice->second, edge.when);
      }
      Value known = values_.Truth(false);
      for (const auto& [value, when] : choices) {
        known = values_.Either(known, when);
        merged.state[slot] = values_.Select(values_.Given(when, known), value,
                                            known == when ? value : merged.state[slot]);
      }
    }
    return merged;
  }

  std::vector<Edge> FollowLoop(const Region& region, const Edge& entry, LoopMask outer) {
    if (loops_ == nest::kMostLoops) {
      trace_.Refuse(flow_.blocks[region.head].address,
                    absl::StrCat("it has more than ", nest::kMostLoops, " loops"));
      return {};
    }
    OpenLoop loop(trace_, entry, changing_.at(region.head), loops_++, outer);
    std::optional<Edge> back;
    std::vector<Edge> exits;
    for (const auto& [target, edges] : FollowRegion(region, loop.at_head(), loop.loops())) {
      (target == region.head ? back.emplace() : exits.emplace_back()) = Merge(edges);
    }
    exits = loop.Close(back, std::move(exits));
    PlaceMask written = 0;
    for (const BlockId id : region.blocks) written |= trace_.written[id];
    for (const Edge& exit : exits) AddResults(written, exit, /*sums_up=*/true);
    return exits;
  }

  std::vector<Edge> FollowBlock(Edge& edge, LoopMask loops) {
    const Block& block = flow_.blocks[edge.target];
    Machine machine(trace_, fixed_, edge.state, edge.when, loops);
    for (const Instruction& instruction : block.instructions) {
      machine.Run(instruction);
      if (trace_.failed()) return {};
    }
    edge.origin = block.last;
    // The entry stands for the caller, which has written every register.
    trace_.written[edge.target] = edge.target == 0 ? (1 << kResultPlaces) - 1 : machine.written();
    AddResults(trace_.written[edge.target], edge, /*sums_up=*/false);
    if (block.returns) {
      Return(edge);
      return {};
    }
    std::vector<Edge> onward(block.successors.size(), edge);
    for (size_t way = 0; way < onward.size(); ++way) onward[way].target = block.successors[way];
    if (onward.size() == 1) return onward;

    Value jumps = machine.Condition(block.condition_code, block.last);
    const std::array taken = {jumps, values_.Not(jumps)};
    for (const int way : {0, 1}) {
      const Block& target = flow_.blocks[block.successors[way]];
      if (!target.dead_end) continue;
      // The library is called for the root of a negative number, so that it sets errno.
      if (!target.is_fatal && !ComparesFloats(jumps)) trace_.refusal = target.dead_end;
      trace_.effects.push_back({.action = Action::kRequire,
                                .origin = block.last,
                                .when = edge.when,
                                .value = taken[1 - way]});
      return {onward[1 - way]};
    }
    for (const int way : {0, 1}) onward[way].when = values_.Both(edge.when, taken[way]);
    return onward;
  }

  void Return(Edge& edge) {
    for (const auto& [slot, name] : kPreserved) {
      if (edge.state[slot] != at_entry_[slot])
        trace_.Refuse(edge.origin, absl::StrCat("it may not have restored ", name));
    }
    edge.target = 0;
    returns_.push_back(edge);
  }

  void AddResults(PlaceMask places, const Edge& edge, bool sums_up) {
    for (uint32_t place = 0; place < kResultPlaces; ++place) {
      if ((places >> place & 1) == 0) continue;
      Value value = edge.state[kResultSlots[place]];
      // Null stands for a register that the whole function leaves alone.
      if (sums_up && edge.target == 0 && value == at_entry_[kResultSlots[place]]) value = nullptr;
      trace_.effects.push_back({.action = Action::kResult,
                                .origin = edge.origin,
                                .when = edge.when,
                                .value = value,
                                .number = place,
                                .block = edge.target,
                                .sums_up = sums_up});
    }
  }

  const Flow& flow_;
  const FixedLoads& fixed_;
  Trace& trace_;
  Values& values_;
  State at_entry_;
  std::map<BlockId, SlotSet> changing_;
  int loops_ = 0;
  std::vector<Edge> returns_;
};

}  // namespace

void Follow(const Flow& flow, const Region& function, const FixedLoads& fixed, Trace& trace) {
  Follower(flow, fixed, trace).FollowFunction(function);
}

}  // namespace hearth::offload::lift
