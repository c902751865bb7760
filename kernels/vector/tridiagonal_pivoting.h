// Gaussian elimination with partial pivoting, in doubles for either type: a thread to a system, and
// some rows at a time. It decides what is singular.
//
// The size of a pivot cannot tell that, since errors may grow from row to row. Instead, eliminating
// towards row i from both ends, with no exchanges, leaves g = diagonal - above - below, the
// reciprocal of the inverse's i-th diagonal entry (Parlett and Dhillon's twisted factorisation).
// The sum over rows of (|diagonal| + |above| + |below|) / |g| is the determinant's condition number
// for relative changes in the coefficients, which no scaling alters. Rounding amounts to such
// changes.
#pragma once

#include <cmath>
#include <limits>

#include "kernels/machine/frame.h"
#include "kernels/vector/immediates.h"
#include "kernels/vector/tridiagonal_dominant.h"

namespace hearth::kernels::vector::tridiagonal {

class PivotingSolver {
 public:
  HEARTH_FN static Index WorkBytes(Index systems, Index size) {
    return systems * (sizeof(Carry) + size * sizeof(Factor));
  }

  HEARTH_FN PivotingSolver(Frame frame, Index systems, Index system)
      : frame_(frame),
        size_(frame.immediate(0)),
        systems_(systems),
        system_(system),
        narrow_(frame.instruction().operands[kRight].type == Type::kF32) {}

  // Eliminates the unknowns from `begin` up to `end`.
  HEARTH_FN void Eliminate(Index begin, Index end) const {
    Carry row = begin == 0 ? FirstRow() : carry();
    Equation<double> given = Read(begin);
    for (Index i = begin; i < end && !row.singular; ++i) {
      const Equation<double> next = i + 1 < size_ ? Read(i + 1) : Equation<double>{0, 1, 0, 0};
      row.singular = !IsFinite(next) || !Within(row.diagonal, kGreatest);
      if (row.singular) break;
      // Each holds the coefficients of unknowns i, i + 1 and i + 2.
      const Equation<double> own = {row.diagonal, row.upper, 0, row.right};
      const bool exchange = std::abs(next.lower) > std::abs(own.lower);
      const Equation<double> pivot = exchange ? next : own;
      const Equation<double> other = exchange ? own : next;
      factor(i) = {pivot.lower, pivot.diagonal, pivot.upper, pivot.right, row.above};
      row.above = Taken(next.lower, given.upper, given.diagonal - row.above);
      given = next;
      const double multiple = other.lower / pivot.lower;
      row.diagonal = other.diagonal - multiple * pivot.diagonal;
      row.upper = other.upper - multiple * pivot.upper;
      row.right = other.right - multiple * pivot.right;
    }
    carry() = row;
  }

  // Finds the unknowns from `begin` up to `end`, counted from the last. False if it is singular.
  HEARTH_FN bool Substitute(Index begin, Index end) const {
    Carry row = carry();
    for (Index back = begin; back < end && !row.singular; ++back) {
      const Index i = size_ - 1 - back;
      const Factor f = factor(i);
      const double x = (f.right - f.next * row.x_next - f.beyond * row.x_beyond) / f.pivot;
      row.x_beyond = row.x_next;
      row.x_next = x;
      const Equation<double> given = Read(i);
      const double below = Taken(given.upper, row.lower_below, row.pivot_below);
      row.lower_below = given.lower;
      row.pivot_below = given.diagonal - below;
      row.condition += Sensitivity(given.diagonal, f.above, below);
      row.singular = !Within(x, narrow_ ? kGreatestFloat : kGreatest) ||
                     !Within(row.condition, kMostCondition);
      if (row.singular) break;
      if (narrow_) {
        frame_.output<float>(0)[system_ * size_ + i] = static_cast<float>(x);
      } else {
        frame_.output<double>(0)[system_ * size_ + i] = x;
      }
    }
    carry() = row;
    return !row.singular;
  }

 private:
  static constexpr double kGreatest = std::numeric_limits<double>::max();
  static constexpr double kGreatestFloat = std::numeric_limits<float>::max();
  // Each coefficient suffers at most four roundings of 2^-53, and this allows for twice that.
  static constexpr double kMostCondition = 0x1p50;

  // What a system keeps between steps: the row that has not been a pivot, and two unknowns.
  struct Carry {
    double diagonal;
    double upper;
    double right;
    double x_next;
    double x_beyond;
    // Of the eliminations with no exchanges, downwards and then upwards.
    double above;
    double lower_below;
    double pivot_below;
    double condition;
    bool singular;
  };

  // A row of the triangular system.
  struct Factor {
    double pivot;
    double next;
    double beyond;
    double right;
    double above;  // What the rows above take from the given diagonal.
  };

  // False for a NaN.
  HEARTH_FN static bool Within(double value, double bound) { return std::abs(value) <= bound; }
  HEARTH_FN static bool IsFinite(const Equation<double>& row) {
    return Within(row.lower, kGreatest) && Within(row.diagonal, kGreatest) &&
           Within(row.upper, kGreatest) && Within(row.right, kGreatest);
  }

  // What eliminating a neighbour takes from a diagonal: own * theirs / pivot. It is infinite for a
  // pivot of 0, and the next is then 0, as it should be.
  HEARTH_FN static double Taken(double own, double theirs, double pivot) {
    if (own == 0 || theirs == 0) return 0;
    // The first quotient is free of the rows' scales, and the second of the columns'.
    const double quotient = theirs / pivot;
    const bool in_range = Within(quotient, kGreatest) && !Within(quotient, 1 / kGreatest);
    return in_range ? own * quotient : own / pivot * theirs;
  }

  // A row's term of the condition number. NaN if the rows on both sides of it are singular.
  HEARTH_FN static double Sensitivity(double diagonal, double above, double below) {
    if (Within(above, kGreatest) != Within(below, kGreatest)) return 1;
    // In quarters, so that the sum cannot overflow.
    const double size = std::abs(diagonal) / 4 + std::abs(above) / 4 + std::abs(below) / 4;
    return size / std::abs(diagonal - above - below) * 4;
  }

  HEARTH_FN Equation<double> Read(Index i) const {
    const Index row = system_ * size_ + i;
    const auto band = [&](int which) -> double {
      return narrow_ ? frame_.operand<float>(which)[row] : frame_.operand<double>(which)[row];
    };
    return {i == 0 ? 0 : band(kLower), band(kDiagonal), i + 1 == size_ ? 0 : band(kUpper),
            band(kRight)};
  }

  HEARTH_FN Carry FirstRow() const {
    const Equation<double> row = Read(0);
    return {row.diagonal, row.upper, row.right, 0, 0, 0, 0, 0, 0, !IsFinite(row)};
  }

  // The systems' factors are interleaved, so that neighbouring threads share lines.
  HEARTH_FN Factor& factor(Index i) const {
    return frame_.region<Factor>(kWorkRegion)[i * systems_ + system_];
  }
  HEARTH_FN Carry& carry() const {
    Factor* end = frame_.region<Factor>(kWorkRegion).data() + size_ * systems_;
    return InDeviceMemory(reinterpret_cast<Carry*>(end) + system_);
  }

  Frame frame_;
  Index size_;
  Index systems_;
  Index system_;
  bool narrow_;
};

}  // namespace hearth::kernels::vector::tridiagonal
