// Affine forms over loops' counters, and the values that they take within a polyhedron.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "nest/step.h"

namespace hearth::nest {

// Counters stay within kMostWork, and coefficients within 2^64, so no sum of products overflows it.
using Wide = __int128;

constexpr Wide Magnitude(Wide n) { return n < 0 ? -n : n; }
// The divisor of these two is positive.
constexpr Wide FloorDivide(Wide n, Wide divisor) { return n / divisor - (n % divisor < 0 ? 1 : 0); }
constexpr Wide CeilDivide(Wide n, Wide divisor) { return -FloorDivide(-n, divisor); }
Wide Gcd(Wide a, Wide b);

// Both ends are included.
struct Interval {
  Wide low = 0;
  Wide high = 0;

  bool empty() const { return low > high; }
};

// A range for the counter at each depth.
using Box = std::array<Interval, kMostDepth>;

struct Form {
  static Form Counter(uint32_t depth);

  bool is_constant() const { return coefficients == decltype(coefficients){}; }
  Interval RangeIn(const Box& box) const;
  Form operator+(const Form& other) const;
  Form operator-(const Form& other) const { return *this + other * -1; }
  Form operator+(Wide addend) const { return {constant + addend, coefficients}; }
  Form operator*(Wide factor) const;

  Wide constant = 0;
  // By the depth of the counter's loop, outermost first.
  std::array<Wide, kMostDepth> coefficients{};
};

// The counters' values at which a step may run. It errs only by holding too many.
class Domain {
 public:
  const Box& box() const { return box_; }
  bool empty() const { return empty_; }
  bool is_box() const { return slanted_.empty(); }

  // Adds a counter, which takes the values from 0 to `last`.
  void Extend(uint32_t depth, Wide last) { box_[depth] = {0, last}; }
  // Keeps the points at which the form is not negative.
  void Require(const Form& form);
  // It holds every value that the form takes, and may be empty.
  Interval RangeOf(const Form& form) const;

 private:
  // Null if the domain proves to be empty.
  std::optional<Wide> Greatest(const Form& form) const;

  Box box_{};
  // Forms of several counters that are not negative.
  std::vector<Form> slanted_;
  bool empty_ = false;
};

}  // namespace hearth::nest
