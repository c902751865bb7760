// The processor, with expressions in its registers: reading and writing an instruction's operands.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "client/offload/lift/decoder.h"
#include "client/offload/lift/trace.h"
#include "client/offload/lift/values.h"

namespace hearth::offload::lift {

enum Register : uint8_t { kRax, kRcx, kRdx, kRbx, kRsp, kRbp };

// The flags are kept as the conditions that can be asked of them, in the order of their codes.
enum Flag : uint8_t {
  kOverflow,
  kBelow,
  kZero,
  kBelowOrEqual,
  kSign,
  kParity,
  kLess,
  kLessOrEqual,
  kFlags
};

// How much of the stack is followed, below the return address and from it up.
inline constexpr int kFrameBelow = 1536;
inline constexpr int kFrameAbove = 512;

// A state has the general registers, the halves of the vector registers, the flags, and the stack.
inline constexpr int kFirstVector = 16;
inline constexpr int kFirstFlag = kFirstVector + 32;
inline constexpr int kFirstCell = kFirstFlag + kFlags;
inline constexpr int kReturnAddressCell = kFirstCell + kFrameBelow / 8;
inline constexpr int kSlots = kReturnAddressCell + kFrameAbove / 8;
using State = std::array<Value, kSlots>;

constexpr bool IsFlagSlot(int slot) { return slot >= kFirstFlag && slot < kFirstCell; }

inline constexpr std::array<int, kResultPlaces> kResultSlots = {
    kRax, kRdx, kFirstVector, kFirstVector + 1, kFirstVector + 2, kFirstVector + 3};

State StateAtEntry(Values& values);

using Vector = std::array<Value, 2>;

// It runs the instructions of one block. After a refusal, what it gives means nothing.
class Machine {
 public:
  Machine(Trace& trace, const FixedLoads& fixed, State& state, Value when, LoopMask loops)
      : trace_(trace),
        values_(trace.values),
        fixed_(fixed),
        state_(state),
        when_(when),
        loops_(loops) {}

  void Run(const Instruction& instruction);
  // Whether a condition code holds, for the instruction at `origin`.
  Value Condition(int code, uint64_t origin);
  PlaceMask written() const { return written_; }

  // The rest is for the instructions' own code. Operands go by their place in the instruction.
  Values& values() { return values_; }
  const Instruction& instruction() const { return *instruction_; }
  const ZydisDecodedOperand& Operand(int operand) const { return instruction_->operands[operand]; }
  int BytesOf(int operand) const { return Operand(operand).size / 8; }
  bool IsMemory(int operand) const { return Operand(operand).type == ZYDIS_OPERAND_TYPE_MEMORY; }
  bool IsVector(int operand) const;
  void Refuse(std::string cause) { trace_.Refuse(instruction_->address, std::move(cause)); }
  void Require(Value condition);

  // The low bytes of any operand. Fewer than 4 come with zeros above them.
  Value Read(int operand, int bytes);
  Value Read(int operand) { return Read(operand, BytesOf(operand)); }
  // To a general register or to memory.
  void Write(int operand, Value value);
  Value ReadRegister(int number, int bytes) { return values_.Extract(state_[number], 0, bytes); }
  void WriteRegister(int number, int bytes, Value value, int offset = 0);
  // What memory does not fill of it is zero.
  Vector ReadVector(int operand);
  void WriteVector(int operand, const Vector& vector);
  void WriteHalf(int operand, int half, Value value);
  Value AddressOf(int operand);
  Value Load(Value address, int bytes);
  void Store(Value address, int bytes, Value value);

  Value& flag(Flag which) { return state_[kFirstFlag + static_cast<int>(which)]; }
  Value UndefinedFlag() {
    return values_.IsZero(values_.Unknown(Kind::kUndefined, Type::kU32, loops_));
  }

 private:
  bool HasPlainOperands() const;
  void Set(int slot, Value value);
  // The place of an address among the bytes of the state's cells, if it is plainly one.
  std::optional<int> PlaceInFrame(Value address, int bytes);

  Trace& trace_;
  Values& values_;
  const FixedLoads& fixed_;
  State& state_;
  Value when_;
  LoopMask loops_;
  const Instruction* instruction_ = nullptr;
  PlaceMask written_ = 0;
};

// Each returns false for an instruction that is not of its kind.
bool RunInteger(Machine& machine);
bool RunFloat(Machine& machine);
bool RunLanes(Machine& machine);

// The lanes of a vector, lowest first, and the vector of some lanes, with zeros after them.
std::vector<Value> LanesOf(Values& values, const Vector& vector, int bytes);
Vector VectorOf(Values& values, const std::vector<Value>& lanes, int bytes);

}  // namespace hearth::offload::lift
