// The instructions on general registers.
#include <algorithm>

#include "client/offload/lift/flags.h"
#include "client/offload/lift/machine.h"

namespace hearth::offload::lift {
namespace {

class IntegerInstruction {
 public:
  explicit IntegerInstruction(Machine& machine)
      : machine_(machine),
        values_(machine.values()),
        mnemonic_(machine.instruction().mnemonic()),
        bytes_(machine.instruction().decoded.operand_width / 8) {}

  bool Run() { return Moves() || Computes(); }

 private:
  bool Moves() {
    const ZydisInstructionCategory category = machine_.instruction().decoded.meta.category;
    if (category == ZYDIS_CATEGORY_SETCC) return Gives(Condition());
    if (category == ZYDIS_CATEGORY_CMOV) {
      const auto [kept, moved] = Operands();
      return Gives(values_.Select(Condition(), moved, kept));
    }
    switch (mnemonic_) {
      case ZYDIS_MNEMONIC_MOV:
        return Gives(machine_.Read(1, bytes_));
      case ZYDIS_MNEMONIC_MOVZX:
        return Gives(Resized(machine_.Read(1)));
      case ZYDIS_MNEMONIC_MOVSX:
      case ZYDIS_MNEMONIC_MOVSXD:
        return Gives(Resized(SignedWord(machine_.Read(1), machine_.BytesOf(1))));
      case ZYDIS_MNEMONIC_LEA:
        return Gives(Resized(machine_.AddressOf(1)));
      case ZYDIS_MNEMONIC_CBW:
      case ZYDIS_MNEMONIC_CWDE:
      case ZYDIS_MNEMONIC_CDQE:
        machine_.WriteRegister(
            kRax, bytes_, Resized(SignedWord(machine_.ReadRegister(kRax, bytes_ / 2), bytes_ / 2)));
        return true;
      case ZYDIS_MNEMONIC_CWD:
      case ZYDIS_MNEMONIC_CDQ:
      case ZYDIS_MNEMONIC_CQO:
        machine_.WriteRegister(kRdx, bytes_, SignOf(machine_.ReadRegister(kRax, bytes_)));
        return true;
      case ZYDIS_MNEMONIC_XCHG: {
        if (machine_.IsMemory(0) || machine_.IsMemory(1)) return false;
        const auto [a, b] = Operands();
        machine_.Write(1, a);
        return Gives(b);
      }
      case ZYDIS_MNEMONIC_PUSH: {
        Value pushed = machine_.Read(0, 8);
        machine_.WriteRegister(kRsp, 8, values_.Plus(machine_.ReadRegister(kRsp, 8), -8));
        machine_.Store(machine_.ReadRegister(kRsp, 8), 8, pushed);
        return bytes_ == 8;
      }
      case ZYDIS_MNEMONIC_POP:
        return bytes_ == 8 && Gives(Pop(kRsp));
      case ZYDIS_MNEMONIC_LEAVE:
        machine_.WriteRegister(kRbp, 8, Pop(kRbp));
        return bytes_ == 8;
      default:
        return false;
    }
  }

  bool Computes() {
    switch (mnemonic_) {
      case ZYDIS_MNEMONIC_ADD:
      case ZYDIS_MNEMONIC_ADC: {
        const auto [a, b] = Operands();
        return Gives(AddWithFlags(machine_, bytes_, a, b, CarryIf(ZYDIS_MNEMONIC_ADC)));
      }
      case ZYDIS_MNEMONIC_SUB:
      case ZYDIS_MNEMONIC_SBB:
      case ZYDIS_MNEMONIC_CMP: {
        const auto [a, b] = Operands();
        Value difference = SubtractWithFlags(machine_, bytes_, a, b, CarryIf(ZYDIS_MNEMONIC_SBB));
        return mnemonic_ == ZYDIS_MNEMONIC_CMP || Gives(difference);
      }
      case ZYDIS_MNEMONIC_INC:
      case ZYDIS_MNEMONIC_DEC: {
        Value carry = machine_.flag(kBelow);
        const auto change = mnemonic_ == ZYDIS_MNEMONIC_INC ? AddWithFlags : SubtractWithFlags;
        Gives(change(machine_, bytes_, machine_.Read(0), Number(1), values_.Truth(false)));
        SetCarry(machine_, carry);
        return true;
      }
      case ZYDIS_MNEMONIC_NEG:
        return Gives(
            SubtractWithFlags(machine_, bytes_, Number(0), machine_.Read(0), values_.Truth(false)));
      case ZYDIS_MNEMONIC_NOT:
        return Gives(values_.Complement(machine_.Read(0)));
      case ZYDIS_MNEMONIC_AND:
      case ZYDIS_MNEMONIC_TEST:
        return Logic(Operation::kAnd);
      case ZYDIS_MNEMONIC_OR:
        return Logic(Operation::kOr);
      case ZYDIS_MNEMONIC_XOR:
        return Logic(Operation::kXor);
      case ZYDIS_MNEMONIC_SHL:
      case ZYDIS_MNEMONIC_SHR:
      case ZYDIS_MNEMONIC_SAR:
        return Shift();
      case ZYDIS_MNEMONIC_ROL:
      case ZYDIS_MNEMONIC_ROR:
      case ZYDIS_MNEMONIC_SHLD:
      case ZYDIS_MNEMONIC_SHRD:
        return Funnel();
      case ZYDIS_MNEMONIC_IMUL:
      case ZYDIS_MNEMONIC_MUL:
        return Multiply();
      case ZYDIS_MNEMONIC_DIV:
      case ZYDIS_MNEMONIC_IDIV:
        return bytes_ < 4 ? DivideNarrow() : Divide();
      case ZYDIS_MNEMONIC_BT:
      case ZYDIS_MNEMONIC_BTS:
      case ZYDIS_MNEMONIC_BTR:
      case ZYDIS_MNEMONIC_BTC:
        return TestBit();
      case ZYDIS_MNEMONIC_BSWAP:
        return bytes_ >= 4 && SwapBytes();
      default:
        return false;
    }
  }

