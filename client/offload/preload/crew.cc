#include "client/offload/preload/crew.h"

#include <linux/futex.h>
#include <sched.h>

#include <array>
#include <atomic>

#include "client/offload/preload/system.h"

// The new thread finds its function and its argument on its stack, and ends when that returns.
asm(R"(
  .text
StartThread:
  mov %rdx, %r10
  mov $56, %eax
  syscall
  test %rax, %rax
  jnz 1f
  pop %rax
  pop %rdi
  call *%rax
  xor %edi, %edi
  mov $60, %eax
  syscall
1:
  ret
)");
extern "C" [[gnu::visibility("hidden")]] int64_t StartThread(uint64_t flags, uint64_t stack,
                                                             std::atomic<int>* id);

namespace hearth::offload::preload {
namespace {

// More would only wait for the memory bus.
constexpr uint64_t kMostHelpers = 11;
// A thread takes about as long to start as a piece does to copy.
constexpr uint64_t kPiecesForAHelper = 4;
constexpr int64_t kVanishingNanos = 100'000'000;
constexpr uint64_t kThreadFlags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                                  CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

struct Job {
  uint64_t pieces;
  void (*work)(const void*, uint64_t);
  const void* context;
  std::atomic<uint64_t> next;
};

struct alignas(16) Helper {
  std::array<uint8_t, 8192> stack;
  void (*function)(Job*);
  Job* argument;
  // The kernel zeroes it, and wakes those who wait, when the thread has ended.
  std::atomic<int> id;
  int64_t thread;
};

constinit std::array<Helper, kMostHelpers> helpers{};

void TakePieces(Job* job) {
  for (uint64_t piece = job->next++; piece < job->pieces; piece = job->next++) {
    job->work(job->context, piece);
  }
}

// The kernel lists a thread for a moment after it has ended, and the broker would take it for one
// of the program's. Under a debugger that may be for long.
void Join(Helper& helper) {
  for (int id = helper.id; id != 0; id = helper.id)
    System(SYS_futex, &helper.id, FUTEX_WAIT, id, 0);
  const int64_t deadline = Nanos() + kVanishingNanos;
  while (System(SYS_tgkill, System(SYS_getpid), helper.thread, 0) == 0 && Nanos() < deadline) {
    System(SYS_sched_yield);
  }
}

uint64_t UsableCores() {
  std::array<uint64_t, 16> mask{};
  System(SYS_sched_getaffinity, 0, sizeof mask, mask.data());
  uint64_t cores = 0;
  for (uint64_t word : mask) {
    for (; word != 0; word &= word - 1) ++cores;
  }
  return cores;
}

}  // namespace

void ShareOut(uint64_t pieces, void (*work)(const void*, uint64_t), const void* context) {
  Job job{pieces, work, context, 0};
  const uint64_t cores = pieces < kPiecesForAHelper ? 1 : UsableCores();
  uint64_t started = 0;
  for (; started < kMostHelpers && started + 1 < cores && started < pieces / kPiecesForAHelper;
       ++started) {
    Helper& helper = helpers[started];
    helper.function = TakePieces;
    helper.argument = &job;
    helper.thread = StartThread(kThreadFlags, Word(&helper.function), &helper.id);
    if (helper.thread < 0) break;
  }
  TakePieces(&job);
  for (uint64_t i = 0; i < started; ++i) Join(helpers[i]);
}

}  // namespace hearth::offload::preload
