#include "nest/lower.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "nest/sweep_writer.h"

namespace hearth::nest {
namespace {

static_assert(kMostDepth == kernels::nest::kMostDepth);

// Slices repeat the steps that they share, so a nest can have far more commands than steps.
constexpr size_t kMostCommands = 1 << 16;

class Lowerer {
 public:
  Lowerer(const Instance& instance, std::span<const Window> memories)
      : instance_(instance), memories_(memories) {}

  absl::Status Add(const std::vector<Stage>& stages, LoopSet sequential) {
    for (const Stage& stage : stages) {
      absl::Status status =
          stage.loop ? AddRounds(*stage.loop, stage.body, sequential) : AddSweep(stage, sequential);
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  Bytecode Finish() && {
    code_.commands.push_back({{Code::kHalt}});
    return std::move(code_);
  }

 private:
  absl::Status AddRounds(uint32_t place, const std::vector<Stage>& body, LoopSet sequential) {
    const Loop& loop = instance_.loops[place];
    const auto depth = static_cast<uint8_t>(loop.depth());
    code_.commands.push_back({{Code::kLoop, depth}});
    const size_t first = code_.commands.size();
    absl::Status status = Add(body, sequential.set(place));
    code_.commands.push_back(
        {.head = {.code = Code::kNext, .which = depth, .number = loop.most}, .extent = first});
    return status;
  }

  absl::Status AddSweep(const Stage& sweep, LoopSet sequential) {
    Listing listing = WriteSweep(instance_, sweep, sequential, memories_);
    const std::optional<uint32_t> slots = PlaceRegisters(listing);
    if (!slots) {
      return absl::ResourceExhaustedError(
          absl::StrCat("step ", sweep.slice.statements.back(), ": a nest has at most ",
                       kernels::nest::kMostSlots, " values of 32 bits in use at once"));
    }
    if (code_.commands.size() + listing.lines.size() > kMostCommands) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "a nest's statements, each with the steps that it needs, have at most ", kMostCommands));
    }
    uint64_t lanes = 1;
    for (const uint32_t loop : sweep.parallel) lanes *= instance_.loops[loop].most;
    code_.commands.push_back(
        {{.code = Code::kSweep, .which = static_cast<uint8_t>(*slots), .number = lanes}});

    // Of each open loop: its first command, and how many a lane had run before it.
    std::vector<std::pair<size_t, uint64_t>> open;
    uint64_t length = 1;
    for (const Line& line : listing.lines) {
      Command& command = code_.commands.emplace_back(line.command);
      ++length;
      if (command.head.code == Code::kLoop) open.emplace_back(code_.commands.size(), length);
      if (command.head.code != Code::kNext) continue;
      command.extent = open.back().first;
      length += (length - open.back().second) * (command.head.number - 1);
      open.pop_back();
    }
    code_.commands.push_back({{Code::kFinish}});
    code_.most_lanes = std::max(code_.most_lanes, lanes);
    code_.longest_lane = std::max(code_.longest_lane, length);
    return absl::OkStatus();
  }

  const Instance& instance_;
  std::span<const Window> memories_;
  Bytecode code_;
};

}  // namespace

absl::StatusOr<Bytecode> Lower(const Instance& instance, const Plan& plan,
                               std::span<const Window> memories) {
  Lowerer lowerer(instance, memories);
  if (absl::Status status = lowerer.Add(plan.stages, {}); !status.ok()) return status;
  return std::move(lowerer).Finish();
}

}  // namespace hearth::nest
