// Writes a loop nest as C++ would. One thread at a time may use a builder and what it gives out.
//
// An expression is computed where it is written, and may be used until its loop ends. Arithmetic is
// that of x86-64, as proto/hearth/v1/nest.proto says. Nest::Create reports any mistake.
#pragma once

#include <hearth/nest_steps.h>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace hearth {

template <typename T>
concept NestScalar = std::same_as<T, float> || std::same_as<T, double> ||
                     (std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8);

template <NestScalar T>
inline constexpr NestType kNestTypeOf =
    std::floating_point<T>
        ? (sizeof(T) == 4 ? NestType::kF32 : NestType::kF64)
        : static_cast<NestType>(2 * std::bit_width(sizeof(T)) - (std::is_signed_v<T> ? 1 : 0));

class NestBuilder;

namespace internal {

// A step of a builder, or with no builder a constant.
struct NestValue {
  NestType type;
  NestBuilder* builder;
  uint64_t step_or_bits;
  // Its number is not one of its type.
  bool has_changed = false;

  // Adds a step to the first builder that the operands have.
  static NestValue Apply(NestOperation operation, NestType type,
                         std::initializer_list<NestValue> operands);
};

}  // namespace internal

template <NestScalar T>
class NestExpression {
 public:
  explicit NestExpression(internal::NestValue value) : value_(value) {
    value_.type = kNestTypeOf<T>;
  }
  const internal::NestValue& value() const { return value_; }

  // Integers of 8 and 16 bits take no arithmetic, and do not go to or from floats. Nor does a float
  // go to an unsigned type.
  template <NestScalar U>
  NestExpression<U> As() const {
    return NestExpression<U>(
        internal::NestValue::Apply(NestOperation::kConvert, kNestTypeOf<U>, {value_}));
  }
  // The same bits, as a type of the same width.
  template <NestScalar U>
    requires(sizeof(U) == sizeof(T))
  NestExpression<U> BitsAs() const {
    return NestExpression<U>(
        internal::NestValue::Apply(NestOperation::kReinterpret, kNestTypeOf<U>, {value_}));
  }

 private:
  internal::NestValue value_;
};

using NestIndex = NestExpression<int64_t>;
// A comparison's value, 0 or 1. Join them with & and |.
using NestFlag = NestExpression<uint32_t>;

// An argument that is an expression, or a number that T holds exactly: for a float, 0.1F and not
// 0.1.
template <NestScalar T>
struct NestTerm {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

  // NOLINTBEGIN(google-explicit-constructor): the forms are written in place, as arguments.
  NestTerm(NestExpression<T> expression) : value(expression.value()) {}
  template <NestScalar Number>
  NestTerm(Number number) : value{kNestTypeOf<T>, nullptr, 0} {
    if constexpr (!std::same_as<Number, T>) {
      // A long double holds every 64-bit integer and every double.
      const auto exact = static_cast<long double>(number);
      const bool fits = std::floating_point<T> || (exact >= std::numeric_limits<T>::lowest() &&
                                                   exact <= std::numeric_limits<T>::max());
      value.has_changed = !fits || (static_cast<T>(number) != exact && !std::isnan(exact));
      if (value.has_changed) return;
    }
    if constexpr (std::floating_point<T>) {
      value.step_or_bits = std::bit_cast<Bits>(static_cast<T>(number));
    } else {
      value.step_or_bits = static_cast<std::make_unsigned_t<T>>(number);
    }
  }
  // NOLINTEND(google-explicit-constructor)

  internal::NestValue value;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define HEARTH_NEST_BINARY(name, operation, Value, first, second)                        \
  template <NestScalar T>                                                                \
  NestExpression<Value> name(NestExpression<T> x, std::type_identity_t<NestTerm<T>> y) { \
    const internal::NestValue a = x.value(), b = y.value;                                \
    return NestExpression<Value>(                                                        \
        internal::NestValue::Apply(NestOperation::operation, a.type, {first, second}));  \
  }                                                                                      \
  template <NestScalar Number, NestScalar T>                                             \
  NestExpression<Value> name(Number x, NestExpression<T> y) {                            \
    const internal::NestValue a = NestTerm<T>(x).value, b = y.value();                   \
    return NestExpression<Value>(                                                        \
        internal::NestValue::Apply(NestOperation::operation, a.type, {first, second}));  \
  }
// NOLINTEND(bugprone-macro-parentheses)
HEARTH_NEST_BINARY(operator+, kAdd, T, a, b)
HEARTH_NEST_BINARY(operator-, kSubtract, T, a, b)
HEARTH_NEST_BINARY(operator*, kMultiply, T, a, b)
HEARTH_NEST_BINARY(operator/, kDivide, T, a, b)
HEARTH_NEST_BINARY(operator%, kRemainder, T, a, b)
HEARTH_NEST_BINARY(operator&, kAnd, T, a, b)
HEARTH_NEST_BINARY(operator|, kOr, T, a, b)
HEARTH_NEST_BINARY(operator^, kXor, T, a, b)
HEARTH_NEST_BINARY(operator<<, kShiftLeft, T, a, b)
HEARTH_NEST_BINARY(operator>>, kShiftRight, T, a, b)
HEARTH_NEST_BINARY(Min, kMin, T, a, b)
HEARTH_NEST_BINARY(Max, kMax, T, a, b)
HEARTH_NEST_BINARY(Equal, kEqual, uint32_t, a, b)
HEARTH_NEST_BINARY(NotEqual, kNotEqual, uint32_t, a, b)
HEARTH_NEST_BINARY(operator<, kLess, uint32_t, a, b)
HEARTH_NEST_BINARY(operator<=, kLessOrEqual, uint32_t, a, b)
HEARTH_NEST_BINARY(operator>, kLess, uint32_t, b, a)
HEARTH_NEST_BINARY(operator>=, kLessOrEqual, uint32_t, b, a)
#undef HEARTH_NEST_BINARY

inline NestFlag operator!(NestFlag flag) { return Equal(flag, 0); }

template <NestScalar T>
NestExpression<T> operator-(NestExpression<T> x) {
  if constexpr (std::floating_point<T>) {
    using Bits = NestTerm<T>::Bits;
    return (x.template BitsAs<Bits>() ^ ~(~Bits{0} >> 1)).template BitsAs<T>();
  } else {
    return T{0} - x;
  }
}

template <NestScalar T>
NestExpression<T> Abs(NestExpression<T> x) {
  if constexpr (std::floating_point<T>) {
    using Bits = NestTerm<T>::Bits;
    return (x.template BitsAs<Bits>() & ~Bits{0} >> 1).template BitsAs<T>();
  } else {
    return std::is_signed_v<T> ? Max(x, -x) : x;
  }
}

template <std::floating_point T>
NestExpression<T> Sqrt(NestExpression<T> x) {
  return NestExpression<T>(
      internal::NestValue::Apply(NestOperation::kSquareRoot, kNestTypeOf<T>, {x.value()}));
}

// Both have been computed. To guard a load or a division, use NestBuilder::If.
template <NestScalar T>
NestExpression<T> Select(NestFlag flag, NestExpression<T> if_set,
                         std::type_identity_t<NestTerm<T>> otherwise) {
  return NestExpression<T>(internal::NestValue::Apply(
      NestOperation::kSelect, kNestTypeOf<T>, {flag.value(), if_set.value(), otherwise.value}));
}

class NestBuilder {
 public:
  template <NestScalar T>
  class Array {
   public:
    // An index is affine in the loops' indices, once the parameters are known.
    NestExpression<T> operator[](NestTerm<int64_t> index) const {
      return NestExpression<T>(builder_->Access(number_, index.value, nullptr));
    }
    void Store(NestTerm<int64_t> index, NestTerm<T> value) const {
      builder_->Access(number_, index.value, &value.value);
    }

