// BddManager's methods that turn functions into a Diagram, and back.
#include <hearth/bdd.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/failure.h"

namespace hearth {
namespace {

using internal::CallBudget;

// What a node adds to a build at most: a gate, three fan-ins, three inputs and an output.
constexpr uint64_t kItemsPerNode = 8;
// Larger builds would save round trips, and take more of the daemon's host memory to plan.
constexpr uint64_t kMostNodesPerBuild = 1 << 20;

template <typename... Parts>
absl::Status OutOfRange(const Parts&... parts) {
  return internal::Fail(absl::StatusCode::kOutOfRange, Reason::kOutOfRange, absl::StrCat(parts...));
}

absl::Status Check(const Diagram& diagram, uint32_t variable_count) {
  for (size_t i = 0; i < diagram.nodes.size(); ++i) {
    const Diagram::Node& node = diagram.nodes[i];
    if (node.variable >= variable_count) {
      return OutOfRange("node ", i + 1, " of the diagram tests variable ", node.variable,
                        ", but the manager has ", variable_count);
    }
    if (const uint32_t child = std::max(node.low, node.high) / 2; child > i) {
      return OutOfRange("node ", i + 1, " of the diagram has an edge to node ", child,
                        ", which is not an earlier one");
    }
  }
  for (size_t i = 0; i < diagram.roots.size(); ++i) {
    if (diagram.roots[i] / 2 > diagram.nodes.size()) {
      return OutOfRange("root ", i, " of the diagram is node ", diagram.roots[i] / 2,
                        ", but there are ", diagram.nodes.size());
    }
  }
  return absl::OkStatus();
}

// Builds a checked diagram in parts. Its entries are its nodes and then its roots, and a part is a
// range of them. A node that a later part needs is an output of its own, and an input of that one.
class Importer {
 public:
  Importer(const BddManager& manager, const Diagram& diagram, size_t part_size)
      : manager_(manager),
        diagram_(diagram),
        part_size_(part_size),
        entries_(diagram.nodes.size() + diagram.roots.size()),
        needed_later_(diagram.nodes.size()),
        signals_(diagram.nodes.size()),
        built_(diagram.nodes.size()) {}
  Importer(const Importer&) = delete;
  Importer& operator=(const Importer&) = delete;
  // After a failure, releases the roots that were built.
  ~Importer() { Functions::Adopt(manager_, std::move(roots_)); }

  absl::StatusOr<Functions> Run(const CallBudget& budget) && {
    HEARTH_CLIENT_TRY(MakeVariables(budget));
    for (size_t begin = 0; begin < entries_; begin += part_size_) {
      ForEachEarlierNode(PartAt(begin), [&](size_t node) { needed_later_[node] = true; });
    }
    for (size_t begin = 0; begin < entries_; begin += part_size_) {
      HEARTH_CLIENT_TRY(Build(PartAt(begin), budget));
    }
    return Functions::Adopt(manager_, std::exchange(roots_, {}));
  }

 private:
  // Places in `nodes` and in `roots`.
  struct Part {
    size_t first_node, end_node;
    size_t first_root, end_root;
  };

  Part PartAt(size_t begin) const {
    const size_t nodes = diagram_.nodes.size();
    const size_t end = std::min(begin + part_size_, entries_);
    return {std::min(begin, nodes), std::min(end, nodes), std::max(begin, nodes) - nodes,
            std::max(end, nodes) - nodes};
  }

  // Gives the place of each node outside the part that one of its edges leads to.
  template <typename Visit>
  void ForEachEarlierNode(const Part& part, Visit visit) const {
    const auto follow = [&](uint32_t edge) {
      if (edge / 2 != 0 && edge / 2 <= part.first_node) visit(edge / 2 - 1);
    };
    for (size_t i = part.first_node; i < part.end_node; ++i) {
      follow(diagram_.nodes[i].low);
      follow(diagram_.nodes[i].high);
    }
    for (size_t i = part.first_root; i < part.end_root; ++i) follow(diagram_.roots[i]);
  }

  absl::Status MakeVariables(const CallBudget& budget) {
    if (diagram_.nodes.empty()) return absl::OkStatus();
    std::vector<uint32_t> numbers(
        std::ranges::max(diagram_.nodes, {}, &Diagram::Node::variable).variable + 1);
    std::iota(numbers.begin(), numbers.end(), 0);
    HEARTH_CLIENT_LET(variables, manager_.Variables(numbers, budget.rest()));
    variables_ = std::move(variables);
    return absl::OkStatus();
  }

