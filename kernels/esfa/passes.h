// The passes that several of an array's instructions share, each compiled once. Those instructions
// number their stages, and a pass ends by moving to the next.
#pragma once

#include "kernels/esfa/layout.h"

namespace hearth::kernels::esfa {

// What a pass calls when it is done, if that is only to move on.
HEARTH_FN inline auto NextOf(uint32_t& stage) {
  return [&stage](auto... /*total*/) { ++stage; };
}

// A step runs one stage at most, which keeps it short.
HEARTH_FN inline Step AndMore(Step stage) { return stage == Step::kDone ? Step::kMore : stage; }

// An item of a list. It leads to a later item, or to kEnd | whatever the list ends in, and has the
// sum of the weights on the way, its own included.
struct alignas(8) Link {
  static constexpr uint32_t kEnd = 1U << 31;

  HEARTH_FN bool ends() const { return (next & kEnd) != 0; }
  HEARTH_FN uint32_t end() const { return next & ~kEnd; }

  uint32_t next;
  uint32_t sum;
};

// Makes every link reach the end of its list. Lists may share their tails. `open` is a flag for the
// pass's own use, which is 0 before and after.
HEARTH_OUTLINED_FN Step JumpPass(Team team, Frame frame, Span<Link> links, uint32_t& open,
                                 uint32_t& stage);

HEARTH_OUTLINED_FN Step SortEndpointsPass(Team team, Frame frame, Span<Endpoint> endpoints,
                                          Span<Endpoint> spare, uint32_t& stage);

}  // namespace hearth::kernels::esfa
