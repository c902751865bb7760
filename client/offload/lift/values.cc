// Making values, and their sums and products.
#include "client/offload/lift/values.h"

#include <algorithm>
#include <bit>

#include "absl/hash/hash.h"
#include "nest/arithmetic.h"

namespace hearth::offload::lift {
namespace {

// These bound the time and the stack that any code can take.
constexpr uint64_t kMostValueWork = 3'000'000;
constexpr uint32_t kMostValueDepth = 600;
constexpr int kStackPointerNumber = 4;

// The bits at and above the lowest of these.
uint64_t FromLowest(uint64_t bits) { return bits | -bits; }

uint64_t BitsOfSum(const Node& node) {
  uint64_t any = node.number;
  unsigned __int128 greatest = node.number;
  for (const Term& term : node.terms) {
    any |= std::has_single_bit(term.factor)
               ? term.value->bits * term.factor
               : FromLowest(term.value->bits) * (term.factor & -term.factor);
    if (greatest <= UINT64_MAX)
      greatest += static_cast<unsigned __int128>(term.value->bits) * term.factor;
  }
  if (node.terms.size() == 1 && node.number == 0 && std::has_single_bit(node.terms[0].factor))
    return any;
  if (greatest > Ones(node.bytes) / 2) return FromLowest(any);
  return FromLowest(any) & (std::bit_ceil(static_cast<uint64_t>(greatest) + 1) - 1);
}

uint64_t PossibleBits(const Node& node) {
  switch (node.kind) {
    case Kind::kConstant:
      return node.number;
    case Kind::kMemory:
    case Kind::kLoad:
      return nest::MaskOf(node.type);
    case Kind::kSum:
      return BitsOfSum(node);
    case Kind::kPair:
      return node.a->bits | node.b->bits << 32;
    case Kind::kLow:
      return node.a->bits;
    case Kind::kHigh:
      return node.a->bits >> 32;
    case Kind::kDecision:
      return 1;
    case Kind::kSelect:
      return node.b->bits | node.c->bits;
    default:
      break;
  }
  if (node.Is(Operation::kAnd)) return node.a->bits & node.b->bits;
  if (node.Is(Operation::kOr) || node.Is(Operation::kXor)) return node.a->bits | node.b->bits;
  if (node.Is(Operation::kMultiply) && nest::IsInteger(node.type)) {
    return FromLowest(node.a->bits) * (node.b->bits & -node.b->bits);
  }
  if (node.Is(Operation::kShiftRight) && !nest::IsSigned(node.type) && node.b->is_constant()) {
    return node.a->bits >> node.b->number;
  }
  return UINT64_MAX;
}

bool IsCounter(Value value) {
  return (value->kind == Kind::kLow ? value->a : value)->kind == Kind::kCounter;
}

// A value as one term, if it is that and no more.
Term AsTerm(Value value) {
  const bool single = value->kind == Kind::kSum && value->number == 0 && value->terms.size() == 1;
  return single ? value->terms[0] : Term{value, 1};
}

}  // namespace

size_t Values::NodeHash::operator()(Value node) const {
  size_t hash = absl::HashOf(node->kind, node->bytes, node->operation, node->type, node->number,
                             node->a, node->b, node->c);
  for (const Term& term : node->terms) hash = absl::HashOf(hash, term.value, term.factor);
  return hash;
}

bool Values::NodeEqual::operator()(Value a, Value b) const {
  const auto key = [](Value n) {
    return std::tie(n->kind, n->bytes, n->operation, n->type, n->number, n->a, n->b, n->c,
                    n->terms);
  };
  return key(a) == key(b);
}

Values::Values() {
  false_ = Constant(4, 0);
  true_ = Constant(4, 1);
}

bool Values::Spend(uint64_t work) {
  work_ += work;
  exhausted_ |= work_ > kMostValueWork;
  return !exhausted_;
}

Value Values::Intern(Node node) {
  if (!Spend(1 + node.terms.size()) && !node.is_constant()) return Constant(node.bytes, 0);
  if (const auto found = made_.find(&node); found != made_.end()) return *found;
  node.ForEachOperand([&](Value operand) {
    node.depth = std::max(node.depth, operand->depth + 1);
    node.traits |= operand->traits;
    node.loops |= operand->loops;
    node.heads |= operand->heads;
    node.data |= operand->data;
  });
  // What the caller left on the stack is no address in the frame.
  if (node.kind == Kind::kMemory) node.traits &= ~(kFromStack | kFromLoadBias);
  node.bits = PossibleBits(node) & Ones(node.bytes);
  exhausted_ |= node.depth > kMostValueDepth;
  if (node.bits == 0 && !node.is_constant()) return Constant(node.bytes, 0);
  Spend(4);
  node.id = static_cast<uint32_t>(nodes_.size());
  return *made_.insert(&nodes_.emplace_back(std::move(node))).first;
}

Value Values::Constant(int bytes, uint64_t number) {
  return Intern({.kind = Kind::kConstant,
                 .bytes = static_cast<uint8_t>(bytes),
                 .number = number & Ones(bytes)});
}

Value Values::Entry(Parameter::Source source, int number) {
  Node node{
      .kind = Kind::kEntry, .bytes = 8, .number = static_cast<uint64_t>(source) << 8 | number};
  if (source == Parameter::Source::kGeneral && number == kStackPointerNumber)
    node.traits = kFromStack;
  if (source == Parameter::Source::kLoadBias) node.traits = kFromLoadBias;
  return Intern(node);
}

Value Values::Memory(Type type, Value address) {
  const auto bytes = static_cast<uint8_t>(std::max(4U, nest::BytesOf(type)));
  return Intern({.kind = Kind::kMemory, .bytes = bytes, .type = type, .a = address});
}

Value Values::Counter(int loop) {
  return Intern({.kind = Kind::kCounter,
                 .bytes = 8,
                 .number = static_cast<uint64_t>(loop),
                 .loops = LoopMask{1} << loop});
}

Value Values::Unknown(Kind kind, Type type, LoopMask loops, uint8_t traits) {
  const auto bytes = static_cast<uint8_t>(std::max(4U, nest::BytesOf(type)));
  Node node{.kind = kind,
            .bytes = bytes,
            .type = type,
            .number = nodes_.size(),
            .traits = traits,
            .loops = loops};
  if (kind == Kind::kHead) {
    node.heads = loops;
  } else {
    node.traits |= kind == Kind::kUndefined ? kFromUndefined : kFromData;
    node.data = loops;
  }
  return Intern(node);
}

Value Values::Sum(int bytes, uint64_t constant, const std::vector<Term>& terms) {
  std::vector<Term> flat;
  for (const auto [value, factor] : terms) {
    if (value->is_constant() || value->kind == Kind::kSum) {
      constant += factor * value->number;
      for (const Term& inner : value->terms) flat.push_back({inner.value, inner.factor * factor});
    } else {
      flat.push_back({value, factor});
    }
  }
  std::ranges::sort(flat, {}, [](const Term& term) { return term.value->id; });
  Node node{
      .kind = Kind::kSum, .bytes = static_cast<uint8_t>(bytes), .number = constant & Ones(bytes)};
  for (size_t at = 0; at < flat.size();) {
    Term term = flat[at];
    for (++at; at < flat.size() && flat[at].value == term.value; ++at) {
      term.factor += flat[at].factor;
    }
    term.factor &= Ones(bytes);
    if (term.factor != 0) node.terms.push_back(term);
  }
  if (node.terms.empty()) return Constant(bytes, constant);
  if (node.number == 0 && node.terms.size() == 1 && node.terms[0].factor == 1)
    return node.terms[0].value;
  return Intern(std::move(node));
}

Value Values::Multiply(Value a, Value b) {
  if (a->is_constant()) return Times(b, static_cast<int64_t>(a->number));
  if (b->is_constant()) return Times(a, static_cast<int64_t>(b->number));
  // Counters are multiplied out, so that a value has one form however its round is arrived at.
  for (const auto& [sum, other] : {std::pair(a, b), std::pair(b, a)}) {
    const bool has_counter = std::ranges::any_of(sum->terms, IsCounter, &Term::value);
    if (sum->kind != Kind::kSum ||
        !(IsCounter(other) || (has_counter && (other->traits & kFromData) == 0)))
      continue;
    std::vector<Term> terms = {{other, sum->number}};
    for (const Term& term : sum->terms) terms.push_back({Multiply(other, term.value), term.factor});
    return Sum(a->bytes, 0, terms);
  }
  auto [x, y] = std::pair(AsTerm(a), AsTerm(b));
  if (x.value->id > y.value->id) std::swap(x, y);
  return Sum(
      a->bytes, 0,
      {{Plain(Operation::kMultiply, Unsigned(a->bytes), x.value, y.value), x.factor * y.factor}});
}

Value Values::Plain(Operation operation, Type type, Value a, Value b, Type from) {
  const auto bytes = static_cast<uint8_t>(nest::IsComparison(operation) ? 4 : nest::BytesOf(type));
  // Floats are left for the nest, since this thread's rounding mode is the program's.
  if (a->is_constant() && (b == nullptr || b->is_constant()) && !nest::IsFloat(type) &&
      !nest::IsFloat(from)) {
    return Constant(bytes,
                    nest::Evaluate({operation, type}, from, a->number, b ? b->number : 0, 0));
  }
  Value made = Intern({.kind = Kind::kOperation,
                       .bytes = bytes,
                       .operation = operation,
                       .type = type,
                       .number = static_cast<uint64_t>(from),
                       .a = a,
                       .b = b});
  return nest::IsComparison(operation) ? Holds(made) : made;
}

Value Values::Convert(Type to, Type from, Value a) {
  return Plain(Operation::kConvert, to, a, nullptr, from);
}

Value Values::Apply(Operation operation, Type type, Value a, Value b) {
  if (nest::IsFloat(type)) return Plain(operation, type, a, b);
  switch (operation) {
    case Operation::kAdd:
      return Add(a, b);
    case Operation::kSubtract:
      return Subtract(a, b);
    case Operation::kMultiply:
      return Multiply(a, b);
    case Operation::kAnd:
    case Operation::kOr:
    case Operation::kXor:
      return Bitwise(operation, a, b);
    case Operation::kEqual:
      return Equal(a, b);
    case Operation::kLess:
      return Less(type, a, b);
    case Operation::kShiftLeft:
    case Operation::kShiftRight:
      if (b->is_constant()) {
        const int count = static_cast<int>(b->number % (8 * a->bytes));
        return operation == Operation::kShiftLeft ? ShiftLeft(a, count)
                                                  : ShiftRight(a, count, nest::IsSigned(type));
      }
      break;
    case Operation::kDivide:
      if (b->Is(1)) return a;
      break;
    default:
      break;
  }
  return Plain(operation, type, a, b);
}

Value Values::Remake(const Node& changed) {
  switch (changed.kind) {
    case Kind::kMemory:
      return Memory(changed.type, changed.a);
    case Kind::kSum:
      return Sum(changed.bytes, changed.number, changed.terms);
    case Kind::kPair:
      return Pair(changed.a, changed.b);
    case Kind::kLow:
      return Low(changed.a);
    case Kind::kHigh:
      return High(changed.a);
    case Kind::kDecision:
      return Decide(changed.a, changed.b, changed.c);
    case Kind::kSelect:
      return Select(changed.a, changed.b, changed.c);
    default:
      return changed.Is(Operation::kConvert)
                 ? Convert(changed.type, static_cast<Type>(changed.number), changed.a)
                 : Apply(changed.operation, changed.type, changed.a, changed.b);
  }
}

}  // namespace hearth::offload::lift
