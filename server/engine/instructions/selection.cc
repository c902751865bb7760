// The host half of the instructions on selections.
#include "server/engine/instructions.h"
#include "server/engine/key_type.h"

namespace hearth::server {
namespace {

using kernels::KeyType;
using kernels::Opcode;

constexpr v1::StructureKind kSelection = v1::STRUCTURE_KIND_SELECTION;

class Selection final : public MachineStructure {
 public:
  Selection(Device& device, Metrics& metrics, v1::ElementType type, KeyType key_type,
            uint64_t cells, Block header)
      : MachineStructure(device, metrics, kSelection, type, static_cast<uint64_t>(key_type),
                         std::move(header)),
        cells_(cells) {}

  void Describe(v1::NameInfo& info) const override { info.set_length(cells_); }

  uint64_t cells() const { return cells_; }
  // Whether even one row may narrow so much that it must be possible to cancel it.
  bool lengthy() const { return cells_ > kBriefCells; }

 private:
  static constexpr uint64_t kBriefCells = 16 * 1024;

  uint64_t cells_;
};

const Selection& SelectionOf(const Access& access) {
  return static_cast<const Selection&>(*access.structure());
}

absl::Status IssueSelect(Execution& execution, const v1::StructureRef& ref,
                         const OperandSpec& places) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(ref, kSelection));
  const Selection& selection = SelectionOf(*access);
  return execution.Emit(access, {.opcode = Opcode::kSelectionSelect,
                                 .operands = {places},
                                 .outputs = {{selection.element_type()}},
                                 .immediates = {places.type == kF64},
                                 .lengthy = selection.lengthy()});
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::SelectionCreate& op) {
  const v1::ElementType type = op.key_type() == v1::ELEMENT_TYPE_UNSPECIFIED ? kU64 : op.key_type();
  HEARTH_ASSIGN_OR_RETURN(const KeyType key_type, ToKeyType(type));
  OperandSpec keys{"keys", type, &op.keys()};
  HEARTH_ASSIGN_OR_RETURN(keys.value, execution.ReadNow(keys));
  HEARTH_ASSIGN_OR_RETURN(
      auto selection, execution.Create<Selection>(kSelection, type, key_type, keys.value->length));
  const auto access = execution.lease().AccessTo(std::move(selection));
  HEARTH_RETURN_IF_ERROR(
      execution.Emit(access, {.opcode = Opcode::kSelectionLoad, .operands = {keys}}));
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  execution.AddHandleResult(access);
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::SelectionImprove& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.selection(), kSelection));
  return execution.Emit(access, {.opcode = Opcode::kSelectionImprove,
                                 .operands = {{"ranks", kU64, &op.ranks()}},
                                 .outputs = {{kU64}, {kU64}},
                                 .lengthy = SelectionOf(*access).lengthy()});
}

absl::Status Issue(Execution& execution, const v1::SelectionSelect& op) {
  return IssueSelect(execution, op.selection(), {"ranks", kU64, &op.ranks()});
}

absl::Status Issue(Execution& execution, const v1::SelectionQuantiles& op) {
  return IssueSelect(execution, op.selection(), {"fractions", kF64, &op.fractions()});
}

absl::Status Issue(Execution& execution, const v1::SelectionRank& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.selection(), kSelection));
  const Selection& selection = SelectionOf(*access);
  return execution.Emit(access, {.opcode = Opcode::kSelectionRank,
                                 .operands = {{"keys", selection.element_type(), &op.keys()}},
                                 .outputs = {{kU64}, {kU64}},
                                 .lengthy = selection.lengthy()});
}

absl::Status Issue(Execution& execution, const v1::SelectionIntervals& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.selection(), kSelection));
  if (op.has_cells()) {
    return execution.Emit(access, {.opcode = Opcode::kSelectionIntervals,
                                   .operands = {{"cells", kU64, &op.cells()}},
                                   .outputs = {{kU64}, {kU64}},
                                   .in_place = true});
  }
  const OutputSpec for_each_cell{.type = kU64, .most = SelectionOf(*access).cells()};
  return execution.Emit(access, {.opcode = Opcode::kSelectionIntervals,
                                 .outputs = {for_each_cell, for_each_cell},
                                 .in_place = true});
}

}  // namespace hearth::server
