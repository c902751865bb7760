// Functions written by hand: what is refused, what parameters are read, and how entries are moved.
#if defined(__x86_64__)

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "tests/offload/lift/machine_code.h"

// The bytes of some assembly, which is never run where it lies.
#define HEARTH_ASSEMBLE(text)                                                     \
  [] {                                                                            \
    const uint8_t* first = nullptr;                                               \
    const uint8_t* end = nullptr;                                                 \
    asm(".pushsection .text.samples, \"ax\"\n.intel_syntax noprefix\n80:\n" text  \
        "\n81:\n.att_syntax\n.popsection\nlea 80b(%%rip), %0\nlea 81b(%%rip), %1" \
        : "=r"(first), "=r"(end));                                                \
    return Bytes(first, end);                                                     \
  }()

namespace hearth::offload::lift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint64_t kSomeAddress = 0x1000;

LiftedFunction Lifted(const Bytes& code) {
  auto outcome = Lift(code, kSomeAddress);
  if (auto* function = std::get_if<LiftedFunction>(&outcome)) return *function;
  ADD_FAILURE() << std::get<Refusal>(outcome).cause;
  return {};
}

std::string WhyNot(const Bytes& code) {
  const auto outcome = Lift(code, kSomeAddress);
  const auto* refusal = std::get_if<Refusal>(&outcome);
  return refusal == nullptr ? "lifted" : refusal->instruction + ": " + refusal->cause;
}

uint64_t AddressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

TEST(Lift, ARefusalNamesTheInstructionAndTheCause) {
  EXPECT_EQ(WhyNot({}), ": the function is empty");
  EXPECT_EQ(WhyNot({0x06}), ": these bytes are no instruction");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("nop; cpuid; ret")), "cpuid: this instruction is not supported");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("call rsi; ret")), "call rsi: it calls another function");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("jmp rsi")), "jmp rsi: it jumps to a computed address");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("1: jmp 1b")), "jmp 0x1000: it never returns");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("inc eax")), "inc eax: it runs past the function's end");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("lock add [rdi], eax; ret")),
            "lock add [rdi], eax: it is atomic");
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("vaddps ymm0, ymm0, ymm1; ret")), HasSubstr("AVX"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("rep stosb; ret")), HasSubstr("not supported"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("fld1; ret")), HasSubstr("not supported"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("imul eax, ecx; setz al; ret")),
              HasSubstr("setz al: it reads a flag"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("test edi, edi; je 1f; call rsi; 1: ret")),
              HasSubstr("calls another"));
}

TEST(Lift, AFunctionMustRestoreWhatItsCallerKeeps) {
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("push rbx; mov ebx, 1; pop rbx; ret")), "lifted");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("test edi, edi; cmove r13, rdi; ret")),
            "ret: it may not have restored r13");
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE("push rax; ret")), "ret: it may not have restored rsp");
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("mov [rsp], rdi; ret")), HasSubstr("its return address"));
}

TEST(Lift, TheFrameIsNotHandedOutNorIndexedButByShortLoops) {
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("mov eax, [rsp + rdi - 64]; ret")),
              HasSubstr("indexes its own stack frame"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("mov [rdi], rsp; ret")), HasSubstr("escapes"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE(
                  "lea rax, [rsp - 64]; 1: mov [rax], edi; add rax, 4; cmp rax, rsp; jne 1b; ret")),
              HasSubstr("indexes"));
  EXPECT_THAT(
      WhyNot(HEARTH_ASSEMBLE("1: mov [rdi], eax; lea rdi, [rsp - 8]; dec esi; jne 1b; ret")),
      HasSubstr("stack frame"));
  EXPECT_EQ(Lifted(HEARTH_ASSEMBLE("push rbp; mov [rsp - 16], rdi; pop rbp; ret")).frame_bytes,
            24U);
}

TEST(Lift, LoopsThatAreNotAffineAreRefused) {
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE("1: inc rdi; cmp byte ptr [rdi], 0; jne 1b; ret")),
              HasSubstr("exit depends on what it loads"));
  EXPECT_THAT(WhyNot(HEARTH_ASSEMBLE(
                  "1: mov rax, [rdi + 8 * rsi]; inc dword ptr [rax]; dec rsi; jne 1b; ret")),
              HasSubstr("[rax]: its address depends on what the function loads"));
}

