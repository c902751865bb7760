#include "client/offload/profiler.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/offload/call_layout.h"
#include "client/offload/pieces.h"

namespace hearth::offload {
namespace {

// A function that is not lifted is hot if it has this much of the time that was sampled.
constexpr double kHotShare = 0.005;

uint64_t Ticks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  return 0;
#endif
}

std::map<std::string, uint64_t> ArgumentsOf(const Routine& routine,
                                            const wire::Registers& registers) {
  constexpr const char* kNames[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                    "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
  std::map<std::string, uint64_t> arguments;
  for (const Parameter& parameter : routine.lifted.parameters) {
    const int number = parameter.number;
    if (parameter.source == Parameter::Source::kGeneral) {
      arguments[kNames[number]] = registers.general[number];
    } else if (parameter.source == Parameter::Source::kVectorLow) {
      arguments[absl::StrCat("xmm", number)] = registers.vector[number][0];
    }
  }
  return arguments;
}

PlannedFunction DescribeFunction(ObjectFile& object, const FunctionPlace& place) {
  return {place.name, object.path(), object.identity(), place.address, Sha256(object.Code(place))};
}

// The hottest first.
std::vector<PlannedFunction> SampledFunctions(Broker& broker) {
  std::map<std::pair<ObjectFile*, const FunctionPlace*>, double> seconds;
  double total = 0;
  for (const Sample& sample : broker.board().samples) {
    const uint64_t number = (sample.key >> Sample::kAddressBits) - 1;
    if (number >= broker.object_count()) continue;
    ObjectFile& object = broker.object(number);
    const double time = static_cast<double>(sample.millis) / 1000;
    total += time;
    if (const FunctionPlace* place =
            object.FunctionAround(sample.key % (uint64_t{1} << Sample::kAddressBits))) {
      seconds[{&object, place}] += time;
    }
  }
  std::vector<PlannedFunction> hot;
  for (const auto& [function, time] : seconds) {
    if (time < kHotShare * total) continue;
    hot.push_back(DescribeFunction(*function.first, *function.second));
    hot.back().seconds = time;
  }
  std::ranges::sort(hot, std::greater(), &PlannedFunction::seconds);
  return hot;
}

}  // namespace

Profiler::Profiler() : start_ticks_(Ticks()) {}

Role::Choice Profiler::Choose(ObjectFile& object, Board& /*board*/) {
  const std::vector<FunctionPlace>& places = object.functions();
  std::vector<std::shared_ptr<const Routine>> routines(places.size());
  ShareOut(places.size(), UINT64_MAX,
           [&](size_t i) { routines[i] = Routine::Lift(object, places[i]).value_or(nullptr); });
  Choice choice;
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<const Routine>& routine : routines) {
    // Half the plan's room is left for sampled functions.
    if (routine == nullptr || functions_.size() == Board::kMostFunctions / 2) continue;
    choice.hooks.push_back({static_cast<uint32_t>(functions_.size()), routine, /*is_timed=*/true});
    functions_.push_back({&object, routine});
  }
  return choice;
}

void Profiler::Serve(const Caller& caller, Board& /*board*/) {
  const wire::Request& request = caller.request();
  const std::lock_guard lock(mutex_);
  if (request.function >= functions_.size()) return;
  Function& function = functions_[request.function];
  if (function.seen.empty()) in_order_of_first_call_.push_back(request.function);
  CallProfile& seen = function.seen[WorkClass(std::min(request.work, kMostEstimatedWork))];
  seen.work = request.work;
  seen.arguments = ArgumentsOf(*function.routine, request.registers);
  const absl::StatusOr<CallLayout> layout = CallLayout::Of(*function.routine, caller);
  seen.declined = std::string(layout.status().message());
  if (!layout.ok()) return;
  seen.input_bytes = layout->sizes.input;
  seen.result_bytes = layout->sizes.result;
  seen.staging_bytes = layout->sizes.staging;
}

std::vector<PlannedFunction> Profiler::HotFunctions(Broker& broker) const {
  std::vector<PlannedFunction> hot = TimedFunctions(broker.board());
  for (PlannedFunction& sampled : SampledFunctions(broker)) {
    const auto is_same = [&](const PlannedFunction& timed) {
      return timed.object_id == sampled.object_id && timed.address == sampled.address;
    };
    if (std::ranges::none_of(hot, is_same)) hot.push_back(std::move(sampled));
  }
  return hot;
}

std::vector<PlannedFunction> Profiler::TimedFunctions(const Board& board) const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double tick_seconds = elapsed.count() / static_cast<double>(Ticks() - start_ticks_);
  std::vector<PlannedFunction> timed;
  for (const uint32_t number : in_order_of_first_call_) {
    const Function& function = functions_[number];
    PlannedFunction planned = DescribeFunction(*function.object, function.routine->place);
    for (auto [work_class, calls] : function.seen) {
      const FunctionBoard::Timing& timing = board.functions[number].timings[work_class];
      calls.calls = timing.calls;
      calls.seconds = static_cast<double>(timing.ticks) * tick_seconds;
      if (const uint64_t speed = timing.best_speed; speed != 0) {
        calls.nanos_per_step =
            1e9 * tick_seconds * FunctionBoard::kSpeedScale / static_cast<double>(speed);
      }
      planned.seconds += calls.seconds;
      planned.profile.push_back(std::move(calls));
    }
    timed.push_back(std::move(planned));
  }
  return timed;
}

}  // namespace hearth::offload
