#include "nest/affine.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace hearth::nest {
namespace {

// Leaving an inequality out only widens a domain, so these bound the work and the numbers.
constexpr size_t kMostSlanted = 12;
constexpr size_t kMostRows = 32;
constexpr Wide kMostCoefficient = Wide{1} << 48;
constexpr Wide kMostConstant = Wide{1} << 76;

// form >= weight * the objective. The weight is not negative.
struct Row {
  Form form;
  Wide weight = 0;
};

// The counters and the objective are integers, so a common factor rounds the constant down.
void Tighten(Row& row) {
  Wide factor = row.weight;
  for (const Wide coefficient : row.form.coefficients) factor = Gcd(factor, coefficient);
  if (factor <= 1) return;
  for (Wide& coefficient : row.form.coefficients) coefficient /= factor;
  row.weight /= factor;
  row.form.constant = FloorDivide(row.form.constant, factor);
}

void Admit(Row row, std::vector<Row>& rows) {
  Tighten(row);
  const auto small = [](Wide coefficient) { return Magnitude(coefficient) < kMostCoefficient; };
  if (small(row.weight) && std::ranges::all_of(row.form.coefficients, small) &&
      Magnitude(row.form.constant) < kMostConstant) {
    rows.push_back(row);
  }
}

// Fourier and Motzkin's step: what the rows imply without one counter.
std::vector<Row> Eliminate(std::vector<Row> rows, uint32_t depth, Interval range) {
  const auto coefficient = [&](const Row& row) { return row.form.coefficients[depth]; };
  if (std::ranges::none_of(rows, [&](const Row& row) { return coefficient(row) != 0; })) {
    return rows;
  }
  std::vector<Row> next;
  for (const Row& row : rows) {
    Row at_edge = row;
    at_edge.form.constant += coefficient(row) * (coefficient(row) > 0 ? range.high : range.low);
    at_edge.form.coefficients[depth] = 0;
    Admit(at_edge, next);
  }
  for (const Row& rising : rows) {
    for (const Row& falling : rows) {
      const Wide up = coefficient(rising);
      const Wide down = -coefficient(falling);
      if (up <= 0 || down <= 0 || next.size() >= kMostRows) continue;
      Admit({rising.form * down + falling.form * up, rising.weight * down + falling.weight * up},
            next);
    }
  }
  return next;
}

}  // namespace

Wide Gcd(Wide a, Wide b) {
  a = Magnitude(a);
  b = Magnitude(b);
  while (a > UINT64_MAX || b > UINT64_MAX) {
    if (b == 0) return a;
    a = std::exchange(b, a % b);
  }
  return std::gcd(static_cast<uint64_t>(a), static_cast<uint64_t>(b));
}

Form Form::Counter(uint32_t depth) {
  Form form;
  form.coefficients[depth] = 1;
  return form;
}

Interval Form::RangeIn(const Box& box) const {
  Interval range{constant, constant};
  for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
    const Wide coefficient = coefficients[depth];
    range.low += coefficient * (coefficient > 0 ? box[depth].low : box[depth].high);
    range.high += coefficient * (coefficient > 0 ? box[depth].high : box[depth].low);
  }
  return range;
}

Form Form::operator+(const Form& other) const {
  Form sum = *this + other.constant;
  for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
    sum.coefficients[depth] += other.coefficients[depth];
  }
  return sum;
}

Form Form::operator*(Wide factor) const {
  Form product = *this;
  product.constant *= factor;
  for (Wide& coefficient : product.coefficients) coefficient *= factor;
  return product;
}

void Domain::Require(const Form& form) {
  if (empty_) return;
  const Interval range = form.RangeIn(box_);
  empty_ = range.high < 0;
  if (empty_ || range.low >= 0) return;

  Row row{form};
  Tighten(row);
  const auto& coefficients = row.form.coefficients;
  if (std::ranges::count(coefficients, 0) == kMostDepth - 1) {
    for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
      if (coefficients[depth] > 0) box_[depth].low = -row.form.constant;
      if (coefficients[depth] < 0) box_[depth].high = row.form.constant;
    }
  } else if (slanted_.size() < kMostSlanted) {
    slanted_.push_back(row.form);
  }
  for (uint32_t depth = 0; depth < kMostDepth && !is_box() && !empty_; ++depth) {
    if (box_[depth].low == box_[depth].high) continue;
    const Interval values = RangeOf(Form::Counter(depth));
    empty_ = values.empty();
    if (!empty_) box_[depth] = values;
  }
  if (!empty_ && !is_box()) empty_ = !Greatest({});
}

Interval Domain::RangeOf(const Form& form) const {
  constexpr Interval kNothing{1, 0};
  if (empty_) return kNothing;
  if (is_box() || form.is_constant()) return form.RangeIn(box_);
  const std::optional<Wide> high = Greatest(form);
  const std::optional<Wide> negated_low = Greatest(form * -1);
  return high && negated_low ? Interval{-*negated_low, *high} : kNothing;
}

std::optional<Wide> Domain::Greatest(const Form& form) const {
  std::vector<Row> rows;
  Admit({form + -form.constant, 1}, rows);
  for (const Form& bound : slanted_) Admit({bound}, rows);
  for (uint32_t depth = kMostDepth; depth-- > 0;) {
    rows = Eliminate(std::move(rows), depth, box_[depth]);
  }
  Wide greatest = form.RangeIn(box_).high;
  for (const Row& row : rows) {
    if (row.weight == 0 && row.form.constant < 0) return std::nullopt;
    if (row.weight == 0) continue;
    greatest = std::min(greatest, form.constant + FloorDivide(row.form.constant, row.weight));
  }
  return greatest;
}

}  // namespace hearth::nest
