// The opcode table. A row gives the opcode, and the namespace and name of the function that takes
// one step of it; its comment gives (operands; immediates) -> outputs.
#pragma once

#include <cstdint>

// clang-format off
#define HEARTH_OPCODES(X)                                                                          \
  X(kInit, machine, InitStep)                    /* () -> blocks in the grid */                    \
  X(kHalt, machine, HaltStep)                    /* (): the kernel exits after this round */       \
  X(kCopy, machine, CopyStep)                    /* (; to, from, bytes) */                         \
  X(kClear, machine, ClearStep)                  /* (; to, bytes) */                               \
  X(kMemberCopy, members, CopyStep)              /* (handles; new owner) -> handles */             \
  X(kMemberRelease, members, ReleaseStep)        /* (handles; pass stale ones) */                  \
  X(kOwnerRelease, members, ReleaseOwnerStep)    /* () */                                          \
  X(kHeapInsert, heap, InsertStep)               /* (keys, payloads) -> size */                    \
  X(kHeapDeleteMin, heap::take, DeleteMinStep)   /* (; count) -> keys, payloads */                 \
  X(kHeapPeek, heap::take, PeekStep)             /* (; count) -> keys, payloads */                 \
  X(kHeapSize, heap::take, SizeStep)             /* () -> size */                                  \
  X(kEsfaEmpty, esfa::update, EmptyStep)         /* () -> version */                               \
  X(kEsfaUpdate, esfa::update, UpdateStep)       /* (versions, indices, values) -> versions */     \
  X(kEsfaLookup, esfa, LookupStep)               /* (versions, indices) -> values, found */        \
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
