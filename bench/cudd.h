// A CUDD manager whose functions keep their own reference counts. Running out of memory ends the
// process. For one thread.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "bench/cudd_library.h"
#include "bench/plan.h"

namespace hearth::bench {

class Cudd {
 public:
  // It must not outlive its manager.
  class Function {
   public:
    Function(const Function& other) : Function(*other.cudd_, other.node_) {}
    Function& operator=(Function other) {
      std::swap(node_, other.node_);
      return *this;
    }
    ~Function() { cudd_->library_.deref(cudd_->manager_, node_); }

    Function operator!() const { return {*cudd_, CuddLibrary::Not(node_)}; }
    bool operator==(const Function&) const = default;

   private:
    friend class Cudd;

    Function(const Cudd& cudd, CuddLibrary::Node* node) : cudd_(&cudd), node_(node) {
      if (node == nullptr) Fail("CUDD is out of memory");
      cudd.library_.ref(node);
    }

    const Cudd* cudd_;
    CuddLibrary::Node* node_;
  };
  using Functions = std::vector<Function>;

  // Makes room for `table_nodes`.
  Cudd(uint32_t variable_count, uint64_t table_nodes);
  Cudd(const Cudd&) = delete;
  Cudd& operator=(const Cudd&) = delete;
  ~Cudd() { library_.quit(manager_); }

  Functions FirstSlots(const Plan& plan) const;
  // Returns the outputs.
  Functions Run(const Plan& plan, Functions& slots) const;

  Function False() const { return {*this, library_.zero(manager_)}; }
  Function Cube(absl::Span<const uint32_t> variables) const;
  Function And(const Function& f, const Function& g) const { return Apply(library_.conjoin, f, g); }
  Function Or(const Function& f, const Function& g) const { return Apply(library_.disjoin, f, g); }
  Function AndExists(const Function& f, const Function& g, const Function& cube) const {
    return {*this, library_.and_exists(manager_, f.node_, g.node_, cube.node_)};
  }
  // Swap exchanges the variables that Pair last matched up.
  void Pair(absl::Span<const uint32_t> these, absl::Span<const uint32_t> those) const;
  Function Swap(const Function& f) const {
    return {*this, library_.map_variables(manager_, f.node_)};
  }

  void Collect() const { library_.collect(manager_, 1); }
  void Sift() const;

  std::vector<uint32_t> Support(const Function& f) const;
  uint64_t NodeCount(absl::Span<const Function> functions) const;
  mpz_class ModelCount(const Function& f, uint32_t variable_count) const;

 private:
  Function Apply(CuddLibrary::Binary op, const Function& f, const Function& g) const {
    return {*this, op(manager_, f.node_, g.node_)};
  }
  CuddLibrary::Node* Variable(uint32_t variable) const {
    return library_.variable(manager_, static_cast<int>(variable));
  }

  CuddLibrary library_;
  CuddLibrary::Manager* manager_ = nullptr;
};

}  // namespace hearth::bench
