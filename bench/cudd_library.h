// The part of CUDD 3.0's C interface that the benchmarks use, loaded at run time. Debian has no
// CUDD, so the declarations are here. For one thread.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>

#include "bench/check.h"
#include "bench/peer.h"

namespace hearth::bench {

class CuddLibrary {
 public:
  struct Manager;
  struct Node;
  using Binary = Node* (*)(Manager*, Node*, Node*);

  static constexpr unsigned kUniqueSlots = 256;  // CUDD_UNIQUE_SLOTS
  static constexpr int kReorderSift = 4;         // CUDD_REORDER_SIFT
  static constexpr size_t kNodeBytes = 32;

  static Node* Not(Node* node) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the low bit of a pointer is its complement mark.
    return reinterpret_cast<Node*>(reinterpret_cast<uintptr_t>(node) ^ 1U);
  }

 private:
  // Converts to the type of the member that it initialises.
  struct Symbol {
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }

    void* address;
  };

  static Symbol Find(const char* name) {
    static void* const library = dlopen((PeersFolder() / "cudd/libcudd.so").c_str(), RTLD_NOW);
    void* const address = library == nullptr ? nullptr : dlsym(library, name);
    if (address == nullptr) Fail("cannot load ", name, " from ", PeersFolder().native());
    return {address};
  }

 public:
  Manager* (*init)(unsigned variables, unsigned zdd_variables, unsigned unique_slots,
                   unsigned cache_slots, size_t memory) = Find("Cudd_Init");
  void (*quit)(Manager*) = Find("Cudd_Quit");
  int (*collect)(Manager*, int clear_cache) = Find("cuddGarbageCollect");
  int (*reduce_heap)(Manager*, int heuristic, int least_nodes) = Find("Cudd_ReduceHeap");

  void (*ref)(Node*) = Find("Cudd_Ref");
  void (*deref)(Manager*, Node*) = Find("Cudd_IterDerefBdd");
  Node* (*zero)(Manager*) = Find("Cudd_ReadLogicZero");
  Node* (*variable)(Manager*, int) = Find("Cudd_bddIthVar");
  Node* (*cube)(Manager*, int* variables, int count) = Find("Cudd_IndicesToCube");
  Binary conjoin = Find("Cudd_bddAnd");
  Binary disjoin = Find("Cudd_bddOr");
  Binary exclusive_or = Find("Cudd_bddXor");
  Node* (*and_exists)(Manager*, Node*, Node*, Node* cube) = Find("Cudd_bddAndAbstract");
  int (*set_variable_map)(Manager*, Node**, Node**, int) = Find("Cudd_SetVarMap");
  Node* (*map_variables)(Manager*, Node*) = Find("Cudd_bddVarMap");

  int (*support)(Manager*, Node*, int** variables) = Find("Cudd_SupportIndices");
  int (*sharing_size)(Node**, int) = Find("Cudd_SharingSize");
  // Digits of 32 bits, the highest first.
  uint32_t* (*count_models)(Manager*, Node*, int variables,
                            int* digits) = Find("Cudd_ApaCountMinterm");
};

}  // namespace hearth::bench
