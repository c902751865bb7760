// Random instructions against this processor, and random bytes against the lifter's bounds.
#if defined(__x86_64__)

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <random>

#include "absl/strings/escaping.h"
#include "client/offload/lift/decoder.h"
#include "nest/definition.h"
#include "tests/offload/lift/machine_code.h"

namespace hearth::offload::lift {
namespace {

constexpr uint8_t kReturnByte = 0xc3;

// HEARTH_TEST_LIFT_SCALE multiplies it.
int Scaled(int count) {
  const char* scale = std::getenv("HEARTH_TEST_LIFT_SCALE");
  return scale == nullptr ? count : count * std::stoi(scale);
}

void Append(Bytes& code, const Bytes& more) { code.insert(code.end(), more.begin(), more.end()); }

std::string Hex(const Bytes& code) {
  return absl::BytesToHexString(std::string(code.begin(), code.end()));
}

// Programs of the instructions that the lifter accepts, which it finds by trying random encodings.
// They keep to the memory near rdi and to the red zone, and leave r11 for counting rounds.
class CodeMaker {
 public:
  CodeMaker() {
    constexpr size_t kFormsOfEach = 30;
    std::map<ZydisMnemonic, std::vector<Bytes>> forms;
    std::map<ZydisMnemonic, int> refusals;
    for (int tries = 0; tries < 250'000; ++tries) {
      Bytes code = Encoding();
      const std::optional<Instruction> instruction = Code{code, 0}.Decode(0);
      if (!instruction || !IsHarmless(*instruction)) continue;
      const ZydisMnemonic mnemonic = instruction->mnemonic();
      if (refusals[mnemonic] > 8 + 8 * std::ssize(forms[mnemonic]) ||
          forms[mnemonic].size() == kFormsOfEach)
        continue;
      code.resize(instruction->decoded.length);
      Bytes whole = {0x39, 0xc8};  // cmp eax, ecx
      Append(whole, code);
      whole.push_back(kReturnByte);
      if (std::holds_alternative<Refusal>(Lift(whole, 0))) {
        ++refusals[mnemonic];
      } else {
        forms[mnemonic].push_back(code);
      }
    }
    for (const auto& [mnemonic, all] : forms) {
      if (!all.empty()) (IsForVectors(all[0]) ? vectors_ : integers_).push_back(all);
    }
  }

  size_t mnemonics() const { return vectors_.size() + integers_.size(); }
  uint64_t Below(uint64_t bound) { return random_() % bound; }

  uint64_t Word() {
    constexpr uint64_t kEdges[] = {0,
                                   1,
                                   0x7f,
                                   0x80,
                                   0xffff,
                                   0x7fffffff,
                                   0x80000000,
                                   0xffffffff,
                                   0x7fa00001ffc00002,
                                   0x7ff0000000000001,
                                   0x7f8000003f800000,
                                   uint64_t{1} << 63,
                                   UINT64_MAX};
    switch (Below(4)) {
      case 0:
        return kEdges[Below(std::size(kEdges))];
      case 1:
        return Below(2) == 0 ? Below(70)
                             : std::bit_cast<uint64_t>(static_cast<double>(Below(99)) / 3 - 9);
      default:
        return random_();
    }
  }

  Bytes Program(bool loops) {
    Bytes code;
    // movups [rsp - offset], xmm2
    for (const uint8_t offset : {0xb8, 0xc8, 0xd8, 0xe8})
      Append(code, {0x0f, 0x11, 0x54, 0x24, offset});
    Append(code, {0x48, 0x39, 0xc8});  // cmp rax, rcx
    Append(code, loops ? Loop(Body()) : Body());
    // Without these stores, only the return registers show what it did.
    for (uint8_t number = 0; number < 8 && Below(8) != 0; ++number) {
      const auto operands = static_cast<uint8_t>(0x87 | number << 3);
      const auto place = static_cast<uint8_t>(32 * number);
      Append(code, {0x0f, 0x11, operands, place, 1, 0, 0});
      if (number < 3 || number == 6)
        Append(code, {0x48, 0x89, operands, static_cast<uint8_t>(place + 16), 1, 0, 0});
    }
    code.push_back(kReturnByte);
    return code;
  }

 private:
  static bool IsForVectors(const Bytes& code) {
    return std::ranges::any_of(
        Code{code, 0}.Decode(0)->operands, [](const ZydisDecodedOperand& operand) {
          return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                 ZydisRegisterGetClass(operand.reg.value) == ZYDIS_REGCLASS_XMM;
        });
  }

