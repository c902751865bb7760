#include "client/offload/preload/sampler.h"

#include <ucontext.h>

#include <csignal>
#include <ctime>

#include "client/offload/preload/objects.h"
#include "client/offload/preload/session.h"

// Unwinders know a signal's frame by these very instructions.
asm(R"(
  .text
  nop
ReturnFromHandler:
  mov $15, %rax
  syscall
)");
extern "C" [[gnu::visibility("hidden")]] void ReturnFromHandler();

namespace hearth::offload::preload {
namespace {

// Few programs use it, and it is harmless to one that puts every signal back to its default.
constexpr int kSampleSignal = SIGURG;
constexpr uint64_t kHasRestorer = 0x04000000;
constexpr uint32_t kMostProbes = 64;

struct KernelAction {
  void (*handler)(int, siginfo_t*, void*);
  uint64_t flags;
  void (*restorer)();
  uint64_t mask;
};

void TakeSample(int /*signal*/, siginfo_t* cause, void* context) {
  const uint64_t address = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  const LoadedObject* object = FindObject(address);
  if (cause->si_code != SI_TIMER || object == nullptr) return;
  const uint64_t key =
      (uint64_t{object->number} + 1) << Sample::kAddressBits | (address - object->load_bias);
  auto& samples = session.board->samples;
  for (uint32_t probe = 0; probe < kMostProbes; ++probe) {
    Sample& sample = samples[((key * 0x9e3779b97f4a7c15 >> 32) + probe) % samples.size()];
    uint64_t found = 0;
    if (sample.key.compare_exchange_strong(found, key) || found == key) {
      sample.millis += 1 + cause->si_overrun;
      return;
    }
  }
}

}  // namespace

// The timer counts the processor's time, so it is silent while the whole process sleeps. Unlike
// setitimer's, it does not outlive an exec.
void StartSampling() {
  KernelAction action{};
  System(SYS_rt_sigaction, kSampleSignal, 0, &action, sizeof action.mask);
  if (action.handler != nullptr) return;
  action = {TakeSample, SA_SIGINFO | SA_RESTART | SA_ONSTACK | kHasRestorer, ReturnFromHandler, 0};
  sigevent event{};
  event.sigev_signo = kSampleSignal;
  event.sigev_notify = SIGEV_SIGNAL;
  int timer = 0;
  if (System(SYS_timer_create, CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0) return;
  System(SYS_rt_sigaction, kSampleSignal, &action, 0, sizeof action.mask);
  const itimerspec every_milli{{0, 1'000'000}, {0, 1'000'000}};
  System(SYS_timer_settime, timer, 0, &every_milli, 0);
}

}  // namespace hearth::offload::preload
