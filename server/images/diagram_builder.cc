#include "server/images/diagram_builder.h"

#include <algorithm>
#include <span>
#include <utility>

#include "server/engine/instructions/bdd_graph.h"

namespace hearth::server::images {
namespace {

// The most host memory that planning takes for each node or function.
constexpr uint64_t kPlanBytesPerRow = 256;
// An edge has 31 bits for a node, and so has a plan's literal for a signal, of which a node may
// take four.
constexpr uint64_t kMostDiagramNodes = (uint64_t{1} << 31) - 1;
constexpr uint64_t kMostRowsInPart = uint64_t{1} << 28;

struct StoredNode {
  uint32_t variable;
  uint32_t low;
  uint32_t high;
};

struct DiagramPart {
  // How many nodes the earlier parts have.
  uint64_t earlier;
  std::vector<StoredNode> nodes;
  std::vector<uint32_t> edges;
};

// Checks every edge, and returns the nodes of earlier parts that they lead to, in rising order.
absl::StatusOr<std::vector<uint32_t>> FindInputs(const DiagramPart& part, uint64_t variable_count) {
  std::vector<uint32_t> inputs;
  uint64_t known = part.earlier;
  const auto follow = [&](uint32_t edge) {
    const uint32_t node = edge / 2;
    if (node > known) return Malformed("an edge leads to node ", node, ", which has yet to come");
    if (node != 0 && node <= part.earlier) inputs.push_back(node);
    return absl::OkStatus();
  };
  for (const StoredNode& node : part.nodes) {
    if (node.variable >= variable_count) {
      return Malformed("node ", known + 1, " tests variable ", node.variable,
                       ", but the manager has ", variable_count);
    }
    HEARTH_RETURN_IF_ERROR(follow(node.low));
    HEARTH_RETURN_IF_ERROR(follow(node.high));
    ++known;
  }
  for (const uint32_t edge : part.edges) HEARTH_RETURN_IF_ERROR(follow(edge));
  std::ranges::sort(inputs);
  inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
  return inputs;
}

// A diagram that breaks its order could be far larger than its record. Its edges have been checked.
absl::Status AppendLevels(const DiagramPart& part, std::span<const uint32_t> levels,
                          std::vector<uint32_t>& node_levels) {
  for (const StoredNode& node : part.nodes) {
    const uint32_t level = node.variable < levels.size() ? levels[node.variable] : node.variable;
    for (const uint32_t child : {node.low / 2, node.high / 2}) {
      if (child == 0 || node_levels[child - 1] > level) continue;
      return Malformed("node ", node_levels.size() + 1, " is not above its child ", child,
                       " in the order");
    }
    node_levels.push_back(level);
  }
  return absl::OkStatus();
}

// Its outputs are the part's functions, and then its nodes if they are to be kept.
Value PlanPart(const DiagramPart& part, std::span<const uint32_t> inputs, uint64_t variable_count,
               bool keeps_nodes) {
  using Literal = BddGraph::Literal;
  const size_t size = part.nodes.size();
  BddGraph graph(inputs.size(), {.cubes = std::min<size_t>(size, variable_count), .ites = size});
  std::vector<Literal> built;
  const auto literal_of = [&](uint32_t edge) -> Literal {
    const uint32_t node = edge / 2;
    if (node == 0) return edge;
    if (node > part.earlier) return built[node - part.earlier - 1] ^ (edge % 2);
    return 2 * (1 + (std::ranges::lower_bound(inputs, node) - inputs.begin())) + edge % 2;
  };
  for (const StoredNode& node : part.nodes) {
    const uint32_t variable = 2 * node.variable;
    built.push_back(
        graph.Ite(graph.Cube({&variable, 1}), literal_of(node.high), literal_of(node.low)));
  }
  std::vector<Literal> outputs(part.edges.size());
  std::ranges::transform(part.edges, outputs.begin(), literal_of);
  if (keeps_nodes) outputs.insert(outputs.end(), built.begin(), built.end());
  return std::move(graph).Finish(outputs);
}

}  // namespace

absl::Status DiagramBuilder::Add(const records::Diagram& diagram, uint64_t variable_count,
                                 std::span<const uint32_t> levels) {
  if (!diagram.has_order() && !open_) return Malformed("a diagram's first part has no order");
  DiagramPart part{.earlier = nodes_.size()};
  HEARTH_ASSIGN_OR_RETURN(part.nodes, ReadColumn<StoredNode>("nodes", diagram.nodes()));
  HEARTH_ASSIGN_OR_RETURN(const auto ids, ReadColumn<uint64_t>("members", diagram.members()));
  HEARTH_ASSIGN_OR_RETURN(part.edges, ReadColumn<uint32_t>("edges", diagram.edges(), ids.size()));
  const uint64_t rows = part.nodes.size() + ids.size();
  if (rows > kMostRowsInPart || part.earlier + part.nodes.size() > kMostDiagramNodes) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a diagram has at most ", kMostDiagramNodes,
                 " nodes, and a part of one ", kMostRowsInPart);
  }
  const uint64_t kept = diagram.continued() ? part.nodes.size() : 0;
  Charge planning(site_.host_memory);
  HEARTH_RETURN_IF_ERROR(Pay(planning, rows * kPlanBytesPerRow));
  HEARTH_RETURN_IF_ERROR(Pay(charge_, kept * (sizeof(uint64_t) + sizeof(uint32_t))));

  HEARTH_ASSIGN_OR_RETURN(const std::vector<uint32_t> inputs, FindInputs(part, variable_count));
  HEARTH_RETURN_IF_ERROR(AppendLevels(part, levels, node_levels_));
  std::string input_handles;
  for (const uint32_t node : inputs) Append(input_handles, nodes_[node - 1]);
  const Value functions = HostValue(kU64, std::move(input_handles));
  const Value plan = PlanPart(part, inputs, variable_count, diagram.continued());
  HEARTH_ASSIGN_OR_RETURN(
      const std::vector<Value> outputs,
      site_.workshop.Call(
          members_.owner(),
          {.opcode = kernels::Opcode::kBddBuild,
           .operands = {Given("inputs", functions), Given("plan", plan, kernels::Shape::kWhole)},
           .outputs = {{kU64, ids.size() + kept}},
           .lengthy = true}));

  const auto handles = Unpack<uint64_t>(site_.workshop.Read(outputs.front()));
  for (size_t i = 0; i < ids.size(); ++i) HEARTH_RETURN_IF_ERROR(members_.Put(ids[i], handles[i]));
  const auto new_nodes = std::span(handles).subspan(ids.size());
  nodes_.insert(nodes_.end(), new_nodes.begin(), new_nodes.end());
  open_ = true;
  if (!diagram.continued()) End();
  return absl::OkStatus();
}

void DiagramBuilder::End() {
  ReleaseMembers(*members_.owner(), std::exchange(nodes_, {}));
  node_levels_ = std::vector<uint32_t>();
  charge_.Refund(charge_.amount());
  open_ = false;
}

}  // namespace hearth::server::images
