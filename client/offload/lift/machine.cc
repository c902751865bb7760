#include "client/offload/lift/machine.h"

#include <algorithm>

#include "client/offload/wire.h"

namespace hearth::offload::lift {
namespace {

using Source = Parameter::Source;

// Where the C library keeps the stack protector's word, from the thread pointer.
constexpr int64_t kCanaryOffset = 0x28;

bool IsGeneral(ZydisRegister name) {
  const ZydisRegisterClass kind = ZydisRegisterGetClass(name);
  return kind >= ZYDIS_REGCLASS_GPR8 && kind <= ZYDIS_REGCLASS_GPR64;
}

bool IsXmm(ZydisRegister name) {
  return name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_XMM15;
}

int NumberOf(ZydisRegister name) {
  return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) - ZYDIS_REGISTER_RAX;
}

int OffsetOf(ZydisRegister name) {
  return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? 1 : 0;
}

int SlotOfVector(ZydisRegister name) { return kFirstVector + 2 * (name - ZYDIS_REGISTER_XMM0); }

}  // namespace

State StateAtEntry(Values& values) {
  State state;
  for (int number = 0; number < 16; ++number) {
    state[number] = values.Entry(Source::kGeneral, number);
    state[kFirstVector + 2 * number] = values.Entry(Source::kVectorLow, number);
    state[kFirstVector + 2 * number + 1] = values.Entry(Source::kVectorHigh, number);
  }
  for (int slot = kFirstFlag; slot < kFirstCell; ++slot) {
    state[slot] = values.IsZero(values.Unknown(Kind::kUndefined, Type::kU32, 0));
  }
  for (int slot = kFirstCell; slot < kSlots; ++slot) {
    // No code can count on what lies below the red zone.
    const int offset = 8 * (slot - kReturnAddressCell);
    state[slot] = offset < -wire::kRedZoneBytes
                      ? values.Constant(8, 0)
                      : values.Memory(Type::kU64, values.Plus(state[kRsp], offset));
  }
  return state;
}

void Machine::Run(const Instruction& instruction) {
  instruction_ = &instruction;
  const ZydisMnemonic mnemonic = instruction.mnemonic();
  // Some processors give other encodings of nop a meaning.
  const bool is_padding = mnemonic == ZYDIS_MNEMONIC_NOP && (instruction.decoded.opcode == 0x90 ||
                                                             instruction.decoded.opcode == 0x1f);
  if (is_padding || mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
      instruction.decoded.meta.category == ZYDIS_CATEGORY_PREFETCH) {
    return;
  }
  if (instruction.decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) {
    return Refuse("AVX and later extensions are not supported");
  }
  if ((instruction.decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0) return Refuse("it is atomic");
  if (!HasPlainOperands() || !(RunInteger(*this) || RunFloat(*this) || RunLanes(*this))) {
    Refuse("this instruction is not supported");
  }
}

bool Machine::HasPlainOperands() const {
  const ZydisDecodedInstruction& decoded = instruction_->decoded;
  if (decoded.meta.category == ZYDIS_CATEGORY_STRINGOP || decoded.address_width != 64) return false;
  return std::all_of(instruction_->operands.begin(),
                     instruction_->operands.begin() + decoded.operand_count_visible,
                     [](const ZydisDecodedOperand& operand) {
                       if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
                         return IsGeneral(operand.reg.value) || IsXmm(operand.reg.value);
                       }
                       return operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
                              (operand.type == ZYDIS_OPERAND_TYPE_MEMORY &&
                               operand.mem.segment != ZYDIS_REGISTER_GS);
                     });
}

Value Machine::Condition(int code, uint64_t origin) {
  Value holds = state_[kFirstFlag + code / 2];
  if ((holds->traits & kFromUndefined) != 0)
    trace_.Refuse(origin, "it reads a flag whose value is not known");
  return code % 2 == 0 ? holds : values_.Not(holds);
}

bool Machine::IsVector(int operand) const {
  return Operand(operand).type == ZYDIS_OPERAND_TYPE_REGISTER && IsXmm(Operand(operand).reg.value);
}

void Machine::Require(Value condition) {
  trace_.effects.push_back({.action = Action::kRequire,
                            .origin = instruction_->address,
                            .when = when_,
                            .value = condition});
}

void Machine::Set(int slot, Value value) {
  state_[slot] = value;
  for (int place = 0; place < kResultPlaces; ++place) {
    if (kResultSlots[place] == slot) written_ |= 1 << place;
  }
}

Value Machine::Read(int operand, int bytes) {
  const ZydisDecodedOperand& source = Operand(operand);
  if (source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    return values_.Constant(std::max(bytes, 4), source.imm.value.u & Ones(bytes));
  }
  if (IsMemory(operand)) return Load(AddressOf(operand), bytes);
  const ZydisRegister name = source.reg.value;
  return values_.Extract(state_[IsXmm(name) ? SlotOfVector(name) : NumberOf(name)], OffsetOf(name),
                         bytes);
}

void Machine::Write(int operand, Value value) {
  if (IsMemory(operand)) return Store(AddressOf(operand), BytesOf(operand), value);
  const ZydisRegister name = Operand(operand).reg.value;
  WriteRegister(NumberOf(name), BytesOf(operand), value, OffsetOf(name));
}

void Machine::WriteRegister(int number, int bytes, Value value, int offset) {
  Set(number, bytes >= 4 ? values_.ZeroExtend(value)
                         : values_.Insert(state_[number], offset, bytes, value));
}

