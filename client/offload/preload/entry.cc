#include "client/offload/preload/entry.h"

#include <asm/prctl.h>

#include "client/offload/preload/estimate.h"
#include "client/offload/preload/offloaded_call.h"
#include "client/offload/preload/session.h"
#include "client/offload/preload/timing.h"

// A caller that knows the function may keep a value in any register that it leaves alone. This
// library has only SSE instructions, which keep the upper parts of the vector registers as they
// are.
asm(R"(
  .macro each_general instruction
  .set slot, 0
  .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  .ifnc \name, rsp
  \instruction %\name, slot
  .endif
  .set slot, slot + 8
  .endr
  .endm

  .macro store name, slot
  mov \name, \slot(%rsp)
  .endm

  .macro load name, slot
  mov \slot(%rsp), \name
  .endm

  .macro call_with_frame handler
  pushfq
  sub $392, %rsp
  each_general store
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movups %xmm\n, 128 + 16 * \n(%rsp)
  .endr
  stmxcsr 384(%rsp)
  mov %rsp, %rbx
  mov %rsp, %rdi
  and $-16, %rsp
  cld
  call \handler
  mov %rbx, %rsp
  ldmxcsr 384(%rsp)
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movups 128 + 16 * \n(%rsp), %xmm\n
  .endr
  each_general load
  add $392, %rsp
  popfq
  .endm

  .text
EntryStub:
  call_with_frame OnEntry
  ret $128
ExitStub:
  call_with_frame OnExit
JustReturn:
  ret
)");

extern "C" {
[[gnu::visibility("hidden")]] void EntryStub();
[[gnu::visibility("hidden")]] void ExitStub();
[[gnu::visibility("hidden")]] void JustReturn();
}

namespace hearth::offload::preload {
namespace {

// Rounds to nearest, keeps subnormals, and masks every exception. The low bits are sticky flags.
bool IsDefaultFloatMode(uint64_t mxcsr) { return (mxcsr & 0xffc0) == 0x1f80; }

void Count(FunctionBoard& board, QuickDecline why, const Frame& frame) {
  // Threads' stacks are far apart.
  const uint64_t hash = (Word(&frame) >> 16) * 0x9e3779b97f4a7c15U >> 32;
  board.shards[hash % board.shards.size()].declined[why].fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

uint64_t EntryStubAddress() { return Word(EntryStub); }
uint64_t ExitStubAddress() { return Word(ExitStub); }

wire::Request DescribeCall(wire::Request::Kind kind, const Hook& hook, const Frame& frame,
                           uint64_t work) {
  wire::Request request{.kind = kind,
                        .function = hook.function,
                        .program_reads_float_flags = session.reads_float_flags,
                        .work = work,
                        .load_bias = hook.load_bias,
                        .registers = frame.registers};
  System(SYS_arch_prctl, ARCH_GET_FS, &request.thread_pointer);
  return request;
}

extern "C" [[gnu::used]] void OnEntry(Frame& frame) {
  const Hook& hook = *At<const Hook>(At<const Thunk>(frame.resume - sizeof(Thunk))->hook);
  FunctionBoard& board = session.board->functions[hook.function];
  // In another mode, even the estimate's arithmetic could trap.
  if (!IsDefaultFloatMode(frame.mxcsr)) return Count(board, kFloatMode, frame);
  frame.registers.general[wire::kRsp] = frame.StackAtEntry();
  const uint64_t work = EstimateWork(hook, frame.registers);
  if (session.profiling) return StartTiming(hook, frame, work);

  if (work < board.least_work) return Count(board, kTooSmall, frame);
  if (work < board.skip_below && board.skips > 0) {
    --board.skips;
    return Count(board, kAsBefore, frame);
  }
  if (session.lost) return Count(board, kNoBroker, frame);
  Connection broker(DescribeCall(wire::Request::kCall, hook, frame, work));
  if (!broker.is_open()) return Count(board, kNoBroker, frame);
  if (Offload(broker, frame.registers)) frame.resume = Word(JustReturn);
}

extern "C" [[gnu::used]] void OnExit(Frame& frame) { FinishTiming(frame); }

}  // namespace hearth::offload::preload
