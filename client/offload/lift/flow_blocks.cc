#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "client/offload/lift/flow.h"

namespace hearth::offload::lift {
namespace {

constexpr size_t kMostInstructions = 4096;

bool IsTrap(const Instruction& instruction) {
  const ZydisMnemonic mnemonic = instruction.mnemonic();
  return mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
         mnemonic == ZYDIS_MNEMONIC_INT3 || mnemonic == ZYDIS_MNEMONIC_HLT;
}

bool Transfers(const Instruction& instruction) {
  const ZydisInstructionCategory category = instruction.decoded.meta.category;
  return category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR ||
         category == ZYDIS_CATEGORY_RET;
}

bool EndsBlock(const Instruction& instruction) {
  return Transfers(instruction) || instruction.is_call() || IsTrap(instruction);
}

std::vector<uint64_t> TargetsOf(const Instruction& instruction) {
  if (instruction.is_conditional_jump()) return {*instruction.target(), instruction.end()};
  if (instruction.mnemonic() == ZYDIS_MNEMONIC_JMP && instruction.target())
    return {*instruction.target()};
  return {};
}

// Compilers put calls that report a failure last, with no way on from them.
bool NeverComesBack(const Code& code, const Instruction& call) {
  constexpr int kMostFollowing = 64;
  std::optional<Instruction> next = code.Decode(call.end());
  for (int count = 0; next && !IsTrap(*next); next = code.Decode(next->end())) {
    if (Transfers(*next) || ++count == kMostFollowing) return false;
  }
  return true;
}

class BlockFinder {
 public:
  explicit BlockFinder(const Code& code) : code_(code) {}

  std::variant<Flow, Refusal> Find() {
    if (!DecodeReachable()) {
      return code_.RefusalAt(code_.address, absl::StrCat("the function has more than ",
                                                         kMostInstructions, " instructions"));
    }
    flow_.blocks.push_back(
        {.address = code_.address, .last = code_.address, .successors = {ids_[code_.address]}});
    flow_.blocks.resize(ids_.size() + 1);
    for (const auto& [address, id] : ids_) {
      if (code_.Contains(address)) Fill(flow_.blocks[id], address);
    }
    SpreadDeadEnds();
    if (flow_.blocks[0].dead_end) return *flow_.blocks[0].dead_end;
    // Most functions that are no leaves are refused here, which is cheap.
    for (const Block& block : flow_.blocks) {
      if (block.dead_end && !block.is_fatal && !takes_square_roots_) return *block.dead_end;
    }
    return std::move(flow_);
  }

 private:
  bool DecodeReachable() {
    std::set<uint64_t> starts = {code_.address};
    for (std::vector<uint64_t> waiting = {code_.address}; !waiting.empty();) {
      const uint64_t at = waiting.back();
      waiting.pop_back();
      if (instructions_.contains(at)) continue;
      const std::optional<Instruction> instruction = code_.Decode(at);
      if (!instruction) continue;
      if (instructions_.size() == kMostInstructions) return false;
      instructions_[at] = *instruction;
      if (!EndsBlock(*instruction)) waiting.push_back(instruction->end());
      for (const uint64_t target : TargetsOf(*instruction)) {
        starts.insert(target);
        waiting.push_back(target);
      }
    }
    for (const uint64_t start : starts) ids_.emplace(start, static_cast<BlockId>(ids_.size() + 1));
    return true;
  }

  void Fill(Block& block, uint64_t at) {
    block.address = block.last = at;
    for (; instructions_.contains(at); at = block.instructions.back().end()) {
      if (at != block.address && ids_.contains(at)) {
        block.successors = {ids_[at]};
        return;
      }
      const Instruction& instruction = instructions_[at];
      block.last = at;
      if (EndsBlock(instruction)) return End(block, instruction);
      takes_square_roots_ |= instruction.mnemonic() == ZYDIS_MNEMONIC_SQRTSS ||
                             instruction.mnemonic() == ZYDIS_MNEMONIC_SQRTSD;
      block.instructions.push_back(instruction);
    }
    block.dead_end = code_.Contains(at)
                         ? code_.RefusalAt(at, "these bytes are no instruction")
                         : code_.RefusalAt(block.last, "it runs past the function's end");
  }

  void End(Block& block, const Instruction& instruction) {
    const std::vector<uint64_t> targets = TargetsOf(instruction);
    const auto stop = [&](const char* cause, bool is_fatal) {
      block.dead_end = code_.RefusalAt(instruction.address, cause);
      block.is_fatal = is_fatal;
    };
    if (targets.size() == 1 && !code_.Contains(targets[0]))
      return stop("it jumps to another function", false);
    for (const uint64_t target : targets) {
      block.successors.push_back(ids_[target]);
      // GCC moves the paths that it expects never to be taken out of the function.
      if (!code_.Contains(target))
        flow_.blocks[ids_[target]].dead_end =
            code_.RefusalAt(instruction.address, "it leaves the function");
    }
    block.condition_code = instruction.condition_code();
    block.returns = instruction.is_return();
    if (block.returns || !targets.empty()) return;
    if (instruction.is_call())
      return stop("it calls another function", NeverComesBack(code_, instruction));
    if (IsTrap(instruction)) return stop("it traps", true);
    stop(instruction.mnemonic() == ZYDIS_MNEMONIC_JMP ? "it jumps to a computed address"
                                                      : "this instruction is not supported",
         false);
  }

  void SpreadDeadEnds() {
    std::vector<Block>& blocks = flow_.blocks;
    std::vector<std::vector<BlockId>> sources(blocks.size());
    for (BlockId id = 0; id < blocks.size(); ++id) {
      for (const BlockId successor : blocks[id].successors) sources[successor].push_back(id);
    }
    std::vector<bool> reached(blocks.size());
    // Visits the blocks that lead to `end`, but for those that an earlier call has.
    const auto spread = [&](BlockId end, auto visit) {
      reached[end] = true;
      for (std::vector<BlockId> waiting = {end}; !waiting.empty();) {
        const BlockId id = waiting.back();
        waiting.pop_back();
        for (const BlockId source : sources[id]) {
          if (reached[source]) continue;
          reached[source] = true;
          visit(blocks[source]);
          waiting.push_back(source);
        }
      }
    };
    for (BlockId id = 0; id < blocks.size(); ++id) {
      if (blocks[id].returns) spread(id, [](Block&) {});
    }
    for (const bool is_fatal : {false, true}) {
      for (BlockId id = 0; id < blocks.size(); ++id) {
        if (reached[id] || !blocks[id].dead_end || blocks[id].is_fatal != is_fatal) continue;
        spread(id, [&](Block& source) {
          source.dead_end = blocks[id].dead_end;
          source.is_fatal = is_fatal;
        });
      }
    }
    for (BlockId id = 0; id < blocks.size(); ++id) {
      if (!reached[id]) blocks[id].dead_end = code_.RefusalAt(blocks[id].last, "it never returns");
    }
  }

  const Code& code_;
  std::map<uint64_t, Instruction> instructions_;
  std::map<uint64_t, BlockId> ids_;
  Flow flow_;
  bool takes_square_roots_ = false;
};

}  // namespace

std::variant<Flow, Refusal> FindBlocks(const Code& code) { return BlockFinder(code).Find(); }

}  // namespace hearth::offload::lift
