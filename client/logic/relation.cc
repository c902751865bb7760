#include "client/logic/relation.h"

#include <algorithm>
#include <optional>

#include "client/logic/cluster.h"
#include "client/logic/schedule.h"
#include "client/status_macros.h"

namespace hearth::logic {
namespace {

absl::StatusOr<std::vector<Support>> SupportsOf(Workspace& workspace,
                                                const std::vector<Handle>& functions,
                                                uint32_t variable_count) {
  Program program = workspace.NewProgram();
  const Program::SupportRefs refs = program.BddSupport(workspace.manager(), functions);
  const Results results = workspace.Run(program);
  HEARTH_CLIENT_LET(counts, results.View<uint32_t>(refs.counts));
  HEARTH_CLIENT_LET(variables, results.View<uint32_t>(refs.variables));
  std::vector<Support> supports;
  const uint32_t* begin = variables.data();
  for (const uint32_t count : counts) {
    supports.emplace_back(begin, std::lower_bound(begin, begin + count, variable_count));
    begin += count;
  }
  return supports;
}

Circuit Conjunction(uint32_t input_count) {
  Circuit circuit(input_count);
  std::vector<Signal> inputs(input_count);
  for (uint32_t i = 0; i < input_count; ++i) inputs[i] = Circuit::Input(i);
  circuit.AddOutput(circuit.And(inputs));
  return circuit;
}

}  // namespace

absl::StatusOr<Relation> Relation::Create(Workspace& workspace, const StateVariables& variables,
                                          const std::vector<Handle>& parts,
                                          uint64_t cluster_nodes) {
  Relation relation(workspace, variables, parts);
  if (parts.empty()) return relation;
  workspace.Report(Stage::kClustering);
  const uint32_t input_count = variables.inputs.size();
  const uint32_t variable_count = input_count + variables.latches.size();
  HEARTH_CLIENT_LET(supports, SupportsOf(workspace, parts, variable_count));
  HEARTH_CLIENT_LET(schedule, Schedule(supports, input_count, variable_count, workspace.job()));
  std::vector<Cluster> scheduled;
  scheduled.reserve(schedule.size());
  for (const uint32_t part : schedule) {
    scheduled.push_back({parts[part], std::move(supports[part])});
  }
  HEARTH_CLIENT_LET(clusters, JoinParts(workspace, scheduled, input_count, cluster_nodes));

  // A latch that no cluster reads is still in the set of states, and goes with the first.
  Support& first = clusters.front().support;
  first.insert(first.end(), variables.latches.begin(), variables.latches.end());
  relation.factors_.resize(clusters.size());
  std::vector<bool> read_later(variable_count);
  for (size_t i = clusters.size(); i-- > 0;) {
    relation.factors_[i].cluster = clusters[i].function;
    for (const uint32_t variable : clusters[i].support) {
      if (!read_later[variable]) relation.factors_[i].last_read.push_back(variable);
      read_later[variable] = true;
    }
  }
  return relation;
}

ResultRef Relation::AddImage(Program& program, const Operand& states) const {
  const BddManager& manager = workspace_->manager();
  std::optional<ResultRef> product;
  const auto so_far = [&] { return product ? Operand(*product) : states; };
  const auto advance = [&](ResultRef next) {
    if (product) program.BddRelease(manager, *product);
    product = next;
  };
  for (const Factor& factor : factors_) {
    advance(program.BddAndExists(manager, so_far(), factor.cluster, factor.last_read,
                                 Delivery::kDiscard));
  }
  advance(program.BddRename(manager, so_far(), variables_->next_latches, variables_->latches,
                            Delivery::kDiscard));
  return *product;
}

absl::StatusOr<Relation::Move> Relation::Predecessor(Handle states,
                                                     const std::vector<uint8_t>& target) const {
  const BddManager& manager = workspace_->manager();
  Program program = workspace_->NewProgram();
  const auto arriving = [&](const Operand& functions) {
    return program.BddCofactor(manager, functions, variables_->next_latches, target,
                               Delivery::kDiscard);
  };
  Operand sources = states;
  for (const Factor& factor : factors_) {
    sources = program.BddApply(manager, BddOperator::kAnd, sources, arriving(factor.cluster),
                               Delivery::kDiscard);
  }
  const ResultRef latches = program.BddPick(manager, sources, variables_->latches).assignments;
  // The clusters have lost some inputs, so those come from the parts.
  const ResultRef conditions = program.BddCofactor(manager, arriving(parts_), variables_->latches,
                                                   latches, Delivery::kDiscard);
  const ResultRef all =
      program.BddBuild(manager, Conjunction(parts_.size()), conditions, Delivery::kDiscard);
  const ResultRef inputs = program.BddPick(manager, all, variables_->inputs).assignments;
  return Move::From(workspace_->Run(program), latches, inputs);
}

absl::StatusOr<Relation::Move> Relation::Move::From(const Results& results, ResultRef latches,
                                                    ResultRef inputs) {
  HEARTH_CLIENT_LET(latch_values, results.Get<uint8_t>(latches));
  HEARTH_CLIENT_LET(input_values, results.Get<uint8_t>(inputs));
  return Move{std::move(latch_values), std::move(input_values)};
}

}  // namespace hearth::logic
