// The opcode table. A row gives the opcode, and the namespace and name of the function that takes
// one step of it; its comment gives (operands; immediates) -> outputs.
#pragma once

#include <cstdint>

// clang-format off
#define HEARTH_OPCODES(X)                                                                          \
  X(kInit, machine, InitStep)                    /* () -> blocks in the grid */                    \
  X(kCopy, machine, CopyStep)                    /* (; to, from, bytes) */                         \
  X(kClear, machine, ClearStep)                  /* (; to, bytes) */                               \
  X(kMemberCopy, members, CopyStep)              /* (handles; new owner) -> handles */             \
  X(kMemberRelease, members, ReleaseStep)        /* (handles; pass stale ones) */                  \
  X(kOwnerRelease, members, ReleaseOwnerStep)    /* () */                                          \
  X(kMemberRetain, members, RetainStep)          /* (handles) */                                   \
  X(kMemberValues, members, ValuesStep)          /* (handles) -> what each stands for */           \
  X(kReadRegion, members, ReadRegionStep)        /* (; region, first, count) -> 32-bit words */    \
  X(kVectorIota, vector, IotaStep)               /* (length, start, step?) -> values */            \
  X(kVectorCast, vector, CastStep)               /* (values; type) -> values */                    \
  X(kVectorCompute, vector, ComputeStep)         /* (a, b?; formula) -> values */                  \
  X(kVectorChoose, vector, ChooseStep)           /* (flags, if true, if false) -> values */        \
  X(kVectorGather, vector, GatherStep)           /* (indices, source) -> values */                 \
  X(kVectorScatter, vector, ScatterStep)         /* (indices, values, base) -> values */           \
  X(kVectorReduce, vector, ReduceStep)           /* (values, segments?; fold, segmenting, */       \
                                                 /*   row length) -> values */                     \
  X(kVectorScan, vector, ScanStep)               /* (values, segments?; fold, segmenting, */       \
                                                 /*   row length, manner) -> values */             \
  X(kVectorArea, vector, AreaStep)               /* (values; row length) -> values */              \
  X(kVectorCompact, vector, CompactStep)         /* (values, flags) -> values */                   \
  X(kVectorExpand, vector, ExpandStep)           /* (counts, values) -> values, copies */          \
  X(kVectorSplit, vector, SplitStep)             /* (ways, values; count) -> values, starts */     \
  X(kVectorSort, vector, SortStep)               /* (keys, values?; descending) */                 \
                                                 /*   -> keys, values? */                          \
  X(kVectorMerge, vector, MergeStep)             /* (a, b, values of a?, of b?; descending) */     \
                                                 /*   -> keys, values? */                          \
  X(kVectorSearch, vector, SearchStep)           /* (keys, sorted; descending, after) -> ranks */  \
  X(kVectorSpmv, vector, SpmvStep)               /* (columns, values, offsets, x) -> values */     \
  X(kVectorSolve, vector, SolveStep)             /* (lower, diagonal, upper, right; size) */       \
                                                 /*   -> values, singular */                       \
  X(kVectorRandom, vector, RandomStep)           /* (length, stream, first block; type, seed) */   \
                                                 /*   -> values */                                 \
  X(kTableReserve, table, ReserveStep)           /* (; keys) */                                    \
  X(kTableInsert, table, InsertStep)             /* (keys, values?; keep, rooms) -> won, ids? */   \
  X(kTableFind, table, FindStep)                 /* (keys) -> values, found or counts */           \
  X(kTableErase, table, EraseStep)               /* (keys; rooms) -> erased */                     \
  X(kTableSize, table, SizeStep)                 /* () -> keys, values */                          \
  X(kTableList, table, ListStep)                 /* () -> keys, values */                          \
  X(kHeapInsert, heap, InsertStep)               /* (keys, payloads; claimed that end) -> size */  \
  X(kHeapDeleteMin, heap, DeleteMinStep)         /* (up to?; count, claims) */                     \
                                                 /*   -> keys, payloads, drained? */               \
  X(kHeapPeek, heap, PeekStep)                   /* (; count) -> keys, payloads */                 \
  X(kHeapSize, heap, SizeStep)                   /* () -> queued, claimed */                       \
  X(kHeapDiscard, heap, DiscardStep)             /* (key) -> count */                              \
  X(kHeapList, heap, ListStep)                   /* () -> keys, payloads, in any order */          \
  X(kEsfaEmpty, esfa::update, EmptyStep)         /* () -> version */                               \
  X(kEsfaUpdate, esfa::update, UpdateStep)       /* (versions, indices, values, follows; */        \
                                                 /*   removes) -> versions */                      \
  X(kEsfaLookup, esfa, LookupStep)               /* (versions, indices) -> values, found */        \
  X(kEsfaWrite, esfa::update, WriteStep)         /* (version, indices, values, present) -> one */   \
  X(kEsfaSize, esfa, SizeStep)                   /* (versions) -> counts */                        \
  X(kEsfaSeek, esfa, SeekStep)                   /* (versions, indices; backward, inclusive) */    \
                                                 /*   -> indices, values, found */                 \
  X(kEsfaRange, esfa, RangeStep)                 /* (versions, first, last; limit) */              \
                                                 /*   -> counts, indices, values */                \
  X(kEsfaFind, esfa, FindStep)                   /* (versions, values) -> counts, indices */       \
  X(kEsfaDiff, esfa, DiffStep)                   /* (before, after) */                             \
                                                 /*   -> counts, indices, values, present */       \
  X(kSelectionLoad, selection, LoadStep)         /* (keys) */                                      \
  X(kSelectionImprove, selection, ImproveStep)   /* (ranks) -> lows, highs */                      \
  X(kSelectionSelect, selection, SelectStep)     /* (ranks or fractions; fractions) -> keys */     \
  X(kSelectionRank, selection, RankStep)         /* (keys) -> lesser, equal */                     \
  X(kSelectionIntervals, selection, BoundsStep)  /* (cells?) -> lows, highs */                     \
  X(kGraphLoad, graph, LoadStep)                 /* (tails, heads, weights) */                     \
  X(kGraphSummary, graph, SummaryStep)           /* (source) -> reached, limbs of sum, greatest */ \
  X(kGraphDistances, graph, DistancesStep)       /* (source) -> distances, parents */              \
  X(kGraphPaths, graph, PathsStep)               /* (sources, targets) */                          \
                                                 /*   -> distances, counts, vertices */            \
  X(kGridLoad, grid, LoadStep)                   /* (terrain) */                                   \
  X(kGridRoutes, grid, RoutesStep)               /* (starts, goals; lengths only) */               \
                                                 /*   -> lengths, counts, cells */                 \
  X(kGridExplored, grid, ExploredStep)           /* (start, goal) -> cells */                      \
  X(kKnapsackSolve, knapsack, SolveStep)         /* (profits, weights; capacity) -> best, rows */  \
  X(kNestRun, nest, RunStep)                     /* (commands; its shape) -> results */            \
  X(kBddConstants, bdd::basic, ConstantsStep)    /* (values) -> functions */                       \
  X(kBddVariables, bdd::basic, VariablesStep)    /* (variables) -> functions */                    \
  X(kBddApply, bdd::apply, ApplyStep)            /* (f, g; truth table) -> functions */            \
  X(kBddNot, bdd::basic, NotStep)                /* (f) -> functions */                            \
  X(kBddIte, bdd::apply, IteStep)                /* (f, g, h) -> functions */                      \
  X(kBddEqual, bdd::basic, EqualStep)            /* (f, g) -> flags */                             \
  X(kBddNodeCount, bdd::count, NodeCountStep)    /* (functions) -> count */                        \
  X(kBddModelCount, bdd::count, ModelCountStep)  /* (f, variables) -> limbs of each count */       \
  X(kBddCollect, bdd, CollectStep)               /* () -> nodes left */                            \
  X(kBddBuild, bdd::build, BuildStep)            /* (inputs, plan) -> functions */                 \
  X(kBddImplies, bdd::apply, ImpliesStep)        /* (f, g) -> flags */                             \
  X(kBddExists, bdd::rewrite, ExistsStep)        /* (f, variables) -> functions */                 \
  X(kBddForall, bdd::rewrite, ForallStep)        /* (f, variables) -> functions */                 \
  X(kBddAndExists, bdd::rewrite, AndExistsStep)  /* (f, g, variables) -> functions */              \
  X(kBddCofactor, bdd::rewrite, CofactorStep)    /* (f, variables, values) -> functions */         \
  X(kBddCompose, bdd::rewrite, ComposeStep)      /* (f, variables, functions) -> functions */      \
  X(kBddRename, bdd::rewrite, RenameStep)        /* (f, variables, targets) -> functions */        \
  X(kBddTop, bdd::basic, TopStep)                /* (f) -> variables, lows, highs */               \
  X(kBddSupport, bdd::support, SupportStep)      /* (functions) -> counts, variables */            \
  X(kBddEvaluate, bdd::paths, EvaluateStep)      /* (f, variables, values; count) -> flags */      \
  X(kBddPick, bdd::paths, PickStep)              /* (f, variables) -> values, flags */             \
  X(kBddCubes, bdd::paths, CubesStep)            /* (f, variables; offset, count, revision) */     \
                                                 /*   -> values, total, revision */                \
  X(kBddSample, bdd::count, SampleStep)          /* (f, variables; count, seed) -> values */       \
  X(kBddWeightedCount, bdd::weigh, WeighStep)    /* (f, variables, falses, trues) -> sums */       \
  X(kBddExport, bdd::listing, ExportStep)        /* (functions) -> nodes, edges, order */          \
  X(kBddOrder, bdd::order, OrderStep)            /* () -> variables */                             \
  X(kBddSetOrder, bdd::order, SetOrderStep)      /* (variables) -> nodes */                        \
  X(kBddSift, bdd::order, SiftStep)              /* (; converge) -> nodes */                       \
  X(kBddAutoSift, bdd::order, AutoSiftStep)      /* (; enabled) */                                 \
  X(kBddGroup, bdd::order, GroupStep)            /* (variables, groups) */
// clang-format on

namespace hearth::kernels {

enum class Opcode : uint8_t {
#define HEARTH_ENUMERATOR(opcode, structure, step) opcode,
  HEARTH_OPCODES(HEARTH_ENUMERATOR)
#undef HEARTH_ENUMERATOR
};

}  // namespace hearth::kernels
