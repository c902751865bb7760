// The arithmetic, comparisons and conversions of floats, scalar and packed.
#include <algorithm>

#include "client/offload/lift/machine.h"

namespace hearth::offload::lift {
namespace {

// One operation's instructions, for one float, one double, four floats and two doubles.
struct FloatFamily {
  Operation operation;
  std::array<ZydisMnemonic, 4> mnemonics;
};

#define HEARTH_FORMS(name)                                                          \
  {ZYDIS_MNEMONIC_##name##SS, ZYDIS_MNEMONIC_##name##SD, ZYDIS_MNEMONIC_##name##PS, \
   ZYDIS_MNEMONIC_##name##PD}
constexpr FloatFamily kFloatFamilies[] = {
    {Operation::kAdd, HEARTH_FORMS(ADD)},         {Operation::kSubtract, HEARTH_FORMS(SUB)},
    {Operation::kMultiply, HEARTH_FORMS(MUL)},    {Operation::kDivide, HEARTH_FORMS(DIV)},
    {Operation::kMin, HEARTH_FORMS(MIN)},         {Operation::kMax, HEARTH_FORMS(MAX)},
    {Operation::kSquareRoot, HEARTH_FORMS(SQRT)}, {Operation::kEqual, HEARTH_FORMS(CMP)}};
#undef HEARTH_FORMS

// kNone is the integer that the operand's size gives.
struct FloatConversion {
  ZydisMnemonic mnemonic;
  Type to;
  Type from;
  int lanes;
};

constexpr FloatConversion kFloatConversions[] = {
    {ZYDIS_MNEMONIC_CVTSI2SS, Type::kF32, Type::kNone, 1},
    {ZYDIS_MNEMONIC_CVTSI2SD, Type::kF64, Type::kNone, 1},
    {ZYDIS_MNEMONIC_CVTTSS2SI, Type::kNone, Type::kF32, 1},
    {ZYDIS_MNEMONIC_CVTTSD2SI, Type::kNone, Type::kF64, 1},
    {ZYDIS_MNEMONIC_CVTSS2SD, Type::kF64, Type::kF32, 1},
    {ZYDIS_MNEMONIC_CVTSD2SS, Type::kF32, Type::kF64, 1},
    {ZYDIS_MNEMONIC_CVTDQ2PS, Type::kF32, Type::kI32, 4},
    {ZYDIS_MNEMONIC_CVTTPS2DQ, Type::kI32, Type::kF32, 4},
    {ZYDIS_MNEMONIC_CVTDQ2PD, Type::kF64, Type::kI32, 2},
    {ZYDIS_MNEMONIC_CVTTPD2DQ, Type::kI32, Type::kF64, 2},
    {ZYDIS_MNEMONIC_CVTPS2PD, Type::kF64, Type::kF32, 2},
    {ZYDIS_MNEMONIC_CVTPD2PS, Type::kF32, Type::kF64, 2}};

int SizeOf(Type type) { return static_cast<int>(nest::BytesOf(type)); }

Value AreUnordered(Values& values, Type type, Value a, Value b) {
  Value a_is_number = values.Apply(Operation::kEqual, type, a, a);
  return values.Not(values.Both(a_is_number, values.Apply(Operation::kEqual, type, b, b)));
}

Value ComparisonMask(Values& values, Type type, Value a, Value b, uint64_t predicate) {
  constexpr Operation kTests[] = {Operation::kEqual, Operation::kLess, Operation::kLessOrEqual};
  Value holds = predicate % 4 == 3 ? AreUnordered(values, type, a, b)
                                   : values.Apply(kTests[predicate % 4], type, a, b);
  if ((predicate & 4) != 0) holds = values.Not(holds);
  Value ones = values.Constant(a->bytes, UINT64_MAX);
  return values.Select(holds, ones, values.Constant(a->bytes, 0));
}

void WriteScalar(Machine& machine, Value scalar) {
  machine.WriteHalf(0, 0, machine.values().Insert(machine.Read(0, 8), 0, scalar->bytes, scalar));
}

void RunArithmetic(Machine& machine, Operation operation, Type type, bool packed) {
  Values& values = machine.values();
  const auto compute = [&](Value a, Value b) {
    if (operation == Operation::kSquareRoot) return values.Apply(operation, type, b);
    if (operation == Operation::kEqual)
      return ComparisonMask(values, type, a, b, machine.Read(2, 1)->number);
    return values.Apply(operation, type, a, b);
  };
  const int bytes = SizeOf(type);
  if (!packed) {
    Value a = machine.Read(0, bytes);
    return WriteScalar(machine, compute(a, machine.Read(1, bytes)));
  }
  std::vector<Value> lanes = LanesOf(values, machine.ReadVector(0), bytes);
  std::ranges::transform(lanes, LanesOf(values, machine.ReadVector(1), bytes), lanes.begin(),
                         compute);
  machine.WriteVector(0, VectorOf(values, lanes, bytes));
}

void RunConversion(Machine& machine, const FloatConversion& conversion) {
  Values& values = machine.values();
  const Type to = conversion.to == Type::kNone ? Signed(machine.BytesOf(0)) : conversion.to;
  const Type from = conversion.from == Type::kNone ? Signed(machine.BytesOf(1)) : conversion.from;
  if (conversion.lanes == 1) {
    Value converted = values.Convert(to, from, machine.Read(1, SizeOf(from)));
    return machine.IsVector(0) ? WriteScalar(machine, converted) : machine.Write(0, converted);
  }
  std::vector<Value> lanes = LanesOf(values, machine.ReadVector(1), SizeOf(from));
  lanes.resize(conversion.lanes);
  for (Value& lane : lanes) lane = values.Convert(to, from, lane);
  machine.WriteVector(0, VectorOf(values, lanes, SizeOf(to)));
}

void CompareIntoFlags(Machine& machine, Type type) {
  Values& values = machine.values();
  Value a = machine.Read(0, SizeOf(type));
  Value b = machine.Read(1, SizeOf(type));
  machine.flag(kParity) = AreUnordered(values, type, a, b);
  machine.flag(kZero) =
      values.Either(values.Apply(Operation::kEqual, type, a, b), machine.flag(kParity));
  machine.flag(kBelow) = values.Not(values.Apply(Operation::kLessOrEqual, type, b, a));
  machine.flag(kBelowOrEqual) = values.Not(values.Apply(Operation::kLess, type, b, a));
  machine.flag(kOverflow) = machine.flag(kSign) = machine.flag(kLess) = values.Truth(false);
  machine.flag(kLessOrEqual) = machine.flag(kZero);
}

}  // namespace

bool RunFloat(Machine& machine) {
  const ZydisMnemonic mnemonic = machine.instruction().mnemonic();
  for (const auto& [operation, mnemonics] : kFloatFamilies) {
    const auto form = std::ranges::find(mnemonics, mnemonic) - mnemonics.begin();
    if (form == std::ssize(mnemonics)) continue;
    RunArithmetic(machine, operation, form % 2 == 0 ? Type::kF32 : Type::kF64, form >= 2);
    return true;
  }
  for (const FloatConversion& conversion : kFloatConversions) {
    if (conversion.mnemonic != mnemonic) continue;
    RunConversion(machine, conversion);
    return true;
  }
  const bool of_floats = mnemonic == ZYDIS_MNEMONIC_UCOMISS || mnemonic == ZYDIS_MNEMONIC_COMISS;
  if (!of_floats && mnemonic != ZYDIS_MNEMONIC_UCOMISD && mnemonic != ZYDIS_MNEMONIC_COMISD)
    return false;
  CompareIntoFlags(machine, of_floats ? Type::kF32 : Type::kF64);
  return true;
}

}  // namespace hearth::offload::lift
