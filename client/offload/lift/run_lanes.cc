// The SSE2 instructions that move and rearrange the lanes of vectors, or take them as integers.
#include <algorithm>

#include "client/offload/lift/machine.h"

namespace hearth::offload::lift {
namespace {

enum class LaneWork : uint8_t {
  kCopy,
  kCopyScalar,
  kCopyLow,
  kCopyHigh,
  kCopyAndClear,
  kHighToLow,
  kLowToHigh,
  kInsert,
  kExtract,
  kSigns,
  kUnpackLow,
  kUnpackHigh,
  kShuffleBoth,
  kShuffle,
  kShuffleHigh,
  kPackSigned,
  kPackUnsigned,
  kSlideUp,
  kSlideDown,
  kShiftLeft,
  kShiftRight,
  kShiftRightSigned,
  kAnd,
  kAndNot,
  kOr,
  kXor,
  kAdd,
  kSubtract,
  kMultiply,
  kMultiplyHalves,
  kMultiplyHighSigned,
  kMultiplyHighUnsigned,
  kEqual,
  kGreater,
  kMinSigned,
  kMaxSigned,
  kMinUnsigned,
  kMaxUnsigned,
};

struct LaneForm {
  ZydisMnemonic mnemonic;
  LaneWork work;
  int bytes;
};

// clang-format off
#define X(name, work, bytes) {ZYDIS_MNEMONIC_##name, LaneWork::work, bytes}
constexpr LaneForm kLaneForms[] = {
    X(MOVAPS, kCopy, 8), X(MOVAPD, kCopy, 8), X(MOVUPS, kCopy, 8), X(MOVUPD, kCopy, 8),
    X(MOVDQA, kCopy, 8), X(MOVDQU, kCopy, 8), X(MOVSS, kCopyScalar, 4), X(MOVSD, kCopyScalar, 8),
    X(MOVLPS, kCopyLow, 8), X(MOVLPD, kCopyLow, 8), X(MOVHPS, kCopyHigh, 8),
    X(MOVHPD, kCopyHigh, 8), X(MOVD, kCopyAndClear, 4), X(MOVQ, kCopyAndClear, 8),
    X(MOVHLPS, kHighToLow, 8), X(MOVLHPS, kLowToHigh, 8), X(PINSRW, kInsert, 2),
    X(PEXTRW, kExtract, 2), X(MOVMSKPS, kSigns, 4), X(MOVMSKPD, kSigns, 8), X(PMOVMSKB, kSigns, 1),
    X(PUNPCKLBW, kUnpackLow, 1), X(PUNPCKLWD, kUnpackLow, 2), X(PUNPCKLDQ, kUnpackLow, 4),
    X(PUNPCKLQDQ, kUnpackLow, 8), X(UNPCKLPS, kUnpackLow, 4), X(UNPCKLPD, kUnpackLow, 8),
    X(PUNPCKHBW, kUnpackHigh, 1), X(PUNPCKHWD, kUnpackHigh, 2), X(PUNPCKHDQ, kUnpackHigh, 4),
    X(PUNPCKHQDQ, kUnpackHigh, 8), X(UNPCKHPS, kUnpackHigh, 4), X(UNPCKHPD, kUnpackHigh, 8),
    X(SHUFPS, kShuffleBoth, 4), X(SHUFPD, kShuffleBoth, 8), X(PSHUFD, kShuffle, 4),
    X(PSHUFLW, kShuffle, 2), X(PSHUFHW, kShuffleHigh, 2), X(PACKSSWB, kPackSigned, 2),
    X(PACKSSDW, kPackSigned, 4), X(PACKUSWB, kPackUnsigned, 2), X(PSLLDQ, kSlideUp, 1),
    X(PSRLDQ, kSlideDown, 1), X(PSLLW, kShiftLeft, 2), X(PSLLD, kShiftLeft, 4),
    X(PSLLQ, kShiftLeft, 8), X(PSRLW, kShiftRight, 2), X(PSRLD, kShiftRight, 4),
    X(PSRLQ, kShiftRight, 8), X(PSRAW, kShiftRightSigned, 2), X(PSRAD, kShiftRightSigned, 4),
    X(PAND, kAnd, 8), X(ANDPS, kAnd, 8), X(ANDPD, kAnd, 8), X(PANDN, kAndNot, 8),
    X(ANDNPS, kAndNot, 8), X(ANDNPD, kAndNot, 8), X(POR, kOr, 8), X(ORPS, kOr, 8), X(ORPD, kOr, 8),
    X(PXOR, kXor, 8), X(XORPS, kXor, 8), X(XORPD, kXor, 8), X(PADDB, kAdd, 1), X(PADDW, kAdd, 2),
    X(PADDD, kAdd, 4), X(PADDQ, kAdd, 8), X(PSUBB, kSubtract, 1), X(PSUBW, kSubtract, 2),
    X(PSUBD, kSubtract, 4), X(PSUBQ, kSubtract, 8), X(PMULLW, kMultiply, 2),
    X(PMULUDQ, kMultiplyHalves, 8), X(PMULHW, kMultiplyHighSigned, 2),
    X(PMULHUW, kMultiplyHighUnsigned, 2), X(PCMPEQB, kEqual, 1), X(PCMPEQW, kEqual, 2),
    X(PCMPEQD, kEqual, 4), X(PCMPGTB, kGreater, 1), X(PCMPGTW, kGreater, 2),
    X(PCMPGTD, kGreater, 4), X(PMINSW, kMinSigned, 2), X(PMAXSW, kMaxSigned, 2),
    X(PMINUB, kMinUnsigned, 1), X(PMAXUB, kMaxUnsigned, 1),
};
#undef X
// clang-format on

class LaneInstruction {
 public:
  LaneInstruction(Machine& machine, const LaneForm& form)
      : machine_(machine), values_(machine.values()), work_(form.work), bytes_(form.bytes) {}

