// Program's builders for the searches: selections, graphs, grids and knapsacks.
#include <hearth/program.h>

#include <algorithm>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;
using internal::kNumberBytes;
using internal::kWordBytes;

// Finishes an instruction on a selection that gives `columns` values for each row of `queries`.
template <typename Wire>
ResultRef Query(Draft& draft, const StructureRef& selection, Wire& wire, Draft::Binding queries,
                uint32_t columns) {
  draft.Set(selection, wire.mutable_selection());
  return draft.Result({draft.SetBatch({queries}), columns * kWordBytes});
}

template <typename Wire>
void SetSource(Draft& draft, const StructureRef& graph, const Operand& source, Wire* wire) {
  draft.Set(graph, wire->mutable_graph());
  draft.SetList(source, wire->mutable_source());
}

// Returns an upper bound on the number of rows.
uint64_t SetRoutes(Draft& draft, const StructureRef& grid, const Operand& starts,
                   const Operand& goals, v1::GridRoutes& wire) {
  draft.Set(grid, wire.mutable_grid());
  return draft.SetBatch({{starts, wire.mutable_starts()}, {goals, wire.mutable_goals()}});
}

}  // namespace

ResultRef Program::SelectionCreate(ElementType key_type, const Operand& keys, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_selection_create();
  wire.set_key_type(static_cast<v1::ElementType>(key_type));
  draft_->SetList(keys, wire.mutable_keys());
  return draft_->SmallResult();
}

Program::IntervalRefs Program::SelectionImprove(const StructureRef& selection, const Operand& ranks,
                                                Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_selection_improve();
  return Columns<IntervalRefs>(Query(*draft_, selection, wire, {ranks, wire.mutable_ranks()}, 2));
}

ResultRef Program::SelectionSelect(const StructureRef& selection, const Operand& ranks,
                                   Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_selection_select();
  return Query(*draft_, selection, wire, {ranks, wire.mutable_ranks()}, 1);
}

ResultRef Program::SelectionQuantiles(const StructureRef& selection, const Operand& fractions,
                                      Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_selection_quantiles();
  return Query(*draft_, selection, wire, {fractions, wire.mutable_fractions()}, 1);
}

Program::RankRefs Program::SelectionRank(const StructureRef& selection, const Operand& keys,
                                         Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_selection_rank();
  return Columns<RankRefs>(Query(*draft_, selection, wire, {keys, wire.mutable_keys()}, 2));
}

Program::IntervalRefs Program::SelectionIntervals(const StructureRef& selection,
                                                  Delivery delivery) {
  draft_->Set(selection, draft_->Add(delivery).mutable_selection_intervals()->mutable_selection());
  return Columns<IntervalRefs>(draft_->UnboundedResult());
}

Program::IntervalRefs Program::SelectionIntervals(const StructureRef& selection,
                                                  const Operand& cells, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_selection_intervals();
  return Columns<IntervalRefs>(Query(*draft_, selection, wire, {cells, wire.mutable_cells()}, 2));
}

ResultRef Program::GraphCreate(uint32_t vertices, const Operand& tails, const Operand& heads,
                               const Operand& weights, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_graph_create();
  wire.set_vertices(vertices);
  draft_->SetBatch({{tails, wire.mutable_tails()},
                    {heads, wire.mutable_heads()},
                    {weights, wire.mutable_weights()}});
  return draft_->SmallResult();
}

Program::SummaryRefs Program::GraphSummary(const StructureRef& graph, const Operand& source) {
  SetSource(*draft_, graph, source, draft_->Add().mutable_graph_summary());
  return Columns<SummaryRefs>(draft_->SmallResult());
}

Program::DistanceRefs Program::GraphDistances(const StructureRef& graph, const Operand& source,
                                              Delivery delivery) {
  SetSource(*draft_, graph, source, draft_->Add(delivery).mutable_graph_distances());
  return Columns<DistanceRefs>(draft_->UnboundedResult());
}

Program::PathRefs Program::GraphPaths(const StructureRef& graph, const Operand& sources,
                                      const Operand& targets, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_graph_paths();
  draft_->Set(graph, wire.mutable_graph());
  draft_->SetBatch({{sources, wire.mutable_sources()}, {targets, wire.mutable_targets()}});
  return Columns<PathRefs>(draft_->UnboundedResult());
}

ResultRef Program::GridCreate(uint32_t width, uint32_t height, const Operand& terrain,
                              Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_grid_create();
  wire.set_width(width);
  wire.set_height(height);
  draft_->SetList(terrain, wire.mutable_terrain());
  return draft_->SmallResult();
}

Program::RouteRefs Program::GridRoutes(const StructureRef& grid, const Operand& starts,
                                       const Operand& goals, Delivery delivery) {
  SetRoutes(*draft_, grid, starts, goals, *draft_->Add(delivery).mutable_grid_routes());
  return Columns<RouteRefs>(draft_->UnboundedResult());
}

ResultRef Program::GridLengths(const StructureRef& grid, const Operand& starts,
                               const Operand& goals, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_grid_routes();
  wire.set_lengths_only(true);
  return draft_->Result({SetRoutes(*draft_, grid, starts, goals, wire), kWordBytes});
}

ResultRef Program::GridExplored(const StructureRef& grid, const Operand& start, const Operand& goal,
                                Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_grid_explored();
  draft_->Set(grid, wire.mutable_grid());
  draft_->SetList(start, wire.mutable_start());
  draft_->SetList(goal, wire.mutable_goal());
  return draft_->UnboundedResult();
}

Program::PackingRefs Program::KnapsackSolve(const Operand& profits, const Operand& weights,
                                            uint64_t capacity, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_knapsack_solve();
  wire.set_capacity(capacity);
  const uint64_t items =
      draft_->SetBatch({{profits, wire.mutable_profits()}, {weights, wire.mutable_weights()}});
  return Columns<PackingRefs>(
      draft_->Result({std::max<uint64_t>(items, 1), kWordBytes + kNumberBytes}));
}

}  // namespace hearth
