#include "server/engine/loops.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "server/engine/error.h"
#include "server/engine/instructions.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// A loop that no later one is yet known to hold.
struct Nest {
  Loop loop;
  uint64_t depth;
  // The instructions that it runs at most, up to one past the limit.
  uint64_t unrolled;
};

absl::Status CheckCarries(const v1::Repeat& repeat, uint32_t place, const v1::Program& program) {
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> targets;
  for (int i = 0; i < repeat.carries_size(); ++i) {
    const v1::Carry& carry = repeat.carries(i);
    const auto bad = [i](const char* why) {
      return Error(v1::REASON_INVALID_ARGUMENT, "carry ", i, " ", why);
    };
    if (!carry.has_from() || !carry.has_to()) return bad("needs both from and to");
    if (carry.from().instruction() >= place) return bad("is not from an earlier instruction");
    if (carry.to().instruction() >= repeat.first()) return bad("must go to before the loop");
    if (program.instructions(carry.to().instruction()).delivery() != v1::DELIVERY_DISCARD) {
      return bad("must go to a result whose delivery is DISCARD");
    }
    if (!targets.emplace(carry.to().instruction(), carry.to().column()).second) {
      return bad("goes to the same column as another");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckRepeat(const v1::Program& program, uint32_t place, const Limits& limits) {
  const v1::Repeat& repeat = program.instructions(place).repeat();
  if (repeat.first() >= place) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a loop's first instruction must be an earlier one");
  }
  if (repeat.condition().source_case() == v1::Column::SOURCE_NOT_SET) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a loop needs a condition");
  }
  if (repeat.most_rounds() == 0) {
    return Error(v1::REASON_INVALID_ARGUMENT, "most_rounds must be at least 1");
  }
  if (repeat.most_rounds() > limits.loop_rounds) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a loop has at most ", limits.loop_rounds,
                 " rounds (limit loop_rounds)");
  }
  return CheckCarries(repeat, place, program);
}

// Replaces the nests that the loop holds with its own.
absl::Status Enclose(Loop loop, uint64_t rounds, const Limits& limits, std::vector<Nest>& nests) {
  Nest outer{loop, 1, uint64_t{loop.last} - loop.first + 1};
  for (; !nests.empty() && nests.back().loop.last >= loop.first; nests.pop_back()) {
    const Nest& inner = nests.back();
    if (inner.loop.first < loop.first) {
      return Error(v1::REASON_INVALID_ARGUMENT, "the loop begins inside the one that instruction ",
                   inner.loop.last, " ends: loops may nest, but not overlap");
    }
    outer.depth = std::max(outer.depth, inner.depth + 1);
    outer.unrolled += inner.unrolled - (inner.loop.last - inner.loop.first + 1);
  }
  if (outer.depth > limits.loop_depth) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "loops nest at most ", limits.loop_depth,
                 " deep (limit loop_depth)");
  }
  const bool fits = rounds <= limits.instructions / outer.unrolled;
  outer.unrolled = fits ? outer.unrolled * rounds : limits.instructions + 1;
  nests.push_back(outer);
  return absl::OkStatus();
}

// Only the last round's results are kept, so what a client would have to hear of cannot repeat.
absl::Status CheckRepeatable(const v1::Instruction& instruction) {
  const auto refuse = [](const char* what) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a loop cannot hold ", what);
  };
  if (instruction.has_into()) return refuse("a result that goes into a buffer");
  const v1::QueueDeleteMin& delete_min = instruction.queue_delete_min();
  if (delete_min.wait_micros() != 0 || delete_min.claim_micros() != 0) {
    return refuse("a delete that waits or claims");
  }
  const std::optional<size_t> kind = InstructionKind(instruction.operation_case());
  if ((kind && MakesStructure(*kind)) || instruction.has_open() || instruction.has_bind() ||
      instruction.has_drop() || instruction.has_release() || instruction.has_queue_acknowledge() ||
      instruction.has_queue_return()) {
    return refuse(OperationName(kind));
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<v1::Failure> FindLoops(const v1::Program& program, const Limits& limits,
                                     std::vector<Loop>& loops) {
  const auto count = static_cast<uint32_t>(program.instructions_size());
  std::vector<Nest> nests;
  for (uint32_t place = 0; place < count; ++place) {
    if (!program.instructions(place).has_repeat()) continue;
    const v1::Repeat& repeat = program.instructions(place).repeat();
    loops.push_back({repeat.first(), place});
    absl::Status status = CheckRepeat(program, place, limits);
    if (status.ok()) status = Enclose(loops.back(), repeat.most_rounds(), limits, nests);
    if (!status.ok()) return ToFailure(status, place);
  }
  uint64_t unrolled = count;
  for (const Nest& nest : nests) {
    for (uint32_t place = nest.loop.first; place <= nest.loop.last; ++place) {
      const absl::Status status = CheckRepeatable(program.instructions(place));
      if (!status.ok()) return ToFailure(status, place);
    }
    unrolled += nest.unrolled - (nest.loop.last - nest.loop.first + 1);
    if (program.atomic() && unrolled > limits.instructions) {
      return ToFailure(
          Error(v1::REASON_LIMIT_EXCEEDED, "an atomic program runs at most ", limits.instructions,
                " instructions, counting every round that its loops may take (limit "
                "instructions)"),
          nest.loop.last);
    }
  }
  std::ranges::sort(loops, [](const Loop& a, const Loop& b) {
    return a.first != b.first ? a.first < b.first : a.last > b.last;
  });
  return std::nullopt;
}

std::vector<Loop> OutermostLoops(const v1::Program& program) {
  std::vector<Loop> loops;
  for (int place = 0; place < program.instructions_size(); ++place) {
    if (!program.instructions(place).has_repeat()) continue;
    const uint32_t first = program.instructions(place).repeat().first();
    while (!loops.empty() && loops.back().last >= first) loops.pop_back();
    loops.push_back({first, static_cast<uint32_t>(place)});
  }
  return loops;
}

}  // namespace hearth::server
