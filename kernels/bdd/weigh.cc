// Weighted model counts. Each node has a sum for itself and one for its negation, over the levels
// from its own down, so nothing is subtracted that the weights do not subtract.
#include <cmath>

#include "kernels/bdd/listing.h"
#include "kernels/bdd/recovery.h"
#include "kernels/bdd/variable_set.h"

namespace hearth::kernels::bdd::weigh {
namespace {

enum Phase : uint32_t { kCheck, kMultiply };

// Levels whose factors one thread multiplies in one step.
constexpr Level kFactorsPerStep = 128;

// A double with an exponent that 65,535 factors cannot overflow.
struct Wide {
  HEARTH_FN static Wide Of(double fraction, int32_t exponent = 0) {
    int shift = 0;
    fraction = frexp(fraction, &shift);
    return {fraction, exponent + shift};
  }
  HEARTH_FN double Narrow() const { return ldexp(fraction, exponent); }

  HEARTH_FN Wide operator*(Wide other) const {
    return Of(fraction * other.fraction, exponent + other.exponent);
  }
  HEARTH_FN Wide operator/(Wide other) const {
    return Of(fraction / other.fraction, exponent - other.exponent);
  }
  HEARTH_FN Wide operator+(Wide other) const {
    if (fraction == 0) return other;
    if (other.fraction == 0) return *this;
    const int32_t larger = Max(exponent, other.exponent);
    return Of(ldexp(fraction, exponent - larger) + ldexp(other.fraction, other.exponent - larger),
              larger);
  }

  double fraction;
  int32_t exponent;
};

// A level that an edge skips multiplies it by the sum of that variable's weights. This is about all
// the levels above one: the product of the sums that are not 0, and how many are.
struct Factors {
  Wide product;
  uint32_t zeros;
};

struct Sums {
  Wide of[2];
};

struct Work {
  Binding binding;
  Listing listing;
  // The levels that have their Factors.
  Level multiplied;
};

class Weights {
 public:
  HEARTH_FN Weights(Frame frame, const Listing& listing)
      : frame_(frame),
        listed_(frame, listing),
        factors_(frame.region<Factors>(kFactorRegion)),
        sums_(frame.region<Sums>(kFoldRegion)) {}

  // Of a level that is listed.
  HEARTH_FN Wide Weight(Level level, bool value) const {
    return Wide::Of(frame_.operand<double>(value ? 3 : 2)[VariableSet(frame_).RowOf(level)]);
  }

  HEARTH_FN void Multiply(Level level) const {
    Factors factors = level == 0 ? Factors{Wide::Of(1), 0} : factors_[level - 1];
    if (level != 0 && VariableSet(frame_).Has(level - 1)) {
      const Wide sum = Weight(level - 1, false) + Weight(level - 1, true);
      if (sum.fraction == 0) {
        ++factors.zeros;
      } else {
        factors.product = factors.product * sum;
      }
    }
    factors_[level] = factors;
  }

  // An edge's sum over the levels from `level` down.
  HEARTH_OUTLINED_FN Wide From(Level level, Edge edge) const {
    const Factors above = factors_[level];
    const Factors through =
        factors_[edge.constant() ? VariableCount(frame_) : listed_.LevelOf(edge)];
    if (edge == Edge::False() || through.zeros != above.zeros) return {};
    const Wide skipped = through.product / above.product;
    return edge.constant() ? skipped
                           : skipped * sums_[listed_.PositionOf(edge)].of[edge.negated() ? 1 : 0];
  }

  HEARTH_FN void Add(Index position, const Node& node) const {
    for (int side = 0; side < 2; ++side) {
      sums_[position].of[side] =
          Weight(node.level, false) * From(node.level + 1, node.low ^ (side != 0)) +
          Weight(node.level, true) * From(node.level + 1, node.high ^ (side != 0));
    }
  }

 private:
  Frame frame_;
  ListedNodes listed_;
  Span<Factors> factors_;
  Span<Sums> sums_;
};

HEARTH_FN Step Weigh(Team team, Frame frame, Work& work) {
  HEARTH_TRY(BindVariables(team, frame, work.binding, 1));
  if (frame.progress().phase == kCheck) {
    const auto check = [&](Index row) {
      for (int operand = 2; operand < 4; ++operand) {
        if (!std::isfinite(frame.operand<double>(operand)[row])) {
          frame.Reject(Error::kNotFinite, operand, row);
        }
      }
    };
    HEARTH_TRY(MapPass(team, frame, LengthOf(frame, 1), check,
                       [&] { frame.progress().phase = kMultiply; }));
  }
  const Level levels = VariableCount(frame) + 1;
  HEARTH_TRY(ReserveOutput(team, frame, 0, frame.rows()));
  HEARTH_TRY(ListNodes(team, frame, work.listing));
  HEARTH_TRY(Reserve<Factors>(team, frame, kFactorRegion, levels));
  HEARTH_TRY(Reserve<Sums>(team, frame, kFoldRegion, work.listing.size()));
  const Weights weights(frame, work.listing);
  if (work.multiplied != levels) {
    // In order, so that the rounding is the same on every team.
    team.Once([&] {
      const Level end = Min(levels, work.multiplied + kFactorsPerStep);
      for (Level level = work.multiplied; level < end; ++level) weights.Multiply(level);
      work.multiplied = end;
    });
    return Step::kMore;
  }
  const VariableSet set(frame);
  HEARTH_TRY(FoldPass(team, frame, work.listing, 4, [&](Index position, const Node& node) {
    if (set.Has(node.level)) {
      weights.Add(position, node);
    } else {
      RejectUnlisted(frame, 1, node.level);
    }
  }));
  // Adding 0 makes a negative zero positive.
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) {
        frame.output<double>(0)[row] = weights.From(0, FunctionAt(frame, 0, row)).Narrow() + 0.0;
      },
      [&] { frame.SetLength(0, frame.rows()); });
}

}  // namespace

HEARTH_FN Step WeighStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame, [&](Work& work) { return Weigh(team, frame, work); });
}

}  // namespace hearth::kernels::bdd::weigh
