#include <hearth/nest_builder.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/nest_types.h"

namespace hearth {
namespace {

constexpr const char* kForeignExpression = "the nest uses an expression of another builder";

}  // namespace

internal::NestValue internal::NestValue::Apply(NestOperation operation, NestType type,
                                               std::initializer_list<NestValue> operands) {
  const NestValue* owned =
      std::ranges::find_if(operands, [](const NestValue& one) { return one.builder != nullptr; });
  return owned->builder->Add(operation, type, operands);
}

NestBuilder::Value NestBuilder::AddUnguarded(NestOperation operation, NestType type,
                                             std::initializer_list<Value> operands,
                                             uint64_t number) {
  std::array<uint32_t, 3> places{};
  uint32_t* place = places.data();
  for (Value operand : operands) {
    if (operand.has_changed) {
      mistake_ = absl::StrCat("step ", steps_.size(), ": ", internal::NameOf(operand.type),
                              " cannot hold its number exactly");
    }
    if (operand.builder == nullptr) {
      operand = AddUnguarded(NestOperation::kConstant, operand.type, {}, operand.step_or_bits);
    }
    if (operand.builder != this) mistake_ = kForeignExpression;
    *place++ = static_cast<uint32_t>(operand.step_or_bits);
  }
  steps_.push_back({operation, type, places[0], places[1], places[2], number});
  return {type, this, steps_.size() - 1};
}

NestBuilder::Value NestBuilder::Add(NestOperation operation, NestType type,
                                    std::initializer_list<Value> operands, uint64_t number) {
  using enum NestOperation;
  const Value value = AddUnguarded(operation, type, operands, number);
  // A condition on data would keep a division that needs none out of an index.
  const auto is_safe = [](const Value& divisor) {
    return divisor.builder == nullptr && divisor.step_or_bits - 1 < INT32_MAX;
  };
  const bool may_fail = (operation == kDivide || operation == kRemainder) &&
                        !internal::IsFloat(type) && !is_safe(operands.begin()[1]);
  const bool acts = operation == kLoop || operation == kLoad || operation == kStore ||
                    operation == kSet || operation == kResult;
  if (condition_ && (may_fail || acts)) steps_.back().when = condition_->value().step_or_bits;
  return value;
}

NestBuilder::Value NestBuilder::Access(uint32_t array, Value index, const Value* stored) {
  const NestType type = arrays_[array].type;
  const Value offset = Add(NestOperation::kMultiply, NestType::kI64,
                           {index, NestTerm<int64_t>(internal::BytesOf(type)).value});
  if (stored == nullptr) return Add(NestOperation::kLoad, type, {offset}, array);
  arrays_[array].stored = true;
  return Add(NestOperation::kStore, type, {offset, *stored}, array);
}

void NestBuilder::For(NestTerm<int64_t> begin, NestTerm<int64_t> end,
                      const std::function<void(NestIndex)>& body) {
  const Value count = Add(NestOperation::kSubtract, NestType::kI64, {end.value, begin.value});
  const NestIndex counter(Add(NestOperation::kLoop, NestType::kI64, {count}));
  const std::optional<NestFlag> outer = std::exchange(condition_, std::nullopt);
  body(counter + begin);
  Add(NestOperation::kEnd, NestType::kNone, {});
  condition_ = outer;
}

void NestBuilder::If(NestFlag flag, const std::function<void()>& body) {
  if (flag.value().builder != this) mistake_ = kForeignExpression;
  const std::optional<NestFlag> outer = condition_;
  const NestFlag set = NotEqual(flag, 0);
  condition_ = outer ? *outer & set : set;
  body();
  condition_ = outer;
}

}  // namespace hearth
