// The protocol's instructions. A row names the field of v1::Instruction and its message; dispatch,
// Info and the metrics follow from it. Each has an `Issue`, its host half, in instructions/.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/engine/execution.h"

#define HEARTH_INSTRUCTIONS(X)               \
  X(open, Open)                              \
  X(bind, Bind)                              \
  X(drop, Drop)                              \
  X(release, Release)                        \
  X(vector_create, VectorCreate)             \
  X(vector_write, VectorWrite)               \
  X(vector_read, VectorRead)                 \
  X(queue_create, QueueCreate)               \
  X(queue_insert, QueueInsert)               \
  X(queue_delete_min, QueueDeleteMin)        \
  X(queue_peek, QueuePeek)                   \
  X(queue_size, QueueSize)                   \
  X(queue_acknowledge, QueueAcknowledge)     \
  X(queue_return, QueueReturn)               \
  X(queue_discard, QueueDiscard)             \
  X(queue_merge, QueueMerge)                 \
  X(array_create, ArrayCreate)               \
  X(array_empty, ArrayEmpty)                 \
  X(array_update, ArrayUpdate)               \
  X(array_lookup, ArrayLookup)               \
  X(array_delete, ArrayDelete)               \
  X(array_remove, ArrayRemove)               \
  X(array_write, ArrayWrite)                 \
  X(array_duplicate, ArrayDuplicate)         \
  X(array_retain, ArrayRetain)               \
  X(array_size, ArraySize)                   \
  X(array_first, ArrayFirst)                 \
  X(array_last, ArrayLast)                   \
  X(array_next, ArrayNext)                   \
  X(array_previous, ArrayPrevious)           \
  X(array_range, ArrayRange)                 \
  X(array_find, ArrayFind)                   \
  X(array_diff, ArrayDiff)                   \
  X(selection_create, SelectionCreate)       \
  X(selection_improve, SelectionImprove)     \
  X(selection_select, SelectionSelect)       \
  X(selection_quantiles, SelectionQuantiles) \
  X(selection_rank, SelectionRank)           \
  X(selection_intervals, SelectionIntervals) \
  X(graph_create, GraphCreate)               \
  X(graph_summary, GraphSummary)             \
  X(graph_distances, GraphDistances)         \
  X(graph_paths, GraphPaths)                 \
  X(grid_create, GridCreate)                 \
  X(grid_routes, GridRoutes)                 \
  X(grid_explored, GridExplored)             \
  X(knapsack_solve, KnapsackSolve)           \
  X(bdd_create, BddCreate)                   \
  X(bdd_constants, BddConstants)             \
  X(bdd_variables, BddVariables)             \
  X(bdd_apply, BddApply)                     \
  X(bdd_not, BddNot)                         \
  X(bdd_ite, BddIte)                         \
  X(bdd_equal, BddEqual)                     \
  X(bdd_node_count, BddNodeCount)            \
  X(bdd_model_count, BddModelCount)          \
  X(bdd_release, BddRelease)                 \
  X(bdd_collect, BddCollect)                 \
  X(bdd_build, BddBuild)                     \
  X(bdd_implies, BddImplies)                 \
  X(bdd_exists, BddExists)                   \
  X(bdd_forall, BddForall)                   \
  X(bdd_and_exists, BddAndExists)            \
  X(bdd_cofactor, BddCofactor)               \
  X(bdd_compose, BddCompose)                 \
  X(bdd_rename, BddRename)                   \
  X(bdd_top, BddTop)                         \
  X(bdd_support, BddSupport)                 \
  X(bdd_evaluate, BddEvaluate)               \
  X(bdd_pick, BddPick)                       \
  X(bdd_cubes, BddCubes)                     \
  X(bdd_sample, BddSample)                   \
  X(bdd_weighted_count, BddWeightedCount)    \
  X(bdd_export, BddExport)                   \
  X(bdd_add_variables, BddAddVariables)      \
  X(bdd_set_names, BddSetNames)              \
  X(bdd_names, BddNames)                     \
  X(bdd_order, BddOrder)                     \
  X(bdd_set_order, BddSetOrder)              \
  X(bdd_sift, BddSift)                       \
  X(bdd_auto_sift, BddAutoSift)              \
  X(bdd_group, BddGroup)

namespace hearth::server {

#define HEARTH_DECLARE_ISSUE(field, Message) \
  absl::Status Issue(Execution& execution, const v1::Message& op);
HEARTH_INSTRUCTIONS(HEARTH_DECLARE_ISSUE)
#undef HEARTH_DECLARE_ISSUE

std::vector<std::string> InstructionNames();
// The instruction's place among those names. Absent if it has no operation.
std::optional<size_t> InstructionKind(const v1::Instruction& instruction);
absl::Status IssueInstruction(size_t kind, Execution& execution,
                              const v1::Instruction& instruction);

}  // namespace hearth::server