   private:
    friend class NestBuilder;
    Array(NestBuilder* builder, uint32_t number) : builder_(builder), number_(number) {}

    NestBuilder* builder_;
    uint32_t number_;
  };

  // A loop is sequential for whatever needs a value that a variable has carried out of its rounds.
  template <NestScalar T>
  class Variable {
   public:
    NestExpression<T> Get() const {
      return NestExpression<T>(builder_->Add(NestOperation::kGet, kNestTypeOf<T>, {}, number_));
    }
    void Set(NestTerm<T> value) const {
      builder_->Add(NestOperation::kSet, kNestTypeOf<T>, {value.value}, number_);
    }

   private:
    friend class NestBuilder;
    Variable(NestBuilder* builder, uint32_t number) : builder_(builder), number_(number) {}

    NestBuilder* builder_;
    uint32_t number_;
  };

  NestBuilder() = default;
  NestBuilder(const NestBuilder&) = delete;
  NestBuilder& operator=(const NestBuilder&) = delete;

  // A call gives these two in the order that they were made.
  template <NestScalar T>
  Array<T> NewArray() {
    arrays_.push_back({kNestTypeOf<T>});
    return {this, static_cast<uint32_t>(arrays_.size() - 1)};
  }
  template <NestScalar T>
  NestExpression<T> NewParameter() {
    parameters_.push_back(kNestTypeOf<T>);
    return NestExpression<T>(
        Add(NestOperation::kParameter, kNestTypeOf<T>, {}, parameters_.size() - 1));
  }

  template <NestScalar T>
  NestExpression<T> Constant(T number) {
    return NestExpression<T>(
        Add(NestOperation::kConstant, kNestTypeOf<T>, {}, NestTerm<T>(number).value.step_or_bits));
  }
  template <NestScalar T>
  Variable<T> NewVariable(NestTerm<T> initial) {
    const Variable<T> variable(this, variables_++);
    AddUnguarded(NestOperation::kSet, kNestTypeOf<T>, {initial.value}, variable.number_);
    return variable;
  }

  // For each index from `begin` to just before `end`, which are affine as an array's indices are.
  void For(NestTerm<int64_t> begin, NestTerm<int64_t> end,
           const std::function<void(NestIndex)>& body);
  // Unless the flag is set, the body's loops, loads, stores, divisions and Sets do nothing.
  void If(NestFlag flag, const std::function<void()>& body);

  // Adds a result to the call's: the value that this last had, or 0 if it was never reached.
  template <NestScalar T>
  void AddResult(NestExpression<T> value) {
    Add(NestOperation::kResult, kNestTypeOf<T>, {value.value()}, results_.size());
    results_.push_back(kNestTypeOf<T>);
  }

  // A verdict or an error gives places in this.
  const std::vector<NestStep>& steps() const { return steps_; }

 private:
  friend class Nest;
  friend struct internal::NestValue;
  using Value = internal::NestValue;

  struct ArrayUse {
    NestType type;
    bool stored = false;
  };

  Value Add(NestOperation operation, NestType type, std::initializer_list<Value> operands,
            uint64_t number = 0);
  Value AddUnguarded(NestOperation operation, NestType type, std::initializer_list<Value> operands,
                     uint64_t number = 0);
  Value Access(uint32_t array, Value index, const Value* stored);

  std::vector<NestStep> steps_;
  std::vector<ArrayUse> arrays_;
  std::vector<NestType> parameters_;
  std::vector<NestType> results_;
  uint32_t variables_ = 0;
  // That of the Ifs within the innermost loop.
  std::optional<NestFlag> condition_;
  // The last that has been made, if any.
  std::string mistake_;
};

}  // namespace hearth
