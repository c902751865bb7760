// When a program has finished with each column that it discards.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hearth/v1/program.pb.h"
#include "server/engine/loops.h"

namespace hearth::server {

struct LastUse {
  // The last instruction that needs the column. One from before a loop is needed to the loop's end.
  uint32_t after;
  uint32_t instruction;
  // The instruction may turn out to have fewer.
  uint32_t column;
};

// In order of `after`. The loops are the program's, from FindLoops.
std::vector<LastUse> LastUsesIn(const v1::Program& program, std::span<const Loop> loops);

}  // namespace hearth::server
