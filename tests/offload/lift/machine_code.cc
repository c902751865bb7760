#include "tests/offload/lift/machine_code.h"

#if defined(__x86_64__)

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <ranges>

#include "tests/nest/model.h"

static_assert(offsetof(hearth::offload::EntryState, vector) == 128);

asm(R"(
  .pushsection .text
  .intel_syntax noprefix
hearth_call_with_state:
  push rbx
  push rdi
  push rdi
  mov rbx, rsi
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movups xmm\n, [rbx + 128 + 16 * \n]
  .endr
  .irp n, 8, 9, 10, 11
  mov r\n, [rbx + 8 * \n]
  .endr
  mov rax, [rbx]
  mov rcx, [rbx + 8]
  mov rdx, [rbx + 16]
  mov rsi, [rbx + 48]
  mov rdi, [rbx + 56]
  call [rsp]
  mov [rbx], rax
  mov [rbx + 16], rdx
  movups [rbx + 128], xmm0
  movups [rbx + 144], xmm1
  add rsp, 16
  pop rbx
  ret
  .att_syntax
  .popsection
)");
extern "C" void hearth_call_with_state(uint64_t address, hearth::offload::EntryState* state);

namespace hearth::offload::lift {
namespace {

std::byte* At(uint64_t address) { return std::bit_cast<std::byte*>(address); }

}  // namespace

CodePage::CodePage()
    : bytes_(static_cast<uint8_t*>(mmap(nullptr, kBytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {}

CodePage::~CodePage() { munmap(bytes_, kBytes); }

void CodePage::Put(std::span<const uint8_t> code, size_t offset) {
  std::ranges::copy(code, bytes_ + offset);
}

void RunNatively(uint64_t address, EntryState& state) { hearth_call_with_state(address, &state); }

bool RunLifted(const LiftedFunction& function, EntryState& state) {
  std::vector<uint64_t> parameters(function.parameters.size());
  const auto read = [](uint64_t address, uint32_t bytes, void* into) {
    std::memcpy(into, At(address), bytes);
    return true;
  };
  ReadParameters(function, state, read, parameters);
  std::vector<std::pair<std::byte*, std::byte>> overwritten;
  const auto results =
      nest::model::Run(function.steps, parameters, [&](const nest::model::Touch& touch) {
        std::byte* place = At(touch.offset);
        for (uint32_t at = 0; touch.stores && at < touch.bytes; ++at)
          overwritten.emplace_back(place + at, place[at]);
        return place;
      });
  if (!results) {
    for (const auto& [place, byte] : std::views::reverse(overwritten)) *place = byte;
    return false;
  }
  const std::array places = {&state.general[0],   &state.general[2],   &state.vector[0][0],
                             &state.vector[0][1], &state.vector[1][0], &state.vector[1][1]};
  for (size_t result = 0; result < function.results.size(); ++result) {
    *places[static_cast<size_t>(function.results[result])] = (*results)[result];
  }
  return true;
}

}  // namespace hearth::offload::lift

#endif
