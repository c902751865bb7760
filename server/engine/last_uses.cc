#include "server/engine/last_uses.h"

#include <algorithm>
#include <array>

#include "kernels/machine/job.h"
#include "server/engine/references.h"

namespace hearth::server {

std::vector<LastUse> LastUsesIn(const v1::Program& program, std::span<const Loop> loops) {
  const auto count = static_cast<uint32_t>(program.instructions_size());
  std::vector<std::array<uint32_t, kernels::kMaxOutputs>> after(count);
  // The outer first.
  std::vector<Loop> around;
  for (uint32_t place = 0; place < count; ++place) {
    for (; !loops.empty() && loops.front().first == place; loops = loops.subspan(1)) {
      around.push_back(loops.front());
    }
    after[place].fill(place);
    ForEachResultRef(program.instructions(place), [&](const v1::ResultRef& ref) {
      if (ref.instruction() >= place || ref.column() >= kernels::kMaxOutputs) return;
      const auto outermost = std::ranges::upper_bound(around, ref.instruction(), {}, &Loop::first);
      after[ref.instruction()][ref.column()] = outermost == around.end() ? place : outermost->last;
    });
    if (!around.empty() && around.back().last == place) around.pop_back();
  }

  std::vector<LastUse> uses;
  for (uint32_t place = 0; place < count; ++place) {
    if (program.instructions(place).delivery() != v1::DELIVERY_DISCARD) continue;
    for (uint32_t column = 0; column < kernels::kMaxOutputs; ++column) {
      uses.push_back({after[place][column], place, column});
    }
  }
  std::ranges::sort(uses, {}, &LastUse::after);
  return uses;
}

}  // namespace hearth::server
