// Program's builders for the instructions that steer it.
#include <hearth/program.h>

#include "absl/strings/str_cat.h"
#include "client/cpp/draft.h"
#include "client/cpp/failure.h"

namespace hearth {

ResultRef Program::Guard(const Operand& condition, Delivery delivery) {
  draft_->SetList(condition, draft_->Add(delivery).mutable_guard()->mutable_condition());
  return draft_->SmallResult();
}

Program::Variable Program::NewVariable(const Operand& initial) {
  auto& wire = *draft_->Add(Delivery::kDiscard).mutable_vector_part();
  return Variable(
      draft_->Result({draft_->SetList(initial, wire.mutable_values()), internal::kWordBytes}));
}

Program::Loop Program::BeginLoop() const { return Loop(size()); }

Program::LoopRefs Program::Repeat(Loop loop, const Operand& condition, uint64_t most_rounds,
                                  absl::Span<const Carry> carries, Delivery delivery) {
  const uint32_t end = size();
  auto& wire = *draft_->Add(delivery).mutable_repeat();
  wire.set_first(loop.first_);
  draft_->SetList(condition, wire.mutable_condition());
  wire.set_most_rounds(most_rounds);
  for (const auto& [variable, next] : carries) {
    if (variable.instruction >= loop.first_ || variable.instruction >= end ||
        next.instruction >= end) {
      draft_->Refuse(internal::FailArgument(absl::StrCat(
          "the Repeat at instruction ", end,
          " can carry only this program's results, to variables made before its BeginLoop")));
    }
    v1::Carry& carry = *wire.add_carries();
    internal::SetResult(next, carry.mutable_from());
    internal::SetResult(variable, carry.mutable_to());
  }
  const ResultRef rounds = draft_->SmallResult();
  if (draft_->status().ok()) draft_->AllowForCarries();
  return internal::Columns<LoopRefs>(rounds);
}

}  // namespace hearth