  void Run() {
    if (work_ <= LaneWork::kSigns) return Move();
    std::vector<Value> lanes = Lanes(0);
    int bytes = bytes_;
    if (work_ >= LaneWork::kAnd) {
      std::ranges::transform(lanes, Lanes(1), lanes.begin(),
                             [&](Value a, Value b) { return Combine(a, b); });
    } else if (work_ >= LaneWork::kShiftLeft) {
      Value count =
          machine_.Read(1, machine_.Operand(1).type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? 1 : 8);
      for (Value& lane : lanes) lane = Shifted(lane, count);
    } else if (work_ == LaneWork::kPackSigned || work_ == LaneWork::kPackUnsigned) {
      for (Value lane : Lanes(1)) lanes.push_back(lane);
      for (Value& lane : lanes) lane = Saturated(lane);
      bytes /= 2;
    } else {
      lanes = Rearranged(lanes);
    }
    machine_.WriteVector(0, VectorOf(values_, lanes, bytes));
  }

 private:
  std::vector<Value> Lanes(int operand) {
    return LanesOf(values_, machine_.ReadVector(operand), bytes_);
  }
  int Immediate(int operand) {
    return static_cast<int>(machine_.Operand(operand).imm.value.u & 255);
  }

  void Move() {
    switch (work_) {
      case LaneWork::kCopy:
        return machine_.WriteVector(0, machine_.ReadVector(1));
      case LaneWork::kCopyScalar:
      case LaneWork::kCopyLow:
      case LaneWork::kCopyAndClear: {
        Value low = machine_.Read(1, bytes_);
        if (!machine_.IsVector(0)) return machine_.Write(0, low);
        if (work_ == LaneWork::kCopyAndClear ||
            (work_ == LaneWork::kCopyScalar && machine_.IsMemory(1))) {
          return machine_.WriteVector(0, VectorOf(values_, {low}, bytes_));
        }
        return machine_.WriteHalf(0, 0, values_.Insert(machine_.Read(0, 8), 0, bytes_, low));
      }
      case LaneWork::kCopyHigh:
      case LaneWork::kLowToHigh:
        if (machine_.IsMemory(0)) return machine_.Write(0, machine_.ReadVector(1)[1]);
        return machine_.WriteHalf(0, 1, machine_.Read(1, 8));
      case LaneWork::kHighToLow:
        return machine_.WriteHalf(0, 0, machine_.ReadVector(1)[1]);
      case LaneWork::kInsert: {
        const int at = Immediate(2) % 8 * 2;
        return machine_.WriteHalf(
            0, at / 8,
            values_.Insert(machine_.ReadVector(0)[at / 8], at % 8, 2, machine_.Read(1, 2)));
      }
      case LaneWork::kExtract:
        return machine_.Write(0, Lanes(1)[Immediate(2) % 8]);
      default: {
        std::vector<Term> signs;
        for (Value lane : Lanes(1)) {
          signs.push_back(
              {values_.Low(values_.ShiftRight(lane, 8 * bytes_ - 1)), uint64_t{1} << signs.size()});
        }
        return machine_.Write(0, values_.Sum(4, 0, signs));
      }
    }
  }

