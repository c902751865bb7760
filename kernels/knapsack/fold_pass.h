// Fold, as a part of an instruction that can pause.
#pragma once

#include "kernels/machine/pass.h"

namespace hearth::kernels::knapsack {

// Folds load(i) for each item into `sum`, and calls then(). Zeros are the operator's identity.
template <typename T, typename Load, typename Op, typename Then>
HEARTH_FN Step FoldPass(Team team, Frame frame, Items items, T& sum, Load load, Op op, Then then) {
  return ChunkedPass(
      team, frame, items, 1,
      [&](Index begin, Index end) {
        const T part = Fold(team, end - begin, T{}, [&](Index i) { return load(begin + i); }, op);
        team.Once([&] { sum = op(sum, part); });
      },
      then);
}

}  // namespace hearth::kernels::knapsack
