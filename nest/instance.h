// A nest with one call's parameters: what is constant, what never runs, how often each loop goes
// round, and where each access falls.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "nest/affine.h"
#include "nest/definition.h"

namespace hearth::nest {

// Places in Instance::loops.
using LoopSet = std::bitset<kMostLoops>;

struct Loop {
  StepId step = 0;
  StepId end = 0;
  // Its own place comes last, after those of the loops round it.
  std::vector<uint32_t> path;
  // In the counters of the loops round it. It holds wherever the loop's condition does.
  Form count;
  // The greatest count, which is at least 1.
  uint64_t most = 0;
  // How far one round moves `position`.
  uint64_t stride = 0;

  uint32_t depth() const { return static_cast<uint32_t>(path.size() - 1); }
};

struct Access {
  StepId step = 0;
  uint32_t array = 0;
  uint32_t bytes = 0;
  bool stores = false;
  // Of its first byte, as a signed number, and a range that holds all of those.
  Form offset;
  Interval range;
  // It runs at no counters outside this. If it is `certain`, it runs at all of those inside.
  Box box{};
  bool certain = false;
  // Arrays of one memory may overlap. Instance::Place sets it.
  uint32_t memory = 0;
};

// What is known of one step.
struct Fact {
  // If not, it never runs or cannot matter, and its value is 0.
  bool live = false;
  std::optional<uint64_t> constant;
  // The step that computes its bits, which may be itself.
  StepId source = 0;
  // Its condition's source, unless that always holds.
  StepId when = kNoStep;
  // The innermost loop round it, and its own place among the loops or the accesses.
  std::optional<uint32_t> loop;
  uint32_t place = 0;
  // It runs in every round of loops that always have their greatest count.
  bool certain = false;
  bool is_statement = false;
  // With each counter times its loop's stride, this orders everything that the call does.
  uint64_t position = 0;
};

// Where an array lies, as hearth.v1.NestArray has it.
struct ArrayPlace {
  uint32_t memory = 0;
  uint64_t start_bytes = 0;
  uint64_t bytes = 0;
  uint64_t first_offset = 0;
};

struct MemoryShape {
  uint64_t bytes = 0;
  bool writable = false;
};

struct Instance {
  // Fails with InvalidArgument if a count or an offset is not affine, or a requirement can never
  // be met, and with ResourceExhausted past kMostWork. The definition must outlive the instance.
  static absl::StatusOr<Instance> Of(const Definition& definition,
                                     std::span<const uint64_t> parameters);

  // Proves that every access is within its array, or fails with OutOfRange, and makes its offset
  // one in its memory.
  absl::Status Place(std::span<const ArrayPlace> arrays, std::span<const MemoryShape> memories);

  // The loops round a step, outermost first.
  std::span<const uint32_t> PathOf(StepId step) const;
  // The position of its last round, if every loop has its greatest count.
  uint64_t LastPosition(StepId step) const;

  const Definition* definition = nullptr;
  std::vector<Fact> facts;
  // Those that are live, in the order of their steps.
  std::vector<Loop> loops;
  std::vector<Access> accesses;
  // As kMostWork counts it.
  uint64_t work = 0;
  // For each result, a position before which whatever it is given is sure to be replaced.
  std::array<uint64_t, kMostResults> results_settled_at{};
};

}  // namespace hearth::nest