  // Returns the circuit, and fills `inputs`. Its outputs are the nodes needed later, then the
  // roots.
  Circuit Lower(const Part& part, std::vector<Handle>& inputs) {
    const auto add_input = [&](Signal& signal, Handle function) {
      if (signal != Signal{}) return;
      signal = Circuit::Input(inputs.size());
      inputs.push_back(function);
    };
    std::vector<Signal> tests(variables_.size());
    for (size_t i = part.first_node; i < part.end_node; ++i) {
      const uint32_t variable = diagram_.nodes[i].variable;
      add_input(tests[variable], variables_.handles()[variable]);
    }
    ForEachEarlierNode(part, [&](size_t node) { add_input(signals_[node], built_[node]); });

    Circuit circuit(inputs.size());
    const auto signal_of = [&](uint32_t edge) {
      if (edge / 2 == 0) return Circuit::Constant(edge == 1);
      return Signal{signals_[edge / 2 - 1].literal ^ (edge % 2)};
    };
    for (size_t i = part.first_node; i < part.end_node; ++i) {
      const Diagram::Node& node = diagram_.nodes[i];
      signals_[i] = circuit.Ite(tests[node.variable], signal_of(node.high), signal_of(node.low));
      if (needed_later_[i]) circuit.AddOutput(signals_[i]);
    }
    for (size_t i = part.first_root; i < part.end_root; ++i) {
      circuit.AddOutput(signal_of(diagram_.roots[i]));
    }
    ForEachEarlierNode(part, [&](size_t node) { signals_[node] = {}; });
    std::fill_n(signals_.data() + part.first_node, part.end_node - part.first_node, Signal{});
    return circuit;
  }

  absl::Status Build(const Part& part, const CallBudget& budget) {
    std::vector<Handle> inputs;
    const Circuit circuit = Lower(part, inputs);
    Program program;
    const ResultRef made = program.BddBuild(manager_, circuit, inputs);
    HEARTH_CLIENT_LET(outputs, manager_.client().Run(program, budget.rest()).Get<Handle>(made));
    auto output = outputs.begin();
    for (size_t i = part.first_node; i < part.end_node; ++i) {
      if (needed_later_[i]) built_[i] = *output++;
    }
    roots_.insert(roots_.end(), output, outputs.end());
    held_.push_back(Functions::Adopt(manager_, {outputs.begin(), output}));
    return absl::OkStatus();
  }

  const BddManager& manager_;
  const Diagram& diagram_;
  const size_t part_size_;
  const size_t entries_;
  std::vector<bool> needed_later_;
  // Each node's signal in the circuit being made, and false for those that are not in it.
  std::vector<Signal> signals_;
  Functions variables_;
  // The functions of the nodes that are needed later, and their owners.
  std::vector<Handle> built_;
  std::vector<Functions> held_;
  std::vector<Handle> roots_;
};

}  // namespace

absl::StatusOr<Diagram> BddManager::Export(const Functions& functions,
                                           const CallOptions& call) const {
  Program program;
  const Program::DiagramRefs refs = program.BddExport(*this, functions);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(words, results.View<uint32_t>(refs.nodes));
  HEARTH_CLIENT_LET(roots, results.Get<uint32_t>(refs.roots));
  HEARTH_CLIENT_LET(order, results.Get<uint32_t>(refs.order));
  std::vector<Diagram::Node> nodes(words.size() / 3);
  for (size_t i = 0; i < nodes.size(); ++i) {
    nodes[i] = {words[3 * i], words[3 * i + 1], words[3 * i + 2]};
  }
  return Diagram{std::move(nodes), std::move(roots), std::move(order)};
}

absl::StatusOr<Functions> BddManager::Import(const Diagram& diagram,
                                             const CallOptions& call) const {
  const CallBudget budget(call);
  HEARTH_CLIENT_LET(variable_count, AddVariables(0, call));
  HEARTH_CLIENT_TRY(Check(diagram, variable_count));
  HEARTH_CLIENT_LET(info, client().Info());
  const uint64_t part_size =
      std::clamp<uint64_t>(info.limits["bdd_build_items"] / kItemsPerNode, 1, kMostNodesPerBuild);
  return Importer(*this, diagram, part_size).Run(budget);
}

}  // namespace hearth
