// What registers hold, as expressions. Each is simplified as it is made, and made only once, so
// values that are the same pointer are equal.
//
// A value is 4 or 8 bytes of bits, which each operation reads as its own type. Sums are kept as
// sorted terms, and conditions as binary decision diagrams over comparisons.
#pragma once

#include <cstdint>
#include <deque>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/offload/lift/lift.h"
#include "nest/step.h"

namespace hearth::offload::lift {

using nest::Operation;
using nest::Type;

struct Node;
using Value = const Node*;
// A bit for each loop of the function.
using LoopMask = uint64_t;

enum class Kind : uint8_t {
  kConstant,
  // What the Parameter::Source `number >> 8` and its register `number & 255` hold at the call.
  kEntry,
  // What the address `a` holds at the call.
  kMemory,
  // A flag that an instruction has left with no meaning.
  kUndefined,
  // The value of a load, or of a variable where it is read. `number` tells one from another.
  kLoad,
  kVariable,
  // What a register holds at the head of a loop that has not been closed yet.
  kHead,
  kCounter,
  // `number` and the terms.
  kSum,
  // Eight bytes from the four of `a` and, above them, `b`. The next two take `a` apart.
  kPair,
  kLow,
  kHigh,
  // A condition: `b` if the comparison `a` holds, or else `c`. Theirs are older comparisons.
  kDecision,
  kSelect,
  // A conversion's `number` is the type that it converts from. A division that would trap gives 0.
  kOperation,
};

// What a value is made from.
enum Trait : uint8_t { kFromData = 1, kFromStack = 2, kFromUndefined = 4, kFromLoadBias = 8 };

struct Term {
  Value value;
  uint64_t factor;

  bool operator==(const Term&) const = default;
};

struct Node {
  Kind kind{};
  uint8_t bytes = 0;
  Operation operation{};
  Type type = Type::kNone;
  uint64_t number = 0;
  Value a = nullptr;
  Value b = nullptr;
  Value c = nullptr;
  std::vector<Term> terms;

  // The rest follows from those. Operands have smaller ids.
  uint32_t id = 0;
  uint32_t depth = 0;
  uint8_t traits = 0;
  // The bits that may be 1.
  uint64_t bits = 0;
  // The loops that it varies in, those whose heads it uses, and those whose data it uses.
  LoopMask loops = 0;
  LoopMask heads = 0;
  LoopMask data = 0;

  bool is_constant() const { return kind == Kind::kConstant; }
  bool Is(uint64_t constant) const { return is_constant() && number == constant; }
  bool Is(Operation wanted) const { return kind == Kind::kOperation && operation == wanted; }
  bool is_condition() const { return kind == Kind::kDecision || (bytes == 4 && (Is(0) || Is(1))); }
  // It is known when the function is called.
  bool is_fixed() const { return loops == 0 && (traits & (kFromData | kFromUndefined)) == 0; }

  template <typename Visit>
  void ForEachOperand(Visit visit) const {
    for (Value operand : {a, b, c}) {
      if (operand != nullptr) visit(operand);
    }
    for (const Term& term : terms) visit(term.value);
  }
};

constexpr uint64_t Ones(int bytes) { return UINT64_MAX >> (64 - 8 * bytes); }
constexpr Type Unsigned(int bytes) {
  if (bytes < 4) return bytes == 1 ? Type::kU8 : Type::kU16;
  return bytes == 4 ? Type::kU32 : Type::kU64;
}
constexpr Type Signed(int bytes) {
  return static_cast<Type>(static_cast<int>(Unsigned(bytes)) - 1);
}
constexpr int64_t AsSigned(uint64_t number, int bytes) {
  return bytes == 4 ? static_cast<int32_t>(number) : static_cast<int64_t>(number);
}

// Whether it is a pair whose upper half is the sign of its lower.
bool IsSignExtension(Value value);
// Whether it is a pair, or a choice among values of which one is and none is a sum.
bool HasHalves(Value value);

class Values {
 public:
  Values();
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;

  // Too much has been asked of it, and what it has given since then means nothing.
  bool exhausted() const { return exhausted_; }
  // Counts work towards that, and says whether it may go on.
  bool Spend(uint64_t work);

  Value Constant(int bytes, uint64_t number);
  Value Truth(bool holds) const { return holds ? true_ : false_; }
  Value Entry(Parameter::Source source, int number = 0);
  Value Memory(Type type, Value address);
  Value Counter(int loop);
  // A new kUndefined, kLoad, kVariable or kHead, which varies in `loops`.
  Value Unknown(Kind kind, Type type, LoopMask loops, uint8_t traits = 0);

