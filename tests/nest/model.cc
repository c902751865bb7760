#include "tests/nest/model.h"

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

namespace hearth::nest::model {
namespace {

using enum Operation;

int64_t Signed(uint64_t bits, Type type) {
  const uint32_t spare = 64 - 8 * BytesOf(type);
  return static_cast<int64_t>(bits << spare) >> spare;
}

__int128 Number(uint64_t bits, Type type) {
  return IsSigned(type) ? __int128{Signed(bits, type)} : __int128{bits};
}

float AsF32(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
double AsF64(uint64_t bits) { return std::bit_cast<double>(bits); }
uint64_t BitsOfFloat(float value) { return std::bit_cast<uint32_t>(value); }
uint64_t BitsOfFloat(double value) { return std::bit_cast<uint64_t>(value); }

// In assembly, since a compiler may swap the operands.
#define HEARTH_SSE(operation, name)                  \
  case operation:                                    \
    if constexpr (std::is_same_v<T, float>) {        \
      asm(name "ss %1, %0" : "+x"(a) : "x"(second)); \
    } else {                                         \
      asm(name "sd %1, %0" : "+x"(a) : "x"(second)); \
    }                                                \
    return BitsOfFloat(a)

template <typename T>
uint64_t OfFloats(Operation operation, T a, T b) {
  const T second = operation == kSquareRoot ? a : b;
  switch (operation) {
    HEARTH_SSE(kAdd, "add");
    HEARTH_SSE(kSubtract, "sub");
    HEARTH_SSE(kMultiply, "mul");
    HEARTH_SSE(kDivide, "div");
    HEARTH_SSE(kMin, "min");
    HEARTH_SSE(kMax, "max");
    HEARTH_SSE(kSquareRoot, "sqrt");
    case kEqual:
      return a == b ? 1 : 0;
    case kNotEqual:
      return a != b ? 1 : 0;
    case kLess:
      return a < b ? 1 : 0;
    default:
      return a <= b ? 1 : 0;
  }
}
#undef HEARTH_SSE

std::optional<__int128> OfIntegers(Operation operation, Type type, __int128 a, __int128 b) {
  using Unsigned = unsigned __int128;
  const uint32_t width = 8 * BytesOf(type);
  switch (operation) {
    case kAdd:
      return a + b;
    case kSubtract:
      return a - b;
    case kMultiply:
      return static_cast<Unsigned>(a) * static_cast<Unsigned>(b);
    case kMultiplyHigh:
      return static_cast<Unsigned>(a) * static_cast<Unsigned>(b) >> width;
    case kDivide:
    case kRemainder:
      if (b == 0 || Number(static_cast<uint64_t>(a / b), type) != a / b) return std::nullopt;
      return operation == kDivide ? a / b : a % b;
    case kMin:
      return a < b ? a : b;
    case kMax:
      return a > b ? a : b;
    case kAnd:
      return a & b;
    case kOr:
      return a | b;
    case kXor:
      return a ^ b;
    case kShiftLeft:
      return static_cast<Unsigned>(a) << (b & (width - 1));
    case kShiftRight:
      return a >> (b & (width - 1));
    case kEqual:
      return a == b;
    case kNotEqual:
      return a != b;
    case kLess:
      return a < b;
    default:
      return a <= b;
  }
}

uint64_t Convert(uint64_t bits, Type from, Type to) {
  if (from == to) return bits;
  if (IsInteger(from)) {
    const __int128 number = Number(bits, from);
    if (IsInteger(to)) return static_cast<uint64_t>(number);
    return to == Type::kF32 ? BitsOfFloat(static_cast<float>(number))
                            : BitsOfFloat(static_cast<double>(number));
  }
  const double wide = from == Type::kF32 ? AsF32(bits) : AsF64(bits);
  if (to == Type::kF32) return BitsOfFloat(static_cast<float>(wide));
  if (to == Type::kF64) return BitsOfFloat(wide);
  return to == Type::kI32 ? _mm_cvttsd_si32(_mm_set_sd(wide)) : _mm_cvttsd_si64(_mm_set_sd(wide));
}

class Machine {
 public:
  Machine(std::span<const Step> steps, std::span<const uint64_t> parameters, const Locate& locate)
      : steps_(steps), parameters_(parameters), locate_(locate), values_(steps.size()) {}

  bool RunBlock(StepId begin, StepId end) {
    for (StepId id = begin; id < end; ++id) {
      const Step& step = steps_[id];
      const bool runs = step.when == kNoStep || values_[step.when] != 0;
      if (step.operation == kLoop) {
        const StepId last = EndOf(id);
        if (runs && !RunLoop(id, last)) return false;
        id = last;
        continue;
      }
      const std::optional<uint64_t> value = runs ? Value(id, step) : 0;
      if (!value) return false;
      values_[id] = *value & MaskOf(ValueType(step));
    }
    return true;
  }

  const std::vector<uint64_t>& results() const { return results_; }

 private:
  StepId EndOf(StepId id) const {
    for (int open = 0;; ++id) {
      open += (steps_[id].operation == kLoop ? 1 : 0) - (steps_[id].operation == kEnd ? 1 : 0);
      if (open == 0) return id;
    }
  }

  bool RunLoop(StepId id, StepId end) {
    const auto count = static_cast<int64_t>(values_[steps_[id].a]);
    loops_.push_back(id);
    counters_.push_back(0);
    for (; counters_.back() < count; ++counters_.back()) {
      values_[id] = counters_.back();
      if (!RunBlock(id + 1, end)) return false;
    }
    loops_.pop_back();
    counters_.pop_back();
    return true;
  }

  std::optional<uint64_t> Access(StepId id, const Step& step) {
    const uint32_t bytes = BytesOf(step.type);
    const bool stores = step.operation == kStore;
    std::byte* at =
        locate_({id, static_cast<uint32_t>(step.number), static_cast<int64_t>(values_[step.a]),
                 bytes, stores, loops_, counters_});
    if (at == nullptr) return std::nullopt;
    if (stores) std::memcpy(at, &values_[step.b], bytes);
    uint64_t value = 0;
    std::memcpy(&value, at, bytes);
    return value;
  }

  std::optional<uint64_t> Value(StepId id, const Step& step) {
    const uint64_t a = values_[step.a];
    const uint64_t b = OperandCount(step.operation) > 1 ? values_[step.b] : 0;
    switch (step.operation) {
      case kConstant:
        return step.number;
      case kParameter:
        return parameters_[step.number];
      case kLoad:
      case kStore:
        return Access(id, step);
      case kGet:
        return variables_[step.number];
      case kSet:
        return variables_[step.number] = a;
      case kResult:
        return results_[step.number] = a;
      case kRequire:
        return a != 0 ? std::optional(a) : std::nullopt;
      case kSelect:
        return a != 0 ? b : values_[step.c];
      case kConvert:
        return Convert(a, ValueType(steps_[step.a]), step.type);
      case kReinterpret:
        return a;
      default:
        break;
    }
    if (step.type == Type::kF32) return OfFloats(step.operation, AsF32(a), AsF32(b));
    if (step.type == Type::kF64) return OfFloats(step.operation, AsF64(a), AsF64(b));
    return OfIntegers(step.operation, step.type, Number(a, step.type), Number(b, step.type));
  }

  std::span<const Step> steps_;
  std::span<const uint64_t> parameters_;
  const Locate& locate_;
  std::vector<uint64_t> values_;
  std::array<uint64_t, kMostNumbered> variables_{};
  std::vector<uint64_t> results_ = std::vector<uint64_t>(kMostResults);
  std::vector<StepId> loops_;
  std::vector<int64_t> counters_;
};

}  // namespace

std::optional<std::vector<uint64_t>> Run(std::span<const Step> steps,
                                         std::span<const uint64_t> parameters,
                                         const Locate& locate) {
  Machine machine(steps, parameters, locate);
  if (!machine.RunBlock(0, static_cast<StepId>(steps.size()))) return std::nullopt;
  return machine.results();
}

}  // namespace hearth::nest::model
