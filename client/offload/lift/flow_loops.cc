#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "client/offload/lift/flow.h"

namespace hearth::offload::lift {
namespace {

constexpr size_t kMostBlocks = 1024;
constexpr int kMostUntanglings = 16;
constexpr size_t kMostWaysBack = 6;

using BlockSet = std::set<BlockId>;

// Tarjan's strongly connected components of a region, less the jumps to its head.
class Components {
 public:
  Components(const Flow& flow, const Region& region)
      : flow_(flow), head_(region.head), unplaced_(region.blocks.begin(), region.blocks.end()) {
    Visit(head_);
    std::ranges::reverse(found_);
  }

  // No jump goes from one to an earlier one.
  const std::vector<BlockSet>& found() const { return found_; }

 private:
  size_t Visit(BlockId id) {
    const size_t place = places_[id] = stack_.size();
    size_t lowest = place;
    stack_.push_back(id);
    for (const BlockId next : flow_.blocks[id].successors) {
      if (next == head_ || !unplaced_.contains(next)) continue;
      lowest = std::min(lowest, places_.contains(next) ? places_[next] : Visit(next));
    }
    if (lowest == place) {
      for (const BlockId member : found_.emplace_back(stack_.begin() + place, stack_.end()))
        unplaced_.erase(member);
      stack_.resize(place);
    }
    return lowest;
  }

  const Flow& flow_;
  BlockId head_;
  BlockSet unplaced_;
  std::map<BlockId, size_t> places_;
  std::vector<BlockId> stack_;
  std::vector<BlockSet> found_;
};

class LoopFinder {
 public:
  LoopFinder(const Code& code, Flow& flow) : code_(code), flow_(flow) {}

  std::variant<Region, Refusal> Find() {
    for (int tries = 0; tries <= kMostUntanglings && !refusal_; ++tries) {
      if (flow_.blocks.size() > kMostBlocks) break;
      Region function;
      for (BlockId id = 0; id < flow_.blocks.size(); ++id) {
        if (!flow_.blocks[id].dead_end) function.blocks.push_back(id);
      }
      if (Divide(function, 0)) return function;
    }
    return refusal_.value_or(
        code_.RefusalAt(code_.address, "its branches are too many or too tangled"));
  }

 private:
  // False if it has refused, or has changed the blocks.
  bool Divide(Region& region, uint32_t depth) {
    if (depth > nest::kMostDepth) {
      refusal_ =
          code_.RefusalAt(flow_.blocks[region.head].address,
                          absl::StrCat("its loops are more than ", nest::kMostDepth, " deep"));
      return false;
    }
    const Components components(flow_, region);
    for (const BlockSet& members : components.found()) {
      const BlockId first = *members.begin();
      const bool repeats =
          first != region.head && std::ranges::count(flow_.blocks[first].successors, first) > 0;
      if (members.size() == 1 && !repeats) {
        region.parts.emplace_back(first);
        continue;
      }
      BlockSet entries;
      for (const BlockId id : region.blocks) {
        for (const BlockId next : flow_.blocks[id].successors) {
          if (!members.contains(id) && members.contains(next)) entries.insert(next);
        }
      }
      if (entries.size() > 1) {
        Untangle(members, entries);
        return false;
      }
      Region loop{*entries.begin(), {members.begin(), members.end()}};
      if (!Divide(loop, depth + 1)) return false;
      region.parts.emplace_back(std::move(loop));
    }
    return true;
  }

  // The members that the other entries lead to before they come to `head`.
  BlockSet Before(BlockId head, const BlockSet& members, const BlockSet& entries) const {
    BlockSet before;
    for (std::vector<BlockId> waiting(entries.begin(), entries.end()); !waiting.empty();) {
      const BlockId id = waiting.back();
      waiting.pop_back();
      if (id == head || !members.contains(id) || !before.insert(id).second) continue;
      for (const BlockId next : flow_.blocks[id].successors) waiting.push_back(next);
    }
    return before;
  }

  void Untangle(const BlockSet& members, const BlockSet& entries) {
    BlockSet fewest = members;
    for (const BlockId head : entries) {
      if (BlockSet before = Before(head, members, entries); before.size() < fewest.size())
        fewest = std::move(before);
    }
    std::map<BlockId, BlockId> copies;
    for (const BlockId id : fewest) {
      copies[id] = static_cast<BlockId>(flow_.blocks.size());
      flow_.blocks.push_back(Block(flow_.blocks[id]));
    }
    for (BlockId id = 0; id < flow_.blocks.size(); ++id) {
      for (BlockId& next : flow_.blocks[id].successors) {
        if (!members.contains(id) && copies.contains(next)) next = copies[next];
      }
    }
  }

