// The host half of the instructions on graphs.
#include "kernels/graph/sizes.h"
#include "server/engine/instructions.h"
#include "server/engine/job.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

constexpr v1::StructureKind kGraph = v1::STRUCTURE_KIND_GRAPH;

class Graph final : public MachineStructure {
 public:
  Graph(Device& device, Metrics& metrics, uint32_t vertices, Block header)
      : MachineStructure(device, metrics, kGraph, {}, vertices, std::move(header)) {}

  uint64_t vertices() const { return shape(); }
  void Describe(v1::NameInfo& info) const override { info.set_length(vertices()); }
};

OperandSpec OneSource(const v1::Column& source) {
  return {"source", kU32, &source, nullptr, kernels::Shape::kRepeat};
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::GraphCreate& op) {
  const Memory& memory = execution.services().device.memory();
  const uint64_t least_bytes = op.vertices() * kernels::graph::kBytesPerVertex;
  if (least_bytes > memory.limit()) return OutOfMemoryError(memory, least_bytes);
  HEARTH_ASSIGN_OR_RETURN(auto structure, execution.Create<Graph>(kGraph, op.vertices()));
  const auto graph = execution.lease().AccessTo(std::move(structure));
  HEARTH_RETURN_IF_ERROR(execution.Emit(graph, {.opcode = Opcode::kGraphLoad,
                                                .operands = {{"tails", kU32, &op.tails()},
                                                             {"heads", kU32, &op.heads()},
                                                             {"weights", kU64, &op.weights()}},
                                                .lengthy = true}));
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  execution.AddHandleResult(graph);
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::GraphSummary& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto graph, execution.Find(op.graph(), kGraph));
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a sum of distances cannot stay resident");
  }
  constexpr uint32_t kLimbs = kernels::graph::kSumLimbs;
  return execution.Emit(
      graph, {.opcode = Opcode::kGraphSummary,
              .operands = {OneSource(op.source())},
              .outputs = {kOneNumber, {.type = kU64, .most = kLimbs, .limbs = kLimbs}, kOneNumber},
              .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::GraphDistances& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto graph, execution.Find(op.graph(), kGraph));
  const uint64_t vertices = static_cast<const Graph&>(*graph->structure()).vertices();
  return execution.Emit(graph, {.opcode = Opcode::kGraphDistances,
                                .operands = {OneSource(op.source())},
                                .outputs = {{kU64, vertices}, {kU32, vertices}},
                                .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::GraphPaths& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto graph, execution.Find(op.graph(), kGraph));
  return execution.Emit(
      graph, {.opcode = Opcode::kGraphPaths,
              .operands = {{"sources", kU32, &op.sources()}, {"targets", kU32, &op.targets()}},
              .outputs = {{kU64}, {kU64}, {kU32, kMostElements}},
              .lengthy = true});
}

}  // namespace hearth::server
