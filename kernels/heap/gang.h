// Small inserts, or small deletes, that follow each other in a job run as one batch, whoever sent
// them. Only those that cannot fail on their own join, so each gets the result that it would alone.
#pragma once

#include "kernels/combinators/search.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::heap {

// The running instruction, and those fused with it. Their rows are numbered in one run.
class Gang {
 public:
  // The size of an instruction that cannot join.
  static constexpr Index kUnfit = Index{1} << 48;

  struct Seat {
    const Instruction& instruction;
    Index row;
  };

  HEARTH_FN explicit Gang(Frame frame)
      : first_(&frame.instruction()), others_(frame.progress().fused) {}

  HEARTH_FN bool is_alone() const { return others_ == 0; }
  HEARTH_FN Index rows() const { return first_[others_].first_row + first_[others_].rows; }

  HEARTH_FN Seat operator[](Index row) const {
    const Instruction& own =
        first_[PartitionPoint(others_, [&](uint32_t i) { return first_[i + 1].first_row <= row; })];
    return {own, row - own.first_row};
  }

 private:
  const Instruction* first_;
  uint32_t others_;
};

// Forms the gang, if the instruction has yet to change anything. size(instruction) gives its rows,
// or kUnfit, and may not trust operands that are earlier results. seat(instruction, before, rows)
// is called for each member, and sets its `first_row`, `rows` and any outputs known beforehand.
template <typename Size, typename Seat>
HEARTH_FN void FormGang(Team team, Frame frame, Size size, Seat seat) {
  Progress& progress = frame.progress();
  Instruction* first = &frame.instruction();
  const uint32_t left = frame.job().count - frame.job().next;
  if (progress.tried_fusing || progress.committed) return;
  if (left == 1 || first[1].opcode != first->opcode) return;
  // A larger one keeps the grid busy by itself, and may be cancelled by itself.
  const Index most_rows = Index{16} * team.tuning().block_items;
  const auto fit_size = [&](Index i) {
    const Index rows = first[i].opcode == first->opcode ? size(first[i]) : Index{Gang::kUnfit};
    return rows <= most_rows ? rows : Index{Gang::kUnfit};
  };
  if (fit_size(0) == Gang::kUnfit) return;
  Scan(team, left, Index{0}, fit_size, Plus{}, [&](Index i, Index before, Index rows) {
    if (before + rows >= Gang::kUnfit) return;
    seat(first[i], before, rows);
    AtomicMax(progress.fused, static_cast<uint32_t>(i));
  });
  team.Once([&] { progress.tried_fusing = true; });
}

}  // namespace hearth::kernels::heap