  bool Gives(Value result) {
    machine_.Write(0, result);
    return true;
  }

  std::array<Value, 2> Operands() { return {machine_.Read(0, bytes_), machine_.Read(1, bytes_)}; }
  int width() const { return std::max(bytes_, 4); }
  Value Number(uint64_t number) { return values_.Constant(width(), number); }
  Value Resized(Value a) { return bytes_ == 8 ? values_.ZeroExtend(a) : values_.Low(a); }
  Value SignedWord(Value a, int bytes) { return values_.SignExtend(values_.WithSign(a, bytes)); }
  Value SignOf(Value a) {
    return values_.ShiftRight(values_.WithSign(a, bytes_), 8 * width() - 1, true);
  }
  Value Bit(Value a, int place) {
    return values_.Not(values_.IsZero(values_.Mask(a, uint64_t{1} << place)));
  }

  Value Condition() {
    return machine_.Condition(machine_.instruction().condition_code(),
                              machine_.instruction().address);
  }

  Value CarryIf(ZydisMnemonic mnemonic) {
    return mnemonic_ == mnemonic ? machine_.Condition(2 * kBelow, machine_.instruction().address)
                                 : values_.Truth(false);
  }

  Value Pop(Register top) {
    Value address = machine_.ReadRegister(top, 8);
    machine_.WriteRegister(kRsp, 8, values_.Plus(address, 8));
    return machine_.Load(address, 8);
  }

  bool Logic(Operation operation) {
    const auto [a, b] = Operands();
    Value result = values_.Apply(operation, Unsigned(width()), a, b);
    SetFlags(machine_, bytes_, result, values_.Truth(false), values_.Truth(false));
    return mnemonic_ == ZYDIS_MNEMONIC_TEST || Gives(result);
  }

  bool Shift() {
    const bool left = mnemonic_ == ZYDIS_MNEMONIC_SHL;
    const bool with_sign = mnemonic_ == ZYDIS_MNEMONIC_SAR;
    Value a = with_sign ? values_.WithSign(machine_.Read(0), bytes_) : machine_.Read(0);
    Value count = machine_.Read(1, 1);
    Value result =
        values_.Mask(values_.Apply(left ? Operation::kShiftLeft : Operation::kShiftRight,
                                   with_sign ? Signed(width()) : Unsigned(width()), a, count),
                     Ones(bytes_));
    const auto places = static_cast<int>(count->number);
    if (count->is_constant() && places > 0 && places < 8 * bytes_) {
      SetFlags(machine_, bytes_, result, Bit(a, left ? 8 * bytes_ - places : places - 1),
               machine_.UndefinedFlag());
    } else {
      ForgetFlags(machine_);
    }
    return Gives(result);
  }

  // Shifts in the bits of a second operand, which for a rotation is the first.
  bool Funnel() {
    const bool rotates = mnemonic_ == ZYDIS_MNEMONIC_ROL || mnemonic_ == ZYDIS_MNEMONIC_ROR;
    if (!rotates && bytes_ < 4) return false;
    const bool left = mnemonic_ == ZYDIS_MNEMONIC_ROL || mnemonic_ == ZYDIS_MNEMONIC_SHLD;
    Value a = machine_.Read(0);
    Value b = rotates ? a : machine_.Read(1);
    Value count = values_.Mask(machine_.Read(rotates ? 1 : 2, 1), 8 * bytes_ - 1);
    Value rest = values_.Plus(values_.Times(count, -1), 8 * bytes_);
    const Type type = Unsigned(width());
    Value kept =
        values_.Apply(left ? Operation::kShiftLeft : Operation::kShiftRight, type, a, count);
    Value entering =
        values_.Apply(left ? Operation::kShiftRight : Operation::kShiftLeft, type, b, rest);
    ForgetFlags(machine_);
    Value both = values_.Or(kept, entering);
    return Gives(rotates ? both : values_.Select(values_.IsZero(count), a, both));
  }

