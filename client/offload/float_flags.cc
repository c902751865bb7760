#include "client/offload/float_flags.h"

#include <Zydis/Zydis.h>

#include <set>

namespace hearth::offload {
namespace {

bool StoresMxcsr(const std::vector<uint8_t>& code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  for (size_t at = 0; ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
           &decoder, nullptr, code.data() + at, code.size() - at, &instruction));
       at += instruction.length) {
    if (instruction.mnemonic == ZYDIS_MNEMONIC_STMXCSR ||
        instruction.mnemonic == ZYDIS_MNEMONIC_VSTMXCSR) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool ImportsFloatFlagReader(const ObjectFile& object) {
  return object.MayImport("fetestexcept") || object.MayImport("fegetexceptflag") ||
         object.MayImport("fegetenv");
}

// Only the functions that have the bytes of its opcode, AE /3, are decoded.
bool HasFloatFlagInstruction(ObjectFile& object) {
  std::set<const FunctionPlace*> decoded;
  for (const FunctionPlace& segment : object.CodeSegments()) {
    const std::vector<uint8_t> code = object.Code(segment);
    for (size_t at = 0; at + 1 < code.size(); ++at) {
      if (code[at] != 0xae || (code[at + 1] >> 3 & 7) != 3) continue;
      const FunctionPlace* function = object.FunctionAround(segment.address + at);
      if (function != nullptr && decoded.insert(function).second &&
          StoresMxcsr(object.Code(*function))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace hearth::offload