  const Code& code_;
  Flow& flow_;
  std::optional<Refusal> refusal_;
};

const Region* FindLoopAt(const Region& region, BlockId head) {
  if (region.head == head) return &region;
  for (const auto& part : region.parts) {
    const Region* inner = std::get_if<Region>(&part);
    if (inner != nullptr && std::ranges::count(inner->blocks, head) > 0)
      return FindLoopAt(*inner, head);
  }
  return nullptr;
}

// How many blocks lie on the ways from a loop's head to `last`.
size_t BlocksOnTheWay(const Flow& flow, const Region& loop, BlockId last) {
  BlockSet on_the_way = {last};
  for (std::vector<BlockId> waiting = {last}; !waiting.empty();) {
    const BlockId id = waiting.back();
    waiting.pop_back();
    if (id == loop.head) continue;
    for (const BlockId source : loop.blocks) {
      if (std::ranges::count(flow.blocks[source].successors, id) > 0 &&
          on_the_way.insert(source).second)
        waiting.push_back(source);
    }
  }
  return on_the_way.size();
}

std::span<const uint8_t> LastInstructionOf(const Code& code, const Block& block) {
  const Instruction& last = block.instructions.back();
  return code.bytes.subspan(last.address - code.address, last.decoded.length);
}

void EndUnreachable(Flow& flow, const Refusal& why) {
  BlockSet reached = {0};
  for (std::vector<BlockId> waiting = {0}; !waiting.empty();) {
    const BlockId id = waiting.back();
    waiting.pop_back();
    for (const BlockId next : flow.blocks[id].successors) {
      if (reached.insert(next).second) waiting.push_back(next);
    }
  }
  for (BlockId id = 0; id < flow.blocks.size(); ++id) {
    if (!reached.contains(id)) flow.blocks[id].dead_end = why;
  }
}

}  // namespace

std::optional<Flow> CutCopiedTests(const Code& code, const Flow& flow, const Region& function,
                                   BlockId head) {
  const Region& loop = *FindLoopAt(function, head);
  const auto stays = [&](BlockId id) { return std::ranges::count(loop.blocks, id) > 0; };
  std::vector<BlockId> tests;
  std::ranges::copy_if(loop.blocks, std::back_inserter(tests), [&](BlockId id) {
    const Block& block = flow.blocks[id];
    return !block.instructions.empty() && std::ranges::any_of(block.successors, [&](BlockId next) {
      return !stays(next) && !flow.blocks[next].dead_end;
    });
  });
  if (tests.empty()) return std::nullopt;
  // The likeliest path comes first.
  const Block& first =
      flow.blocks[std::ranges::min(tests, {}, [&](BlockId id) { return flow.blocks[id].last; })];
  std::erase_if(tests, [&](BlockId id) {
    return flow.blocks[id].last == first.last ||
           !std::ranges::equal(LastInstructionOf(code, flow.blocks[id]),
                               LastInstructionOf(code, first));
  });
  if (tests.empty()) return std::nullopt;

  Flow cut = flow;
  const Refusal why =
      code.RefusalAt(flow.blocks[tests[0]].last, "the loop has several closing tests");
  for (const BlockId id : tests) {
    std::ranges::replace_if(cut.blocks[id].successors, stays,
                            static_cast<BlockId>(cut.blocks.size()));
  }
  cut.blocks.push_back({.address = why.address, .last = why.address, .dead_end = why});
  EndUnreachable(cut, why);
  return cut;
}

std::vector<Flow> PartSharedHead(const Flow& flow, const Region& function, BlockId head) {
  const Region& loop = *FindLoopAt(function, head);
  // The shorter ways round are the inner loop's.
  std::vector<std::pair<size_t, BlockId>> ways_back;
  for (const BlockId id : loop.blocks) {
    if (std::ranges::count(flow.blocks[id].successors, head) > 0 &&
        ways_back.size() < kMostWaysBack) {
      ways_back.emplace_back(BlocksOnTheWay(flow, loop, id), id);
    }
  }
  std::ranges::sort(ways_back);
  std::vector<Flow> partings;
  BlockSet inner;
  for (size_t way = 0; way + 1 < ways_back.size(); ++way) {
    inner.insert(ways_back[way].second);
    std::vector<Block>& blocks = partings.emplace_back(flow).blocks;
    for (BlockId id = 0; id < blocks.size(); ++id) {
      if (!inner.contains(id))
        std::ranges::replace(blocks[id].successors, head, static_cast<BlockId>(blocks.size()));
    }
    const uint64_t address = blocks[head].address;
    blocks.push_back({.address = address, .last = address, .successors = {head}});
  }
  return partings;
}

std::variant<Region, Refusal> FindLoops(const Code& code, Flow& flow) {
  return LoopFinder(code, flow).Find();
}

}  // namespace hearth::offload::lift