  Value Sum(int bytes, uint64_t constant, const std::vector<Term>& terms);
  Value Add(Value a, Value b) { return Sum(a->bytes, 0, {{a, 1}, {b, 1}}); }
  Value Subtract(Value a, Value b) { return Sum(a->bytes, 0, {{a, 1}, {b, UINT64_MAX}}); }
  Value Plus(Value a, int64_t addend) { return Sum(a->bytes, addend, {{a, 1}}); }
  Value Times(Value a, int64_t factor) {
    return Sum(a->bytes, 0, {{a, static_cast<uint64_t>(factor)}});
  }
  Value Multiply(Value a, Value b);

  Value And(Value a, Value b) { return Bitwise(Operation::kAnd, a, b); }
  Value Or(Value a, Value b) { return Bitwise(Operation::kOr, a, b); }
  Value Xor(Value a, Value b) { return Bitwise(Operation::kXor, a, b); }
  Value Mask(Value a, uint64_t bits) { return And(a, Constant(a->bytes, bits)); }
  Value Complement(Value a) { return Xor(a, Constant(a->bytes, UINT64_MAX)); }
  Value ShiftLeft(Value a, int count) {
    return Times(a, static_cast<int64_t>(uint64_t{1} << count));
  }
  Value ShiftRight(Value a, int count, bool with_sign = false);

  Value Pair(Value low, Value high);
  Value Low(Value a);
  Value High(Value a);
  // These two give 8 bytes, from 4 or 8.
  Value ZeroExtend(Value a) { return a->bytes == 8 ? a : Pair(a, false_); }
  Value SignExtend(Value a) { return a->bytes == 8 ? a : Pair(a, ShiftRight(a, 31, true)); }
  // Parts of 1 and 2 bytes are values of 4, with zeros above them.
  Value Extract(Value whole, int offset, int bytes);
  Value Insert(Value whole, int offset, int bytes, Value part);
  // Fills a part's value with its sign.
  Value WithSign(Value part, int bytes);

  // Any arithmetic of a nest but for selections and conversions. A comparison gives a condition.
  Value Apply(Operation operation, Type type, Value a, Value b = nullptr);
  Value Convert(Type to, Type from, Value a);
  Value Select(Value condition, Value a, Value b);

  Value Equal(Value a, Value b) { return IsZero(Subtract(a, b)); }
  Value IsZero(Value a);
  Value Less(Type type, Value a, Value b);
  Value CanDivide(Type type, Value a, Value b);
  // Of conditions.
  Value Decide(Value condition, Value a, Value b);
  Value Not(Value a) { return Decide(a, false_, true_); }
  Value Both(Value a, Value b) { return Decide(a, b, false_); }
  Value Either(Value a, Value b) { return Decide(a, true_, b); }
  bool Implies(Value a, Value b) { return Decide(a, b, true_) == true_; }
  // The condition that a comparison of some decision holds, or that it does not.
  Value Holds(Value comparison, bool holds = true) {
    return Decision(comparison, Truth(holds), Truth(!holds));
  }
  // A condition, often simpler, that is the same wherever `known` holds.
  Value Given(Value condition, Value known);

  // The same operation on the operands of `changed`, which is a copy of some value's node.
  Value Remake(const Node& changed);

 private:
  struct NodeHash {
    size_t operator()(Value node) const;
  };
  struct NodeEqual {
    bool operator()(Value a, Value b) const;
  };

  Value Intern(Node node);
  Value Plain(Operation operation, Type type, Value a, Value b, Type from = Type::kNone);
  Value Bitwise(Operation operation, Value a, Value b);
  // Null unless the constant makes it simpler.
  Value BitwiseWithConstant(Operation operation, Value a, uint64_t constant);
  Value Decision(Value comparison, Value a, Value b);
  Value FindLow(Value a);

  std::deque<Node> nodes_;
  absl::flat_hash_set<Value, NodeHash, NodeEqual> made_;
  absl::flat_hash_map<Value, Value> lows_;
  absl::flat_hash_map<std::tuple<Value, Value, Value>, Value> decided_;
  absl::flat_hash_map<std::pair<Value, Value>, Value> given_;
  uint64_t work_ = 0;
  bool exhausted_ = false;
  Value false_ = nullptr;
  Value true_ = nullptr;
};

}  // namespace hearth::offload::lift
