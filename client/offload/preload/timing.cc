#include "client/offload/preload/timing.h"

#include "client/offload/preload/session.h"

namespace hearth::offload::preload {
namespace {

constexpr int64_t kSeenPatienceNanos = 30'000'000'000;

// A call that is under way. It is known by where its return address lies, which no other's can.
struct alignas(64) TimedCall {
  std::atomic<uint64_t> stack;
  uint64_t work;
  uint64_t start;
  FunctionBoard::Timing* timing;
};

constinit std::array<TimedCall, 1024> timed_calls{};

TimedCall& SlotFor(uint64_t stack) {
  return timed_calls[(stack * 0x9e3779b97f4a7c15 >> 32) % timed_calls.size()];
}

}  // namespace

void StartTiming(const Hook& hook, const Frame& frame, uint64_t work) {
  FunctionBoard::Timing& timing = session.board->functions[hook.function].timings[WorkClass(work)];
  if (timing.calls++ == 0) {
    wire::Outcome none;
    Connection(DescribeCall(wire::Request::kCallSeen, hook, frame, work))
        .Receive(none, kSeenPatienceNanos);
  }
  const uint64_t stack = frame.StackAtEntry();
  TimedCall& call = SlotFor(stack);
  // A slot that has this place already is that of a call which left by another way than its ret.
  uint64_t found = 0;
  if (!call.stack.compare_exchange_strong(found, stack) && found != stack) return;
  call.work = work;
  call.timing = &timing;
  call.start = __builtin_ia32_rdtsc();
}

void FinishTiming(const Frame& frame) {
  const uint64_t now = __builtin_ia32_rdtsc();
  TimedCall& call = SlotFor(frame.StackAtExit());
  if (call.stack.load(std::memory_order_relaxed) != frame.StackAtExit()) return;
  if (now > call.start) {
    const uint64_t ticks = now - call.start;
    call.timing->ticks += ticks;
    const uint64_t speed = call.work < UINT64_MAX / FunctionBoard::kSpeedScale
                               ? call.work * FunctionBoard::kSpeedScale / ticks
                               : 0;
    Counter& best = call.timing->best_speed;
    for (uint64_t old = best; old < speed && !best.compare_exchange_weak(old, speed);) {
    }
  }
  call.stack.store(0, std::memory_order_release);
}

}  // namespace hearth::offload::preload