  std::vector<Value> Rearranged(const std::vector<Value>& a) {
    const int count = 16 / bytes_;
    const bool slides = work_ == LaneWork::kSlideUp || work_ == LaneWork::kSlideDown;
    const std::vector<Value> b = slides ? a : Lanes(1);
    const auto lane = [&](int at) {
      switch (work_) {
        case LaneWork::kUnpackLow:
        case LaneWork::kUnpackHigh:
          return (at % 2 == 0 ? a : b)[at / 2 + (work_ == LaneWork::kUnpackHigh ? count / 2 : 0)];
        case LaneWork::kShuffleBoth:
          return (at < count / 2 ? a : b)[(Immediate(2) >> (at * count / 2)) % count];
        case LaneWork::kShuffle:
          return b[at < 4 ? (Immediate(2) >> 2 * at) % 4 : at];
        case LaneWork::kShuffleHigh:
          return b[at < 4 ? at : 4 + (Immediate(2) >> 2 * (at - 4)) % 4];
        default: {
          const int from = work_ == LaneWork::kSlideUp ? at - Immediate(1) : at + Immediate(1);
          return from >= 0 && from < count ? a[from] : values_.Constant(4, 0);
        }
      }
    };
    std::vector<Value> lanes(count);
    for (int at = 0; at < count; ++at) lanes[at] = lane(at);
    return lanes;
  }

  Value Saturated(Value lane) {
    const uint64_t most = Ones(bytes_ / 2) / (work_ == LaneWork::kPackSigned ? 2 : 1);
    Value capped =
        values_.Apply(Operation::kMin, Type::kI32, WithSign(lane), values_.Constant(4, most));
    return values_.Apply(Operation::kMax, Type::kI32, capped,
                         values_.Constant(4, work_ == LaneWork::kPackSigned ? ~most : 0));
  }

  Value Shifted(Value lane, Value count) {
    Value last = values_.Constant(count->bytes, 8 * bytes_ - 1);
    Value too_far = values_.Less(Unsigned(count->bytes), last, count);
    if (work_ == LaneWork::kShiftRightSigned) {
      return values_.Apply(Operation::kShiftRight, Type::kI32, WithSign(lane),
                           values_.Select(too_far, last, count));
    }
    Value shifted = values_.Apply(
        work_ == LaneWork::kShiftLeft ? Operation::kShiftLeft : Operation::kShiftRight,
        Unsigned(lane->bytes), lane, count);
    return values_.Select(too_far, values_.Constant(lane->bytes, 0), shifted);
  }

  Value WithSign(Value lane) { return values_.WithSign(lane, bytes_); }
  Value MaskIf(Value condition) {
    return values_.Select(condition, values_.Constant(4, UINT64_MAX), values_.Truth(false));
  }

  Value Combine(Value a, Value b) {
    if (work_ == LaneWork::kMultiplyHighSigned || work_ == LaneWork::kGreater ||
        work_ == LaneWork::kMinSigned || work_ == LaneWork::kMaxSigned) {
      a = WithSign(a);
      b = WithSign(b);
    }
    switch (work_) {
      case LaneWork::kAnd:
        return values_.And(a, b);
      case LaneWork::kAndNot:
        return values_.And(values_.Complement(a), b);
      case LaneWork::kOr:
        return values_.Or(a, b);
      case LaneWork::kXor:
        return values_.Xor(a, b);
      case LaneWork::kAdd:
        return values_.Add(a, b);
      case LaneWork::kSubtract:
        return values_.Subtract(a, b);
      case LaneWork::kMultiply:
        return values_.Multiply(a, b);
      case LaneWork::kMultiplyHalves:
        a = values_.ZeroExtend(values_.Low(a));
        return values_.Multiply(a, values_.ZeroExtend(values_.Low(b)));
      case LaneWork::kMultiplyHighSigned:
      case LaneWork::kMultiplyHighUnsigned:
        return values_.ShiftRight(values_.Multiply(a, b), 16);
      case LaneWork::kEqual:
        return MaskIf(values_.Equal(a, b));
      case LaneWork::kGreater:
        return MaskIf(values_.Less(Type::kI32, b, a));
      case LaneWork::kMinSigned:
      case LaneWork::kMinUnsigned:
        return values_.Apply(Operation::kMin, Type::kI32, a, b);
      default:
        return values_.Apply(Operation::kMax, Type::kI32, a, b);
    }
  }

  Machine& machine_;
  Values& values_;
  LaneWork work_;
  int bytes_;
};

}  // namespace

bool RunLanes(Machine& machine) {
  const auto* form =
      std::ranges::find(kLaneForms, machine.instruction().mnemonic(), &LaneForm::mnemonic);
  if (form == std::end(kLaneForms)) return false;
  LaneInstruction(machine, *form).Run();
  return true;
}

}  // namespace hearth::offload::lift
