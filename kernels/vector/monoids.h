// The folds, on words. Four classes in two widths serve every fold of every type, since each one
// more is another copy of the scan.
//
// In(element) gives what the operator works on, and Out turns that back.
#pragma once

#include <limits>

#include "kernels/vector/immediates.h"
#include "kernels/vector/order.h"

namespace hearth::kernels::vector {

template <typename W>
struct IntegerSum {
  using Word = W;
  HEARTH_FN Word identity() const { return 0; }
  HEARTH_FN Word operator()(Word a, Word b) const { return a + b; }
  HEARTH_FN Word In(Word word) const { return word; }
  HEARTH_FN Word Out(Word word) const { return word; }
  HEARTH_FN static Word Times(Word a, Word b) { return a * b; }
};

template <typename W>
struct RealSum {
  using Word = W;
  using Real = RealOf<Word>;
  HEARTH_FN Word identity() const { return 0; }
  HEARTH_FN Word operator()(Word a, Word b) const {
    return std::bit_cast<Word>(ToReal<Real>(a) + ToReal<Real>(b));
  }
  HEARTH_FN Word In(Word word) const { return word; }
  HEARTH_FN Word Out(Word word) const { return ToWord(ToReal<Real>(word)); }
  HEARTH_FN static Word Times(Word a, Word b) {
    return std::bit_cast<Word>(ToReal<Real>(a) * ToReal<Real>(b));
  }
};

// The least or the greatest, and NaN before either.
template <typename W>
class Extreme {
 public:
  using Word = W;
  HEARTH_FN Extreme(Type type, bool greatest) : order_(type, greatest, /*nan_first=*/true) {
    constexpr auto kInfinity = std::numeric_limits<RealOf<Word>>::infinity();
    if (IsReal(type)) identity_ = In(ToWord(greatest ? -kInfinity : kInfinity));
  }
  HEARTH_FN Word identity() const { return identity_; }
  HEARTH_FN Word operator()(Word a, Word b) const { return Min(a, b); }
  HEARTH_FN Word In(Word word) const { return order_.Encode(word); }
  HEARTH_FN Word Out(Word word) const { return order_.Decode(word); }

 private:
  Order<Word> order_;
  Word identity_ = ~Word{0};
};

// Products, AND and OR.
template <typename W>
class OtherFold {
 public:
  using Word = W;
  HEARTH_FN OtherFold(Type type, Folding folding)
      : complement_(folding == Folding::kAnd ? ~Word{0} : 0),
        bitwise_(folding != Folding::kProduct),
        real_(IsReal(type)) {}
  HEARTH_FN Word identity() const {
    if (bitwise_) return 0;
    return real_ ? ToWord(RealOf<Word>{1}) : 1;
  }
  HEARTH_FN Word operator()(Word a, Word b) const {
    const Word product = real_ ? RealSum<Word>::Times(a, b) : a * b;
    return bitwise_ ? a | b : product;
  }
  HEARTH_FN Word In(Word word) const { return word ^ complement_; }
  HEARTH_FN Word Out(Word word) const {
    return real_ ? RealSum<Word>().Out(word) : word ^ complement_;
  }

 private:
  Word complement_;
  bool bitwise_;
  bool real_;
};

// Returns f(monoid), for a sum of a type that is not U8.
template <typename F>
HEARTH_FN auto WithSum(Type type, F f) {
  if (BytesOf(type) == 4) return IsReal(type) ? f(RealSum<uint32_t>()) : f(IntegerSum<uint32_t>());
  return IsReal(type) ? f(RealSum<uint64_t>()) : f(IntegerSum<uint64_t>());
}

template <typename F>
HEARTH_FN auto WithMonoid(Type type, Folding folding, F f) {
  if (folding == Folding::kSum) return WithSum(type, f);
  const bool narrow = BytesOf(type) == 4;
  if (folding == Folding::kMin || folding == Folding::kMax) {
    const bool greatest = folding == Folding::kMax;
    return narrow ? f(Extreme<uint32_t>(type, greatest)) : f(Extreme<uint64_t>(type, greatest));
  }
  return narrow ? f(OtherFold<uint32_t>(type, folding)) : f(OtherFold<uint64_t>(type, folding));
}

}  // namespace hearth::kernels::vector