  static bool IsHarmless(const Instruction& instruction) {
    const ZydisDecodedInstruction& decoded = instruction.decoded;
    if (decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE) return false;
    return std::ranges::all_of(
        std::span(instruction.operands).first(decoded.operand_count),
        [](const ZydisDecodedOperand& operand) {
          if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
            const ZydisRegister whole =
                ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value);
            return whole != ZYDIS_REGISTER_RDI &&
                   (whole < ZYDIS_REGISTER_RBX || whole > ZYDIS_REGISTER_RBP) &&
                   (whole < ZYDIS_REGISTER_R11 || whole > ZYDIS_REGISTER_R15);
          }
          if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) return true;
          const auto& memory = operand.mem;
          const bool in_frame = memory.base == ZYDIS_REGISTER_RSP &&
                                memory.type == ZYDIS_MEMOP_TYPE_MEM && memory.disp.value >= -72 &&
                                memory.disp.value <= -24;
          return (in_frame ||
                  (memory.base == ZYDIS_REGISTER_RDI && std::abs(memory.disp.value) < 128)) &&
                 memory.index == ZYDIS_REGISTER_NONE && memory.segment != ZYDIS_REGISTER_FS &&
                 (operand.size < 128 || (memory.disp.value + (in_frame ? 8 : 0)) % 16 == 0);
        });
  }

  Bytes Encoding() {
    Bytes code;
    if (Below(2) == 0) code.push_back(std::array<uint8_t, 4>{0x66, 0x66, 0xf2, 0xf3}[Below(4)]);
    if (Below(3) == 0) code.push_back(Below(4) == 0 ? 0x40 + Below(16) : 0x48);
    if (Below(3) != 0) code.push_back(0x0f);
    code.push_back(Below(256));
    const auto first = static_cast<uint8_t>(Below(Below(2) == 0 ? 3 : 8) << 3);
    if (const uint64_t form = Below(6); form == 0) {
      Append(code,
             {static_cast<uint8_t>(0x44 | first), 0x24, static_cast<uint8_t>(-24 - 4 * Below(13))});
    } else if (form == 1) {
      Append(code, {static_cast<uint8_t>(0x47 | first),
                    static_cast<uint8_t>(Below(2) == 0 ? 16 * Below(3) : Below(40))});
    } else {
      code.push_back(0xc0 | first | Below(Below(2) == 0 ? 3 : 8));
    }
    const uint64_t word = Word();
    for (int byte = 0; byte < 8; ++byte) code.push_back(word >> 8 * byte);
    return code;
  }

  Bytes Body() {
    const uint64_t integer_share = Below(5);
    Bytes body;
    for (uint64_t count = 1 + Below(9); count > 0; --count) {
      const auto& kinds = Below(4) < integer_share ? integers_ : vectors_;
      const std::vector<Bytes>& forms = kinds[Below(kinds.size())];
      const Bytes& instruction = forms[Below(forms.size())];
      if (Below(6) == 0)
        Append(body,
               {static_cast<uint8_t>(0x70 + Below(16)), static_cast<uint8_t>(instruction.size())});
      Append(body, instruction);
    }
    return body;
  }

  // It goes round r11 times, and may move rdi on.
  Bytes Loop(Bytes body) {
    if (Below(3) != 0) Append(body, {0x48, 0x8d, 0x7f, 0x10});  // lea rdi, [rdi + 16]
    Append(body, {0x41, 0xff, 0xcb, 0x0f, 0x85});               // dec r11d; jne
    const auto back = -static_cast<int32_t>(body.size() + 4);
    for (int byte = 0; byte < 4; ++byte) body.push_back(back >> 8 * byte);
    return body;
  }

  std::mt19937_64 random_{1};
  std::vector<std::vector<Bytes>> integers_;
  std::vector<std::vector<Bytes>> vectors_;
};

CodeMaker& TheCodeMaker() {
  static CodeMaker maker;
  return maker;
}

// Says whether the nest ran.
bool CompareOneCall(const CodePage& page, const LiftedFunction& function, CodeMaker& maker) {
  alignas(16) std::array<uint64_t, 128> memory;
  EntryState entry;
  for (uint64_t& word : memory) word = maker.Word();
  for (uint64_t& word : entry.general) word = maker.Word();
  for (auto& halves : entry.vector) halves = {maker.Word(), maker.Word()};
  entry.general[kFirst] = reinterpret_cast<uint64_t>(&memory[16]);
  entry.general[11] = 1 + maker.Below(5);

  const auto before = memory;
  EntryState lifted = entry;
  if (!RunLifted(function, lifted)) return false;
  const auto after_lifted = std::exchange(memory, before);
  RunNatively(page.address(), entry);
  EXPECT_EQ(after_lifted, memory);
  EXPECT_EQ(lifted.general, entry.general);
  EXPECT_EQ(lifted.vector, entry.vector);
  return true;
}

void CompareRandomPrograms(bool loops) {
  constexpr int kCallsOfEach = 6;
  CodeMaker& maker = TheCodeMaker();
  ASSERT_GT(maker.mnemonics(), 190U);
  CodePage page;
  const int programs = Scaled(1000);
  int compared = 0;
  for (int program = 0; program < programs; ++program) {
    const Bytes code = maker.Program(loops);
    const auto outcome = Lift(code, page.address());
    if (std::holds_alternative<Refusal>(outcome)) continue;
    page.Put(code);
    for (int call = 0; call < kCallsOfEach; ++call) {
      compared += CompareOneCall(page, std::get<LiftedFunction>(outcome), maker);
      ASSERT_FALSE(testing::Test::HasFailure()) << Hex(code);
    }
  }
  EXPECT_GT(compared, programs * kCallsOfEach * 2 / 3);
}

TEST(LiftRandomCode, InstructionsAndBranchesGiveWhatTheProcessorGives) {
  CompareRandomPrograms(/*loops=*/false);
}

TEST(LiftRandomCode, LoopsGiveWhatTheProcessorGives) { CompareRandomPrograms(/*loops=*/true); }

TEST(LiftRandomCode, DamagedCodeGivesAValidNestOrARefusalWithItsCause) {
  CodeMaker& maker = TheCodeMaker();
  for (int program = Scaled(2000); program > 0; --program) {
    Bytes code = maker.Program(/*loops=*/true);
    for (uint64_t count = 1 + maker.Below(program % 4 == 0 ? code.size() : 4); count > 0; --count) {
      code[maker.Below(code.size())] =
          maker.Below(3) == 0 ? 0x70 + maker.Below(16) : maker.Below(256);
    }
    const auto outcome = Lift(code, 0x1000);
    if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
      ASSERT_FALSE(refusal->cause.empty()) << Hex(code);
      ASSERT_LT(refusal->address - 0x1000, code.size()) << Hex(code);
    } else {
      ASSERT_TRUE(nest::Definition::Check(std::get<LiftedFunction>(outcome).steps).ok())
          << Hex(code);
    }
  }
}

}  // namespace
}  // namespace hearth::offload::lift

#endif