Vector Machine::ReadVector(int operand) {
  if (IsVector(operand)) {
    const int slot = SlotOfVector(Operand(operand).reg.value);
    return {state_[slot], state_[slot + 1]};
  }
  if (BytesOf(operand) < 16) return {values_.ZeroExtend(Read(operand)), values_.Constant(8, 0)};
  Value address = AddressOf(operand);
  return {Load(address, 8), Load(values_.Plus(address, 8), 8)};
}

void Machine::WriteVector(int operand, const Vector& vector) {
  for (int half = 0; half < 2; ++half) WriteHalf(operand, half, vector[half]);
}

void Machine::WriteHalf(int operand, int half, Value value) {
  if (IsMemory(operand)) return Store(values_.Plus(AddressOf(operand), 8 * half), 8, value);
  Set(SlotOfVector(Operand(operand).reg.value) + half, value);
}

Value Machine::AddressOf(int operand) {
  const auto& memory = Operand(operand).mem;
  auto offset = static_cast<uint64_t>(memory.disp.value);
  std::vector<Term> terms;
  if (memory.base == ZYDIS_REGISTER_RIP) {
    offset += instruction_->end();
    terms.push_back({values_.Entry(Source::kLoadBias), 1});
  } else if (memory.base != ZYDIS_REGISTER_NONE) {
    terms.push_back({state_[NumberOf(memory.base)], 1});
  }
  if (memory.index != ZYDIS_REGISTER_NONE)
    terms.push_back({state_[NumberOf(memory.index)], memory.scale});
  if (memory.segment == ZYDIS_REGISTER_FS && memory.type != ZYDIS_MEMOP_TYPE_AGEN) {
    terms.push_back({values_.Entry(Source::kThreadPointer), 1});
  }
  return values_.Sum(8, offset, terms);
}

std::optional<int> Machine::PlaceInFrame(Value address, int bytes) {
  if ((address->traits & kFromStack) == 0) return std::nullopt;
  Value distance = values_.Subtract(address, values_.Entry(Source::kGeneral, kRsp));
  if (!distance->is_constant()) return std::nullopt;
  const auto offset = static_cast<int64_t>(distance->number);
  if (offset < -kFrameBelow || offset > kFrameAbove - bytes) {
    Refuse("its stack frame is too large");
  } else if (offset % std::min(bytes, 4) != 0) {
    Refuse("it uses its stack frame out of alignment");
  } else {
    trace_.frame_bytes = static_cast<uint32_t>(std::max<int64_t>(trace_.frame_bytes, -offset));
    return static_cast<int>(offset) + kFrameBelow;
  }
  return 0;
}

Value Machine::Load(Value address, int bytes) {
  if (const std::optional<int> place = PlaceInFrame(address, bytes)) {
    const Value* cell = &state_[kFirstCell + *place / 8];
    if (*place % 8 + bytes <= 8) return values_.Extract(*cell, *place % 8, bytes);
    Value low = values_.High(cell[0]);
    return values_.Pair(low, values_.Low(cell[1]));
  }
  const Type type = Unsigned(bytes);
  const bool in_frame = (address->traits & kFromStack) != 0;
  const bool fixed =
      !in_frame && (!fixed_ || fixed_->contains(instruction_->address) ||
                    address == values_.Plus(values_.Entry(Source::kThreadPointer), kCanaryOffset));
  Value loaded = fixed ? values_.Memory(type, address) : values_.Unknown(Kind::kLoad, type, loops_);
  trace_.effects.push_back({.action = Action::kLoad,
                            .origin = instruction_->address,
                            .when = when_,
                            .subject = loaded,
                            .address = address,
                            .type = type});
  if (in_frame)
    trace_.effects.back().frame =
        std::make_shared<std::vector<Value>>(state_.begin() + kFirstCell, state_.end());
  return loaded;
}

void Machine::Store(Value address, int bytes, Value value) {
  if (const std::optional<int> place = PlaceInFrame(address, bytes)) {
    Value* cell = &state_[kFirstCell + *place / 8];
    if (*place % 8 + bytes <= 8) {
      *cell = values_.Insert(*cell, *place % 8, bytes, value);
    } else {
      cell[0] = values_.Insert(cell[0], 4, 4, values_.Low(value));
      cell[1] = values_.Insert(cell[1], 0, 4, values_.High(value));
    }
    return;
  }
  if ((address->traits & kFromStack) != 0) return Refuse("it indexes its own stack frame");
  if (bytes < 4 && value->Is(Operation::kAnd) && value->b->Is(Ones(bytes))) value = value->a;
  trace_.effects.push_back({.action = Action::kStore,
                            .origin = instruction_->address,
                            .when = when_,
                            .address = address,
                            .value = value,
                            .type = Unsigned(bytes)});
}

std::vector<Value> LanesOf(Values& values, const Vector& vector, int bytes) {
  std::vector<Value> lanes;
  for (int at = 0; at < 16; at += bytes)
    lanes.push_back(values.Extract(vector[at / 8], at % 8, bytes));
  return lanes;
}

Vector VectorOf(Values& values, const std::vector<Value>& lanes, int bytes) {
  Vector vector = {values.Constant(8, 0), values.Constant(8, 0)};
  int at = 0;
  for (Value lane : lanes) {
    vector[at / 8] = values.Insert(vector[at / 8], at % 8, bytes, lane);
    at += bytes;
  }
  return vector;
}

}  // namespace hearth::offload::lift
