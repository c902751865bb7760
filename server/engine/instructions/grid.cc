// The host half of the instructions on grids.
#include "kernels/grid/layout.h"
#include "server/engine/instructions.h"

namespace hearth::server {
namespace {

using kernels::Opcode;
using kernels::Shape;

constexpr v1::StructureKind kGrid = v1::STRUCTURE_KIND_GRID;

class Grid final : public MachineStructure {
 public:
  Grid(Device& device, Metrics& metrics, uint32_t width, uint32_t height, Block header)
      : MachineStructure(device, metrics, kGrid, {}, kernels::grid::PackShape(width, height),
                         std::move(header)),
        width_(width),
        height_(height) {}

  void Describe(v1::NameInfo& info) const override {
    info.set_length(uint64_t{width_} * height_);
    info.set_width(width_);
  }

 private:
  uint32_t width_;
  uint32_t height_;
};

// Searches run side by side in no more than half of the memory that is free.
std::array<uint64_t, kernels::kMaxImmediates> SearchImmediates(const Execution& execution,
                                                               bool lengths_only) {
  Device& device = execution.services().device;
  std::array<uint64_t, kernels::kMaxImmediates> immediates{};
  immediates[kernels::grid::kLengthsOnlyImmediate] = lengths_only ? 1 : 0;
  immediates[kernels::grid::kBlocksImmediate] = device.traits().blocks;
  immediates[kernels::grid::kBudgetImmediate] = device.memory().available() / 2;
  return immediates;
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::GridCreate& op) {
  const uint64_t cells = uint64_t{op.width()} * op.height();
  if (cells == 0) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a grid's width and height must be at least 1");
  }
  if (cells > kernels::grid::kMostCells) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a grid has at most ", kernels::grid::kMostCells,
                 " cells, not ", op.width(), " by ", op.height());
  }
  HEARTH_ASSIGN_OR_RETURN(const Value* terrain, execution.ReadNow({"terrain", kU8, &op.terrain()}));
  if (terrain->length != cells) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column terrain has ", terrain->length,
                 " rows, but a grid of ", op.width(), " by ", op.height(), " has ", cells,
                 " cells");
  }
  HEARTH_ASSIGN_OR_RETURN(auto structure, execution.Create<Grid>(kGrid, op.width(), op.height()));
  const auto grid = execution.lease().AccessTo(std::move(structure));
  HEARTH_RETURN_IF_ERROR(execution.Emit(
      grid, {.opcode = Opcode::kGridLoad, .operands = {{"terrain", kU8, &op.terrain(), terrain}}}));
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  execution.AddHandleResult(grid);
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::GridRoutes& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto grid, execution.Find(op.grid(), kGrid));
  const bool lengths_only = op.lengths_only();
  return execution.Emit(
      grid, {.opcode = Opcode::kGridRoutes,
             .operands = {{"starts", kU32, &op.starts()}, {"goals", kU32, &op.goals()}},
             .outputs = {{kF64},
                         {kU64, lengths_only ? std::optional<uint64_t>(0) : std::nullopt},
                         {kU32, lengths_only ? 0 : kMostElements}},
             .immediates = SearchImmediates(execution, lengths_only),
             .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::GridExplored& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto grid, execution.Find(op.grid(), kGrid));
  return execution.Emit(grid, {.opcode = Opcode::kGridExplored,
                               .operands = {{"start", kU32, &op.start(), nullptr, Shape::kRepeat},
                                            {"goal", kU32, &op.goal(), nullptr, Shape::kRepeat}},
                               .outputs = {{kU32, kMostElements}},
                               .immediates = SearchImmediates(execution, false),
                               .lengthy = true});
}

}  // namespace hearth::server
