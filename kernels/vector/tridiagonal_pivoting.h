// Gaussian elimination with partial pivoting, in doubles for either type: a thread to a system, and
// some rows at a time. It decides what is singular.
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
    // Rounding errors can add up along the whole system.
    const double noise = static_cast<double>(size_) * 0x1p-50;
    for (Index i = begin; i < end && !row.singular; ++i) {
      const Equation<double> next = i + 1 < size_ ? Read(i + 1) : Equation<double>{0, 1, 0, 0};
      // Where the rows above form a block of their own, no exchange can stand in for the pivot.
      row.singular = !IsFinite(next) || !Within(row.diagonal, kGreatest) ||
                     (row.cancelled && (next.lower == 0 || row.upper == 0));
      if (row.singular) break;
      // Each holds the coefficients of unknowns i, i + 1 and i + 2.
      const Equation<double> own = {row.diagonal, row.upper, 0, row.right};
      const bool exchange = std::abs(next.lower) > std::abs(own.lower);
      const Equation<double> pivot = exchange ? next : own;
      const Equation<double> other = exchange ? own : next;
      factor(i) = {pivot.lower, pivot.diagonal, pivot.upper, pivot.right};
      const double multiple = other.lower / pivot.lower;
      row.diagonal = other.diagonal - multiple * pivot.diagonal;
      row.upper = other.upper - multiple * pivot.upper;
      row.right = other.right - multiple * pivot.right;
      row.cancelled = Within(row.diagonal, noise * std::abs(other.diagonal));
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
      row.singular = !Within(x, narrow_ ? kGreatestFloat : kGreatest);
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

  // What a system keeps between steps: the row that has not been a pivot, and two unknowns.
  struct Carry {
    double diagonal;
    double upper;
    double right;
    double x_next;
    double x_beyond;
    bool cancelled;  // The diagonal is zero, or no more than rounding errors.
    bool singular;
  };

  // A row of the triangular system.
  struct Factor {
    double pivot;
    double next;
    double beyond;
    double right;
  };

  // False for a NaN.
  HEARTH_FN static bool Within(double value, double bound) { return std::abs(value) <= bound; }
  HEARTH_FN static bool IsFinite(const Equation<double>& row) {
    return Within(row.lower, kGreatest) && Within(row.diagonal, kGreatest) &&
           Within(row.upper, kGreatest) && Within(row.right, kGreatest);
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
    return {row.diagonal, row.upper, row.right, 0, 0, row.diagonal == 0, !IsFinite(row)};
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
