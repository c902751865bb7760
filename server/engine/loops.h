// A program's loops, as its Repeat instructions mark them out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hearth/v1/program.pb.h"
#include "server/engine/limits.h"

namespace hearth::server {

struct Loop {
  uint32_t first;
  // The place of its Repeat.
  uint32_t last;
};

// Sets `loops` in the order in which they begin, the outer first; or returns why the program is
// refused.
std::optional<v1::Failure> FindLoops(const v1::Program& program, const Limits& limits,
                                     std::vector<Loop>& loops);

// In order. It is for a program that FindLoops has let pass, and is harmless for any.
std::vector<Loop> OutermostLoops(const v1::Program& program);

}  // namespace hearth::server