TEST(Lift, TheOutlineGivesCountsAndAddressesByRegister) {
  const LiftedFunction function = Lifted(HEARTH_ASSEMBLE(R"(
      test edx, edx; jle 3f
      xor ecx, ecx; movsxd r8, edx
   1: xor eax, eax
   2: movss xmm0, [rsi + 4 * rax]; movss [rdi + 4 * rax], xmm0
      inc rax; cmp rax, rcx; jle 2b
      lea rdi, [rdi + 4 * r8]; inc rcx; cmp rcx, r8; jne 1b
   3: ret)"));
  EXPECT_THAT(function.outline, ElementsAre("for i < edx, if 0 < edx", "  for j < max(i, 0) + 1",
                                            "    load 4 bytes at rsi + 4*j",
                                            "    store 4 bytes at rdi + 4*edx*i + 4*j"));
}

TEST(Lift, ACountThatWouldWrapRoundFailsTheCall) {
  const LiftedFunction function =
      Lifted(HEARTH_ASSEMBLE("xor eax, eax; 1: add eax, 2; cmp eax, edi; jne 1b; ret"));
  const auto runs = [&](uint64_t bound) {
    EntryState state;
    state.general[kFirst] = bound;
    return RunLifted(function, state) && state.general[0] == bound;
  };
  EXPECT_TRUE(runs(10));
  EXPECT_FALSE(runs(11));
  EXPECT_FALSE(runs(0));
}

TEST(Lift, ACopyOfALoopsTestFailsOnlyTheCallsThatGoRoundFromIt) {
  const LiftedFunction function = Lifted(HEARTH_ASSEMBLE(R"(
      xor eax, eax
   1: test ecx, ecx; jle 3f
   2: mov [rdi + 4 * rax], eax
   3: test edx, edx; jle 6f
   4: cmp edx, 1; je 7f
      inc rax; cmp rax, rsi; jne 1b
   5: ret
   6: inc rax; cmp rax, rsi; je 5b
      test ecx, ecx; jg 2b
      jmp 6b
   7: inc rax; cmp rax, rsi; je 5b
      test ecx, ecx; jg 2b
      jmp 4b)"));
  constexpr int kFourth = 1;
  for (const uint64_t way : {0, 1, 2}) {
    std::array<uint32_t, 3> cells{};
    EntryState state;
    state.general[kFirst] = AddressOf(cells.data());
    state.general[kSecond] = cells.size();
    state.general[kThird] = way;
    state.general[kFourth] = 1;
    EXPECT_EQ(RunLifted(function, state), way == 2);
    EXPECT_EQ(cells[2], way == 2 ? 2U : 0U);
  }
}

TEST(Lift, APathThatTrapsFailsOnlyTheCallsThatTakeIt) {
  const LiftedFunction function = Lifted(HEARTH_ASSEMBLE("test edi, edi; js 1f; ret; 1: ud2"));
  EntryState state;
  EXPECT_TRUE(RunLifted(function, state));
  state.general[kFirst] = UINT32_MAX;
  EXPECT_FALSE(RunLifted(function, state));
}

TEST(Lift, ALoadThatARegisterSavedIsMadeAgainUnlessAStoreComesBetween) {
  const LiftedFunction function = Lifted(HEARTH_ASSEMBLE(R"(
      mov r8d, [rdi]; xor ecx, ecx
   1: mov r9d, [rdi + 4 * rcx + 4]; add r8d, r9d; mov [rsi + 4 * rcx], r8d; mov r8d, r9d
      inc rcx; cmp rcx, rdx; jne 1b; ret)"));
  EXPECT_EQ(std::ranges::count(function.steps, nest::Operation::kGet, &nest::Step::operation), 0);
  std::array<int, 4> numbers = {1, 2, 4, 8};
  EntryState state;
  state.general[kFirst] = AddressOf(numbers.data());
  state.general[kSecond] = AddressOf(&numbers[1]);
  state.general[kThird] = 3;
  EXPECT_FALSE(RunLifted(function, state));
  state.general[kSecond] = AddressOf(numbers.data());
  EXPECT_TRUE(RunLifted(function, state));
  EXPECT_THAT(numbers, ElementsAre(3, 6, 12, 8));
}

TEST(Lift, AFieldThatACountNeedsIsReadOnlyIfTheFunctionWouldReadIt) {
  const LiftedFunction function = Lifted(HEARTH_ASSEMBLE(R"(
      test rdi, rdi; je 2f
      mov ecx, [rdi + 8]
   1: mov [rsi + 4 * rcx], ecx; dec ecx; jne 1b
   2: ret)"));
  const auto reads = [&](uint64_t pointer) {
    EntryState state;
    state.general[kFirst] = pointer;
    std::vector<uint64_t> values(function.parameters.size());
    std::vector<uint64_t> addresses;
    const auto refuse = [&](uint64_t address, uint32_t, void*) {
      addresses.push_back(address);
      return false;
    };
    EXPECT_EQ(ReadParameters(function, state, refuse, values), pointer == 0);
    return addresses;
  };
  EXPECT_THAT(reads(0), IsEmpty());
  EXPECT_THAT(reads(0x500), ElementsAre(0x508));
}

TEST(Lift, AStackProtectorIsNoObstacle) {
  EXPECT_EQ(WhyNot(HEARTH_ASSEMBLE(R"(
      sub rsp, 24; mov rax, fs:[0x28]; mov [rsp + 8], rax
   1: mov [rdi + 4 * rsi], esi; dec rsi; jne 1b
      mov rax, [rsp + 8]; sub rax, fs:[0x28]; jne 2f
      add rsp, 24; ret
   2: call rdx)")),
            "lifted");
}

// What the moved code returns, once the original's entry is overwritten.
uint64_t AfterPatching(const Bytes& code, uint64_t argument) {
  constexpr size_t kMovedTo = 4096;
  CodePage page;
  page.Put(code);
  page.Put(Bytes(kPatchBytes, 0xcc));
  const absl::StatusOr<Bytes> moved = Relocate(code, page.address(), page.address() + kMovedTo);
  if (!moved.ok()) {
    ADD_FAILURE() << moved.status();
    return 0;
  }
  page.Put(*moved, kMovedTo);
  EntryState state;
  state.general[kFirst] = argument;
  RunNatively(page.address() + kMovedTo, state);
  return state.general[0];
}

TEST(Relocate, TheMovedEntryDoesWhatTheOriginalDid) {
  const Bytes branching =
      HEARTH_ASSEMBLE("test edi, edi; jle 1f; mov eax, 7; ret; 1: mov eax, 9; ret");
  EXPECT_EQ(AfterPatching(branching, 1), 7U);
  EXPECT_EQ(AfterPatching(branching, 0), 9U);
  EXPECT_EQ(AfterPatching(
                HEARTH_ASSEMBLE("endbr64; imul eax, [rip + 1f], 3; ret; 1: .long 0x50909090"), 0),
            0xf1b1b1b0U);
  EXPECT_EQ(
      AfterPatching(HEARTH_ASSEMBLE("xor eax, eax; 1: add eax, edi; dec edi; jne 1b; ret"), 4),
      10U);
}

TEST(Relocate, WithAnExitOnlyAReturnGoesThere) {
  constexpr size_t kExit = 2048;
  constexpr size_t kMovedTo = 4096;
  const Bytes code = HEARTH_ASSEMBLE(R"(
      mov eax, 7; test edi, edi; jne 1f; ret
   1: call 2f; ret
   2: inc eax; ret)");
  CodePage page;
  page.Put(code);
  page.Put(Bytes(kPatchBytes, 0xcc));
  page.Put(HEARTH_ASSEMBLE("add eax, 100; ret"), kExit);
  const absl::StatusOr<Bytes> moved =
      Relocate(code, page.address(), page.address() + kMovedTo, page.address() + kExit);
  ASSERT_TRUE(moved.ok()) << moved.status();
  page.Put(*moved, kMovedTo);
  for (const auto& [calls, expected] : {std::pair(0, 107U), std::pair(1, 8U)}) {
    EntryState state;
    state.general[kFirst] = calls;
    RunNatively(page.address() + kMovedTo, state);
    EXPECT_EQ(state.general[0], expected);
  }
}

TEST(Relocate, WhatCannotBeMovedIsRefused) {
  const auto why_not = [](const Bytes& code, uint64_t to = 0x2000) {
    return std::string(Relocate(code, kSomeAddress, to).status().message());
  };
  EXPECT_THAT(why_not(HEARTH_ASSEMBLE("inc eax; ret")), HasSubstr("too short"));
  EXPECT_THAT(why_not(HEARTH_ASSEMBLE("call rdi; mov eax, 1; ret")),
              HasSubstr("cannot be moved (call rdi)"));
  EXPECT_THAT(why_not(HEARTH_ASSEMBLE("mov eax, 1; ret"), uint64_t{1} << 40), HasSubstr("too far"));
}

}  // namespace
}  // namespace hearth::offload::lift

#endif
