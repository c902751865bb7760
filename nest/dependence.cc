#include "nest/dependence.h"

#include <algorithm>

namespace hearth::nest {
namespace {

// Values of terms that one equation may try.
constexpr uint64_t kMostTries = 512;

// Asks whether a sum of terms, each a coefficient times an integer in a range, can be in an
// interval.
class Equation {
 public:
  explicit Equation(Interval target) : target_(target) {}

  void Add(Wide coefficient, Interval range) {
    impossible_ |= range.empty();
    if (impossible_) return;
    // Each becomes a positive coefficient times an integer from 0.
    const Wide least = coefficient * (coefficient > 0 ? range.low : range.high);
    target_ = {target_.low - least, target_.high - least};
    const Term term{Magnitude(coefficient), range.high - range.low};
    if (term.coefficient == 0 || term.most == 0) return;
    Term* const end = terms_.data() + count_;
    Term* const alike = std::ranges::find(terms_.data(), end, term.coefficient, &Term::coefficient);
    if (alike == end) {
      terms_[count_++] = term;
    } else {
      alike->most += term.most;
    }
  }

  bool MayHold(uint64_t& effort_left) {
    if (impossible_) return false;
    std::ranges::sort(terms_.data(), terms_.data() + count_, std::greater(), &Term::coefficient);
    for (size_t i = count_; i-- > 0;) {
      reach_[i] = reach_[i + 1] + terms_[i].coefficient * terms_[i].most;
      divisor_[i] = Gcd(divisor_[i + 1], terms_[i].coefficient);
    }
    const bool found = Search(0, target_);
    effort_left -= std::min(effort_left, tries_ + count_ + 1);
    return found;
  }

 private:
  static constexpr size_t kMostTerms = size_t{2} * kMostDepth;

  struct Term {
    Wide coefficient;
    Wide most;
  };

  bool Search(size_t first, Interval target) {
    target = {std::max<Wide>(target.low, 0), std::min(target.high, reach_[first])};
    if (target.empty()) return false;
    if (first == count_) return true;
    if (CeilDivide(target.low, divisor_[first]) * divisor_[first] > target.high) return false;
    const auto [coefficient, most] = terms_[first];
    const Wide least = std::max<Wide>(CeilDivide(target.low - reach_[first + 1], coefficient), 0);
    const Wide greatest = std::min(target.high / coefficient, most);
    for (Wide value = least; value <= greatest; ++value) {
      const Wide part = value * coefficient;
      if (++tries_ > kMostTries || Search(first + 1, {target.low - part, target.high - part})) {
        return true;
      }
    }
    return false;
  }

  Interval target_;
  bool impossible_ = false;
  size_t count_ = 0;
  std::array<Term, kMostTerms> terms_{};
  // Of the terms from each on: their greatest sum, and their coefficients' GCD.
  std::array<Wide, kMostTerms + 1> reach_{};
  std::array<Wide, kMostTerms + 1> divisor_{};
  uint64_t tries_ = 0;
};

// Adds p * x - q * y, where x < y. No box has just those pairs, so there are two that hold them:
// that of x and y, and that of x and their distance.
void AddOrdered(Wide p, Interval x, Wide q, Interval y, bool by_distance, Equation& equation) {
  x.high = std::min(x.high, y.high - 1);
  y.low = std::max(y.low, x.low + 1);
  if (by_distance) {
    equation.Add(p - q, x);
    equation.Add(-q, {std::max<Wide>(y.low - x.high, 1), y.high - x.low});
  } else {
    equation.Add(p, x);
    equation.Add(-q, y);
  }
}

// That the first's offset, less the second's, makes them overlap.
Equation Meeting(const Access& first, const Access& second, const Directions& directions,
                 bool by_distance) {
  const Wide apart = first.offset.constant - second.offset.constant;
  Equation equation({1 - Wide{first.bytes} - apart, Wide{second.bytes} - 1 - apart});
  for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
    const Wide p = first.offset.coefficients[depth];
    const Wide q = second.offset.coefficients[depth];
    const Interval x = first.box[depth];
    const Interval y = second.box[depth];
    switch (directions[depth]) {
      case Direction::kAny:
        equation.Add(p, x);
        equation.Add(-q, y);
        break;
      case Direction::kSame:
        equation.Add(p - q, {std::max(x.low, y.low), std::min(x.high, y.high)});
        break;
      case Direction::kLess:
        AddOrdered(p, x, q, y, by_distance, equation);
        break;
      case Direction::kGreater:
        AddOrdered(-q, y, -p, x, by_distance, equation);
        break;
    }
  }
  return equation;
}

}  // namespace

bool DependenceTest::MayConflict(const Access& first, const Access& second,
                                 const Directions& directions) {
  if (!(first.stores || second.stores) || first.memory != second.memory ||
      first.range.high + first.bytes <= second.range.low ||
      second.range.high + second.bytes <= first.range.low) {
    return false;
  }
  if (effort_left_ == 0) return true;
  bool boxes_differ = false;
  for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
    boxes_differ |= directions[depth] >= Direction::kLess &&
                    first.offset.coefficients[depth] != second.offset.coefficients[depth];
  }
  return Meeting(first, second, directions, true).MayHold(effort_left_) &&
         (!boxes_differ || Meeting(first, second, directions, false).MayHold(effort_left_));
}

bool DependenceTest::MayPrecede(const Access& first, const Access& second, uint32_t outer) {
  if (!first.stores && !second.stores) return false;
  Directions directions{};
  const uint32_t shared = SharedDepth(first, second);
  for (uint32_t depth = 0; depth < shared; ++depth) {
    directions[depth] = Direction::kLess;
    if (depth >= outer && MayConflict(first, second, directions)) return true;
    directions[depth] = Direction::kSame;
  }
  return first.step < second.step && MayConflict(first, second, directions);
}

uint32_t DependenceTest::SharedDepth(const Access& first, const Access& second) const {
  const std::span<const uint32_t> path = instance_.PathOf(first.step);
  return std::ranges::mismatch(path, instance_.PathOf(second.step)).in1 - path.begin();
}

}  // namespace hearth::nest
