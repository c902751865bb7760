// The protocol's instructions. A row names the field of v1::Instruction and its message, and says
// whether it is a query, which a reader may run on what is named. Dispatch, Info and the metrics
// follow from it. Each has an `Issue`, its host half, in instructions/.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/engine/execution.h"

#define HEARTH_INSTRUCTIONS(X)                       \
  X(open, Open, kQuery)                              \
  X(bind, Bind, kChange)                             \
  X(drop, Drop, kChange)                             \
  X(release, Release, kQuery)                        \
  X(guard, Guard, kQuery)                            \
  X(repeat, Repeat, kQuery)                          \
  X(vector_create, VectorCreate, kChange)            \
  X(vector_write, VectorWrite, kChange)              \
  X(vector_read, VectorRead, kQuery)                 \
  X(vector_length, VectorLength, kQuery)             \
  X(vector_part, VectorPart, kQuery)                 \
  X(vector_fill, VectorFill, kQuery)                 \
  X(vector_iota, VectorIota, kQuery)                 \
  X(vector_cast, VectorCast, kQuery)                 \
  X(vector_compute, VectorCompute, kQuery)           \
  X(vector_choose, VectorChoose, kQuery)             \
  X(vector_gather, VectorGather, kQuery)             \
  X(vector_scatter, VectorScatter, kQuery)           \
  X(vector_reduce, VectorReduce, kQuery)             \
  X(vector_scan, VectorScan, kQuery)                 \
  X(vector_summed_area, VectorSummedArea, kQuery)    \
  X(vector_compact, VectorCompact, kQuery)           \
  X(vector_expand, VectorExpand, kQuery)             \
  X(vector_split, VectorSplit, kQuery)               \
  X(vector_sort, VectorSort, kQuery)                 \
  X(vector_merge, VectorMerge, kQuery)               \
  X(vector_search, VectorSearch, kQuery)             \
  X(vector_spmv, VectorSpmv, kQuery)                 \
  X(vector_tridiagonal, VectorTridiagonal, kQuery)   \
  X(vector_random, VectorRandom, kQuery)             \
  X(table_create, TableCreate, kChange)              \
  X(table_insert, TableInsert, kChange)              \
  X(table_find, TableFind, kQuery)                   \
  X(table_erase, TableErase, kChange)                \
  X(table_size, TableSize, kQuery)                   \
  X(table_entries, TableEntries, kQuery)             \
  X(queue_create, QueueCreate, kChange)              \
  X(queue_insert, QueueInsert, kChange)              \
  X(queue_delete_min, QueueDeleteMin, kChange)       \
  X(queue_peek, QueuePeek, kQuery)                   \
  X(queue_size, QueueSize, kQuery)                   \
  X(queue_acknowledge, QueueAcknowledge, kChange)    \
  X(queue_return, QueueReturn, kChange)              \
  X(queue_discard, QueueDiscard, kChange)            \
  X(queue_merge, QueueMerge, kChange)                \
  X(array_create, ArrayCreate, kChange)              \
  X(array_empty, ArrayEmpty, kQuery)                 \
  X(array_update, ArrayUpdate, kChange)              \
  X(array_lookup, ArrayLookup, kQuery)               \
  X(array_delete, ArrayDelete, kQuery)               \
  X(array_remove, ArrayRemove, kChange)              \
  X(array_write, ArrayWrite, kChange)                \
  X(array_duplicate, ArrayDuplicate, kQuery)         \
  X(array_retain, ArrayRetain, kQuery)               \
  X(array_size, ArraySize, kQuery)                   \
  X(array_first, ArrayFirst, kQuery)                 \
  X(array_last, ArrayLast, kQuery)                   \
  X(array_next, ArrayNext, kQuery)                   \
  X(array_previous, ArrayPrevious, kQuery)           \
  X(array_range, ArrayRange, kQuery)                 \
  X(array_find, ArrayFind, kQuery)                   \
  X(array_diff, ArrayDiff, kQuery)                   \
  X(selection_create, SelectionCreate, kChange)      \
  X(selection_improve, SelectionImprove, kChange)    \
  X(selection_select, SelectionSelect, kQuery)       \
  X(selection_quantiles, SelectionQuantiles, kQuery) \
  X(selection_rank, SelectionRank, kQuery)           \
  X(selection_intervals, SelectionIntervals, kQuery) \
  X(graph_create, GraphCreate, kChange)              \
  X(graph_summary, GraphSummary, kQuery)             \
  X(graph_distances, GraphDistances, kQuery)         \
  X(graph_paths, GraphPaths, kQuery)                 \
  X(grid_create, GridCreate, kChange)                \
  X(grid_routes, GridRoutes, kQuery)                 \
  X(grid_explored, GridExplored, kQuery)             \
  X(knapsack_solve, KnapsackSolve, kQuery)           \
  X(nest_create, NestCreate, kChange)                \
  X(nest_call, NestCall, kQuery)                     \
  X(bdd_create, BddCreate, kChange)                  \
  X(bdd_constants, BddConstants, kQuery)             \
  X(bdd_variables, BddVariables, kChange)            \
  X(bdd_apply, BddApply, kChange)                    \
  X(bdd_not, BddNot, kQuery)                         \
  X(bdd_ite, BddIte, kChange)                        \
  X(bdd_equal, BddEqual, kQuery)                     \
  X(bdd_node_count, BddNodeCount, kQuery)            \
  X(bdd_model_count, BddModelCount, kQuery)          \
  X(bdd_release, BddRelease, kQuery)                 \
  X(bdd_collect, BddCollect, kChange)                \
  X(bdd_build, BddBuild, kChange)                    \
  X(bdd_implies, BddImplies, kQuery)                 \
  X(bdd_exists, BddExists, kChange)                  \
  X(bdd_forall, BddForall, kChange)                  \
  X(bdd_and_exists, BddAndExists, kChange)           \
  X(bdd_cofactor, BddCofactor, kChange)              \
  X(bdd_compose, BddCompose, kChange)                \
  X(bdd_rename, BddRename, kChange)                  \
  X(bdd_top, BddTop, kQuery)                         \
  X(bdd_support, BddSupport, kQuery)                 \
  X(bdd_evaluate, BddEvaluate, kQuery)               \
  X(bdd_pick, BddPick, kQuery)                       \
  X(bdd_cubes, BddCubes, kQuery)                     \
  X(bdd_sample, BddSample, kQuery)                   \
  X(bdd_weighted_count, BddWeightedCount, kQuery)    \
  X(bdd_export, BddExport, kQuery)                   \
  X(bdd_add_variables, BddAddVariables, kChange)     \
  X(bdd_set_names, BddSetNames, kChange)             \
  X(bdd_names, BddNames, kQuery)                     \
  X(bdd_order, BddOrder, kQuery)                     \
  X(bdd_set_order, BddSetOrder, kChange)             \
  X(bdd_sift, BddSift, kChange)                      \
  X(bdd_auto_sift, BddAutoSift, kChange)             \
  X(bdd_group, BddGroup, kChange)

namespace hearth::server {

#define HEARTH_DECLARE_ISSUE(field, Message, effect) \
  absl::Status Issue(Execution& execution, const v1::Message& op);
HEARTH_INSTRUCTIONS(HEARTH_DECLARE_ISSUE)
#undef HEARTH_DECLARE_ISSUE

std::vector<std::string> InstructionNames();
// The instruction's place among those names. Absent if it has no operation.
std::optional<size_t> InstructionKind(v1::Instruction::OperationCase operation);
bool IsQuery(size_t kind);
// Such an instruction's name ends in `_create`.
bool MakesStructure(size_t kind);
// Absent too if there is no such instruction.
std::optional<size_t> InstructionKind(const v1::Program& program, uint32_t instruction);
// The field's name, or nothing.
const char* OperationName(std::optional<size_t> kind);
absl::Status IssueInstruction(size_t kind, Execution& execution,
                              const v1::Instruction& instruction);

}  // namespace hearth::server
