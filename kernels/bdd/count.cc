// Node counts, exact model counts, and the uniform samples that those allow.
//
// A node's model count is over all the variables listed, which makes it half the sum of its two
// edges' counts, whatever levels they skip.
#include "kernels/bdd/listing.h"
#include "kernels/bdd/plan.h"
#include "kernels/bdd/recovery.h"
#include "kernels/bdd/variable_set.h"
#include "kernels/bdd/walk.h"

namespace hearth::kernels::bdd::count {
namespace {

enum Phase : uint32_t { kFill, kWalk };

struct Work {
  Binding binding;
  Listing listing;
  Walking walking;
};

// Reads an edge's model count, a limb at a time from the least significant.
class CountReader {
 public:
  HEARTH_FN CountReader(Frame frame, const ListedNodes& listed, Edge edge)
      : variables_(LengthOf(frame, 1)), negated_(edge.negated()) {
    if (edge.constant()) return;
    const Index limbs = CountLimbs(variables_);
    limbs_ =
        frame.region<const uint64_t>(kFoldRegion).Slice(listed.PositionOf(edge) * limbs, limbs);
  }

  HEARTH_FN uint64_t Limb(uint32_t limb) {
    const uint64_t own = limbs_.size() == 0 ? 0 : limbs_[limb];
    if (!negated_) return own;
    const uint64_t all = limb == variables_ / 64 ? uint64_t{1} << variables_ % 64 : 0;
    const uint64_t difference = all - own - (borrow_ ? 1 : 0);
    borrow_ = all < own || (all == own && borrow_);
    return difference;
  }

 private:
  Span<const uint64_t> limbs_;
  uint32_t variables_;
  bool negated_;
  bool borrow_ = false;
};

HEARTH_FN void WriteHalfSum(CountReader a, CountReader b, Span<uint64_t> half) {
  uint64_t carry = 0;
  uint64_t previous = 0;
  for (uint32_t limb = 0; limb < half.size(); ++limb) {
    const uint64_t first = a.Limb(limb);
    const uint64_t partial = first + b.Limb(limb);
    const uint64_t sum = partial + carry;
    carry = partial < first || sum < partial ? 1 : 0;
    if (limb != 0) half[limb - 1] = previous >> 1 | sum << 63;
    previous = sum;
  }
  half[half.size() - 1] = previous >> 1;
}

// Done when each listed node has its count.
HEARTH_OUTLINED_FN Step SumLevels(Team team, Frame frame, Work& work) {
  HEARTH_TRY(BindVariables(team, frame, work.binding, 1));
  HEARTH_TRY(ListNodes(team, frame, work.listing));
  const Index limbs = CountLimbs(LengthOf(frame, 1));
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kFoldRegion, work.listing.size() * limbs));
  const Span<uint64_t> counts = frame.region<uint64_t>(kFoldRegion);
  const ListedNodes listed(frame, work.listing);
  const VariableSet set(frame);
  return FoldPass(team, frame, work.listing, DivideUp(limbs, 8),
                  [&](Index position, const Node& node) {
                    if (!set.Has(node.level)) RejectUnlisted(frame, 1, node.level);
                    WriteHalfSum({frame, listed, node.low}, {frame, listed, node.high},
                                 counts.Slice(position * limbs, limbs));
                  });
}

HEARTH_FN Step CountModels(Team team, Frame frame, Work& work) {
  const Index limbs = CountLimbs(LengthOf(frame, 1));
  HEARTH_TRY(ReserveOutput(team, frame, 0, frame.rows() * limbs));
  HEARTH_TRY(SumLevels(team, frame, work));
  const ListedNodes listed(frame, work.listing);
  const Span<uint64_t> out = frame.output<uint64_t>(0);
  return MapPass(
      team, frame, {frame.rows(), DivideUp(limbs, 8)},
      [&](Index row) {
        CountReader count(frame, listed, FunctionAt(frame, 0, row));
        for (uint32_t limb = 0; limb < limbs; ++limb) out[row * limbs + limb] = count.Limb(limb);
      },
      [&] { frame.SetLength(0, frame.rows() * limbs); });
}

// The second count's share of the two, which are not both 0, as nearly as a double has it.
HEARTH_FN double Share(CountReader a, CountReader b, uint32_t limbs) {
  double first = 0;
  double second = 0;
  double scale = 1;
  for (uint32_t limb = 0; limb < limbs; ++limb) {
    const uint64_t from_a = a.Limb(limb);
    const uint64_t from_b = b.Limb(limb);
    scale *= 0x1p-64;
    if ((from_a | from_b) == 0) continue;
    first = first * scale + static_cast<double>(from_a);
    second = second * scale + static_cast<double>(from_b);
    scale = 1;
  }
  return second / (first + second);
}

// Word i of SplitMix64's stream, from a state that is itself mixed, so that near seeds differ.
HEARTH_FN uint64_t RandomWord(uint64_t seed, Index i) {
  const auto mix = [](uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  return mix(mix(seed) + (i + 1) * 0x9e3779b97f4a7c15);
}

// Each value has a random word of its own. Those that a walk skips are fair coins.
HEARTH_FN Step Sample(Team team, Frame frame, Work& work) {
  HEARTH_TRY(SumLevels(team, frame, work));
  const Index each = frame.immediate(0);
  const uint64_t seed = frame.immediate(1);
  const Index count = frame.rows() * each;
  const Index width = LengthOf(frame, 1);
  if (frame.progress().phase == kFill) {
    HEARTH_TRY(FillAssignmentsPass(
        team, frame, count, width, [&](Index i) { return RandomWord(seed, i) >> 63; },
        [&] { frame.progress().phase = kWalk; }));
  }
  const ListedNodes listed(frame, work.listing);
  const VariableSet set(frame);
  const Span<uint8_t> values = frame.output<uint8_t>(0);
  const auto step = [&](Index i, const Node& node, Walk& walk) {
    const double share = Share({frame, listed, node.Child(walk.at, false)},
                               {frame, listed, node.Child(walk.at, true)}, CountLimbs(width));
    const Index place = i * width + set.RowOf(node.level);
    const bool value = static_cast<double>(RandomWord(seed, place) >> 11) * 0x1p-53 < share;
    values[place] = value ? 1 : 0;
    walk.at = node.Child(walk.at, value);
  };
  HEARTH_TRY(WalkPass(
      team, frame, work.walking, {count, DivideUp(CountLimbs(width), 8)},
      [&](Index i) { return Walk{FunctionAt(frame, 0, i / each)}; }, step,
      [](Index /*i*/, Edge /*end*/) {}));
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) {
        if (FunctionAt(frame, 0, row) == Edge::False()) frame.Reject(Error::kNoModel, 0, row);
      },
      [&] { frame.SetLength(0, count * width); });
}

}  // namespace

HEARTH_FN Step NodeCountStep(Team team, Frame frame) {
  return RestartableStep<Listing>(team, frame, [&](Listing& listing) {
    HEARTH_TRY(FindNodes(team, frame, listing));
    team.Once([&] { frame.SetValue<uint64_t>(0, listing.size()); });
    return Step::kDone;
  });
}

HEARTH_FN Step ModelCountStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame,
                               [&](Work& work) { return CountModels(team, frame, work); });
}

HEARTH_FN Step SampleStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame, [&](Work& work) { return Sample(team, frame, work); });
}

}  // namespace hearth::kernels::bdd::count
