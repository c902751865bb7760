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
  X(kBddModelCount, bdd::count, ModelCountStep)  /* (functions) -> limbs of each count */          \
  X(kBddCollect, bdd, CollectStep)               /* () -> nodes left */                            \
  X(kBddBuild, bdd::build, BuildStep)            /* (plan, inputs) -> functions */
// clang-format on

namespace hearth::kernels {

enum class Opcode : uint8_t {
#define HEARTH_ENUMERATOR(opcode, structure, step) opcode,
  HEARTH_OPCODES(HEARTH_ENUMERATOR)
#undef HEARTH_ENUMERATOR
};

}  // namespace hearth::kernels
