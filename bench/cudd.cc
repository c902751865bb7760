#include "bench/cudd.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace hearth::bench {
namespace {

// CUDD lets a chain of the unique table have four nodes before it grows the table.
constexpr uint64_t kNodesPerUniqueSlot = 4;
// The cache starts at this share of the nodes, and CUDD grows it while it is often hit.
constexpr uint64_t kNodesPerCacheSlot = 4;
// CUDD sizes its limits by this, and sets a 64th aside. The true bound is on the process.
constexpr size_t kAmpleMemory = size_t{16} << 30;

// CUDD takes its nodes from malloc as it goes, so this leaves malloc with pages that are in place.
void WarmHeap(size_t bytes) {
  constexpr size_t kPageBytes = 4096;
  void* const block = std::malloc(bytes);
  if (block == nullptr) Fail("CUDD is out of memory");
  for (size_t at = 0; at < bytes; at += kPageBytes) static_cast<volatile char*>(block)[at] = 0;
  std::free(block);
}

}  // namespace

Cudd::Cudd(uint32_t variable_count, uint64_t table_nodes) {
  const uint64_t slots = table_nodes / kNodesPerUniqueSlot / std::max(1U, variable_count);
  manager_ = library_.init(variable_count, 0, std::max<uint64_t>(slots, CuddLibrary::kUniqueSlots),
                           table_nodes / kNodesPerCacheSlot, kAmpleMemory);
  if (manager_ == nullptr) Fail("CUDD did not start");
  WarmHeap(table_nodes * CuddLibrary::kNodeBytes);
}

Cudd::Functions Cudd::FirstSlots(const Plan& plan) const {
  Functions slots = {False(), !False()};
  for (uint32_t variable = 0; variable < plan.variable_count; ++variable) {
    const Function literal(*this, Variable(variable));
    slots.insert(slots.end(), {literal, !literal});
  }
  slots.resize(plan.slot_count, False());
  return slots;
}

Cudd::Functions Cudd::Run(const Plan& plan, Functions& slots) const {
  // In the order of Plan::Operator.
  const std::array operators = {library_.conjoin, library_.disjoin, library_.exclusive_or,
                                library_.disjoin};
  for (const Plan::Step& step : plan.steps) {
    CuddLibrary::Node* f = slots[step.f].node_;
    if (step.op == Plan::Operator::kImplies) f = CuddLibrary::Not(f);
    slots[step.result] =
        Function(*this, operators[static_cast<size_t>(step.op)](manager_, f, slots[step.g].node_));
  }
  Functions outputs;
  outputs.reserve(plan.outputs.size());
  for (const uint32_t output : plan.outputs) outputs.push_back(slots[output]);
  return outputs;
}

Cudd::Function Cudd::Cube(absl::Span<const uint32_t> variables) const {
  std::vector<int> indices(variables.begin(), variables.end());
  return {*this, library_.cube(manager_, indices.data(), static_cast<int>(indices.size()))};
}

void Cudd::Pair(absl::Span<const uint32_t> these, absl::Span<const uint32_t> those) const {
  std::vector<CuddLibrary::Node*> left;
  std::vector<CuddLibrary::Node*> right;
  for (size_t i = 0; i < these.size(); ++i) {
    left.push_back(Variable(these[i]));
    right.push_back(Variable(those[i]));
  }
  const int count = static_cast<int>(these.size());
  if (library_.set_variable_map(manager_, left.data(), right.data(), count) == 0) {
    Fail("CUDD is out of memory");
  }
}

void Cudd::Sift() const {
  if (library_.reduce_heap(manager_, CuddLibrary::kReorderSift, 0) == 0) Fail("CUDD did not sift");
}

std::vector<uint32_t> Cudd::Support(const Function& f) const {
  int* indices = nullptr;
  const int count = library_.support(manager_, f.node_, &indices);
  if (count < 0) Fail("CUDD is out of memory");
  std::vector<uint32_t> variables(indices, indices + count);
  std::free(indices);
  return variables;
}

uint64_t Cudd::NodeCount(absl::Span<const Function> functions) const {
  // CUDD counts the terminal, so let there always be one.
  std::vector<CuddLibrary::Node*> roots = {library_.zero(manager_)};
  for (const Function& function : functions) roots.push_back(function.node_);
  return library_.sharing_size(roots.data(), static_cast<int>(roots.size())) - 1;
}

mpz_class Cudd::ModelCount(const Function& f, uint32_t variable_count) const {
  int length = 0;
  uint32_t* const digits =
      library_.count_models(manager_, f.node_, static_cast<int>(variable_count), &length);
  if (digits == nullptr) Fail("CUDD is out of memory");
  mpz_class count;
  mpz_import(count.get_mpz_t(), length, 1, sizeof *digits, 0, 0, digits);
  std::free(digits);
  return count;
}

}  // namespace hearth::bench
