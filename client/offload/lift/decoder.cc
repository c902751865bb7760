#include "client/offload/lift/decoder.h"

#include <utility>

namespace hearth::offload::lift {

std::optional<uint64_t> Instruction::target() const {
  if (decoded.operand_count == 0 || operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
      !operands[0].imm.is_relative) {
    return std::nullopt;
  }
  return end() + operands[0].imm.value.u;
}

bool Instruction::is_conditional_jump() const {
  const int row = decoded.opcode & 0xf0;
  return decoded.meta.category == ZYDIS_CATEGORY_COND_BR && (row == 0x70 || row == 0x80);
}

std::optional<Instruction> Code::Decode(uint64_t at) const {
  if (!Contains(at)) return std::nullopt;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  const std::span rest = bytes.subspan(at - address);
  Instruction instruction{at};
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, rest.data(), rest.size(), &instruction.decoded,
                                           instruction.operands.data()))) {
    return std::nullopt;
  }
  return instruction;
}

Refusal Code::RefusalAt(uint64_t at, std::string cause) const {
  std::array<char, 256> text{};
  if (const std::optional<Instruction> instruction = Decode(at)) {
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              ZYDIS_PADDING_DISABLED);
    ZydisFormatterFormatInstruction(&formatter, &instruction->decoded, instruction->operands.data(),
                                    instruction->decoded.operand_count_visible, text.data(),
                                    text.size(), at, nullptr);
  }
  return {at, text.data(), std::move(cause)};
}

}  // namespace hearth::offload::lift
