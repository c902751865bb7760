// The steps of a loop nest, as proto/hearth/v1/nest.proto defines them. The numbers are its own.
//
// This folder is what the daemon and the offloader share: it checks a nest, and plans one call of
// it. It knows nothing of protobuf, and of kernels/ only the headers in kernels/nest/.
#pragma once

#include <cstdint>

namespace hearth::nest {

enum class Type : uint8_t { kNone, kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

enum class Operation : uint8_t {
  kConstant = 1,
  kParameter,
  kLoop,
  kEnd,
  kLoad,
  kStore,
  kGet,
  kSet,
  kResult,
  kRequire,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  kRemainder,
  kMultiplyHigh,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kSquareRoot,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kSelect,
  kConvert,
  kReinterpret,
};

// A step's place in its nest.
using StepId = uint32_t;
inline constexpr StepId kNoStep = UINT32_MAX;

struct Step {
  Operation operation{};
  Type type = Type::kNone;
  StepId a = 0;
  StepId b = 0;
  StepId c = 0;
  uint64_t number = 0;
  StepId when = kNoStep;

  bool operator==(const Step&) const = default;
};

inline constexpr uint32_t kMostSteps = 4096;
inline constexpr uint32_t kMostDepth = 8;
inline constexpr uint32_t kMostLoops = 64;
// Of loads and stores together, and of statements: stores, results and steps that can fail.
inline constexpr uint32_t kMostAccesses = 256;
inline constexpr uint32_t kMostStatements = 256;
// Of parameters, of variables and of arrays.
inline constexpr uint32_t kMostNumbered = 256;
inline constexpr uint32_t kMostResults = 8;
inline constexpr uint32_t kMostMemories = 32;
// Steps in one call, if every loop always had its greatest count.
inline constexpr uint64_t kMostWork = uint64_t{1} << 50;

constexpr bool IsFloat(Type type) { return type == Type::kF32 || type == Type::kF64; }
constexpr bool IsInteger(Type type) { return type >= Type::kI8 && type <= Type::kU64; }
constexpr bool IsSigned(Type type) { return IsInteger(type) && static_cast<int>(type) % 2 == 1; }

constexpr uint32_t BytesOf(Type type) {
  if (IsInteger(type)) return 1U << (static_cast<int>(type) - 1) / 2;
  return type == Type::kF32 ? 4 : 8;
}

constexpr uint64_t MaskOf(Type type) { return UINT64_MAX >> (64 - 8 * BytesOf(type)); }

constexpr bool IsComparison(Operation operation) {
  return operation >= Operation::kEqual && operation <= Operation::kLessOrEqual;
}

// Whether its value follows from its operands' alone.
constexpr bool IsArithmetic(Operation operation) { return operation >= Operation::kAdd; }

constexpr bool IsIntegerDivision(const Step& step) {
  return IsInteger(step.type) &&
         (step.operation == Operation::kDivide || step.operation == Operation::kRemainder);
}

constexpr bool IsAccess(Operation operation) {
  return operation == Operation::kLoad || operation == Operation::kStore;
}

constexpr bool IsStatement(const Step& step) {
  return step.operation == Operation::kStore || step.operation == Operation::kResult ||
         step.operation == Operation::kRequire || IsIntegerDivision(step);
}

// How many of `a`, `b` and `c` it has.
constexpr int OperandCount(Operation operation) {
  switch (operation) {
    case Operation::kConstant:
    case Operation::kParameter:
    case Operation::kEnd:
    case Operation::kGet:
      return 0;
    case Operation::kLoop:
    case Operation::kLoad:
    case Operation::kSet:
    case Operation::kResult:
    case Operation::kRequire:
    case Operation::kSquareRoot:
    case Operation::kConvert:
    case Operation::kReinterpret:
      return 1;
    case Operation::kSelect:
      return 3;
    default:
      return 2;
  }
}

// Of its value. kNone if it has none.
constexpr Type ValueType(const Step& step) {
  switch (step.operation) {
    case Operation::kLoop:
      return Type::kI64;
    case Operation::kEnd:
    case Operation::kStore:
    case Operation::kSet:
    case Operation::kResult:
    case Operation::kRequire:
      return Type::kNone;
    default:
      return IsComparison(step.operation) ? Type::kU32 : step.type;
  }
}

}  // namespace hearth::nest