  bool Multiply() {
    const bool with_sign = mnemonic_ == ZYDIS_MNEMONIC_IMUL;
    const int operands = machine_.instruction().decoded.operand_count_visible;
    Value a =
        operands == 1 ? machine_.ReadRegister(kRax, bytes_) : machine_.Read(operands - 2, bytes_);
    Value b = machine_.Read(operands - 1, bytes_);
    if (with_sign) {
      a = values_.WithSign(a, bytes_);
      b = values_.WithSign(b, bytes_);
    }
    Value low = values_.Multiply(a, b);
    Value high = bytes_ < 4 ? values_.Mask(values_.ShiftRight(low, 8 * bytes_), Ones(bytes_))
                            : values_.Apply(Operation::kMultiplyHigh,
                                            with_sign ? Signed(bytes_) : Unsigned(bytes_), a, b);
    ForgetFlags(machine_);
    machine_.flag(kBelow) = machine_.flag(kOverflow) = values_.Not(
        values_.Equal(high, with_sign ? values_.Mask(SignOf(low), Ones(bytes_)) : Number(0)));
    if (operands > 1) return Gives(low);
    WriteHalves(low, high);
    return true;
  }

  void WriteHalves(Value low, Value high) {
    machine_.WriteRegister(kRax, bytes_, low);
    machine_.WriteRegister(bytes_ == 1 ? kRax : kRdx, bytes_, high, bytes_ == 1 ? 1 : 0);
  }

  // Returns the quotient.
  Value Divide(Value a, Value b) {
    const Type type = mnemonic_ == ZYDIS_MNEMONIC_IDIV ? Signed(width()) : Unsigned(width());
    machine_.Require(values_.CanDivide(type, a, b));
    Value quotient = values_.Apply(Operation::kDivide, type, a, b);
    WriteHalves(quotient, values_.Apply(Operation::kRemainder, type, a, b));
    ForgetFlags(machine_);
    return quotient;
  }

  bool Divide() {
    Value a = machine_.ReadRegister(kRax, bytes_);
    Value extension = mnemonic_ == ZYDIS_MNEMONIC_IDIV ? SignOf(a) : Number(0);
    machine_.Require(values_.Equal(machine_.ReadRegister(kRdx, bytes_), extension));
    Divide(a, machine_.Read(0));
    return true;
  }

  bool DivideNarrow() {
    Value a = machine_.ReadRegister(kRax, 2);
    if (bytes_ == 2) a = values_.Or(a, values_.ShiftLeft(machine_.ReadRegister(kRdx, 2), 16));
    const auto extended = [&](Value part, int bytes) {
      return mnemonic_ == ZYDIS_MNEMONIC_IDIV ? values_.WithSign(part, bytes)
                                              : values_.Mask(part, Ones(bytes));
    };
    a = extended(a, 2 * bytes_);
    Value quotient = Divide(a, extended(machine_.Read(0), bytes_));
    machine_.Require(values_.Equal(quotient, extended(quotient, bytes_)));
    return true;
  }

  bool TestBit() {
    // In memory, a register may name a bit of some other word.
    if (machine_.IsMemory(0) && machine_.Operand(1).type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
      return false;
    Value a = machine_.Read(0);
    Value bit = values_.Apply(Operation::kShiftLeft, Unsigned(width()), Number(1),
                              values_.Mask(machine_.Read(1, 1), 8 * bytes_ - 1));
    Value zero = machine_.flag(kZero);
    ForgetFlags(machine_);
    machine_.flag(kZero) = zero;
    SetCarry(machine_, values_.Not(values_.IsZero(values_.And(a, bit))));
    if (mnemonic_ == ZYDIS_MNEMONIC_BT) return true;
    if (mnemonic_ == ZYDIS_MNEMONIC_BTR) return Gives(values_.And(a, values_.Complement(bit)));
    return Gives(mnemonic_ == ZYDIS_MNEMONIC_BTS ? values_.Or(a, bit) : values_.Xor(a, bit));
  }

  bool SwapBytes() {
    Value a = machine_.Read(0);
    Value swapped = values_.Constant(8, 0);
    for (int at = 0; at < bytes_; ++at)
      swapped = values_.Insert(swapped, bytes_ - 1 - at, 1, values_.Extract(a, at, 1));
    return Gives(Resized(swapped));
  }

  Machine& machine_;
  Values& values_;
  ZydisMnemonic mnemonic_;
  int bytes_;
};

}  // namespace

bool RunInteger(Machine& machine) { return IntegerInstruction(machine).Run(); }

}  // namespace hearth::offload::lift
