// A function's blocks, and the loops that they form.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "client/offload/lift/decoder.h"

namespace hearth::offload::lift {

using BlockId = uint32_t;

struct Block {
  uint64_t address = 0;
  // Without the jump or the return that ends it, which is at `last`.
  std::vector<Instruction> instructions;
  uint64_t last = 0;
  // If there are two, it goes to the first when `condition_code` holds.
  std::vector<BlockId> successors;
  int condition_code = 0;
  bool returns = false;
  // Set if no return can be reached from here but through what cannot be lifted, which this names.
  std::optional<Refusal> dead_end;
  // The way there leads to a trap, or to a call that never comes back. If not, the function takes
  // square roots, for which it may call the library.
  bool is_fatal = true;
};

// The function, or one of its loops, which is entered only at its head.
struct Region {
  BlockId head = 0;
  // Those of inner loops too.
  std::vector<BlockId> blocks;
  // Its own blocks and its inner loops. Only jumps to the head go backwards in this order.
  std::vector<std::variant<BlockId, Region>> parts;
};

struct Flow {
  // The first is the entry, and nothing jumps to it.
  std::vector<Block> blocks;
};

std::variant<Flow, Refusal> FindBlocks(const Code& code);

// Dead ends are in no region. A loop that has several entries gets one, by copies of its blocks.
std::variant<Region, Refusal> FindLoops(const Code& code, Flow& flow);

// A loop with several ways back to its head may be two that share it. These are the likely ways to
// give the outer one a head of its own.
std::vector<Flow> PartSharedHead(const Flow& flow, const Region& function, BlockId head);

// GCC may give a loop further copies of its closing test, for calls in which an inner loop is
// empty. This makes going round from those a dead end. Absent if there are none.
std::optional<Flow> CutCopiedTests(const Code& code, const Flow& flow, const Region& function,
                                   BlockId head);

}  // namespace hearth::offload::lift
