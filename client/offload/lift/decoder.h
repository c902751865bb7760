// One instruction of a function, as Zydis decodes it.
#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "client/offload/lift/lift.h"

namespace hearth::offload::lift {

struct Instruction {
  uint64_t address = 0;
  ZydisDecodedInstruction decoded{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};

  ZydisMnemonic mnemonic() const { return decoded.mnemonic; }
  uint64_t end() const { return address + decoded.length; }
  bool is_call() const { return decoded.meta.category == ZYDIS_CATEGORY_CALL; }
  bool is_return() const { return mnemonic() == ZYDIS_MNEMONIC_RET && decoded.opcode == 0xc3; }
  // Where a direct jump or call goes.
  std::optional<uint64_t> target() const;
  // The condition of a jcc, setcc or cmovcc, as it is encoded.
  int condition_code() const { return decoded.opcode & 15; }
  bool is_conditional_jump() const;
};

struct Code {
  std::span<const uint8_t> bytes;
  uint64_t address = 0;

  bool Contains(uint64_t at) const { return at - address < bytes.size(); }
  std::optional<Instruction> Decode(uint64_t at) const;
  Refusal RefusalAt(uint64_t at, std::string cause) const;
};

}  // namespace hearth::offload::lift
