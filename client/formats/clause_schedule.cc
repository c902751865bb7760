// A balanced tree over all the clauses builds products of unrelated ones, which are huge. So the
// variables are taken one at a time, each time the one that does most to complete clauses, and a
// clause joins one running product when its last variable is taken. The product then always says
// much about few variables.
#include "client/formats/clause_schedule.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace hearth::formats {
namespace {

// The clauses that one variable completes make a bucket, and a step joins some buckets as a
// balanced tree and then to the product. Larger steps pass over the product less often, but build
// more without its help. Each step is a round on the device, so long formulas take larger ones.
constexpr size_t kBucketsPerStep = 4;
constexpr size_t kMaxSteps = 1024;

// A clause with more literals than this still to be taken draws none of them, which keeps the time
// linear in the length of a clause.
constexpr uint32_t kHorizon = 8;

using Bucket = std::vector<uint32_t>;

class BucketFiller {
 public:
  BucketFiller(const FaninTable& clauses, uint32_t variable_count)
      : clauses_(clauses), untaken_(clauses.size()), variables_(variable_count + 1) {}

  std::vector<Bucket> Fill() {
    Bucket empty_clauses;
    for (uint32_t clause = 0; clause < clauses_.size(); ++clause) {
      untaken_[clause] = clauses_[clause].size();
      if (untaken_[clause] == 0) empty_clauses.push_back(clause);
      for (const Signal literal : clauses_[clause]) {
        variables_[NodeOf(literal)].clauses.push_back(clause);
      }
    }
    for (uint32_t node = 1; node < variables_.size(); ++node) waiting_.emplace(0, node);
    std::vector<Bucket> buckets{empty_clauses};
    while (!waiting_.empty()) {
      buckets.push_back(Take(waiting_.extract(std::prev(waiting_.end())).value().second));
    }
    std::erase_if(buckets, [](const Bucket& bucket) { return bucket.empty(); });
    return buckets;
  }

 private:
  struct Variable {
    std::vector<uint32_t> clauses;
    uint64_t pull = 0;
    bool taken = false;
  };

  // How strongly a clause draws each of its variables: not at all until one has been taken.
  uint64_t Pull(uint32_t clause) const {
    const uint32_t left = untaken_[clause];
    if (left == clauses_[clause].size() || left > kHorizon) return 0;
    return uint64_t{1} << 2 * (kHorizon - left);
  }

  Bucket Take(uint32_t node) {
    variables_[node].taken = true;
    Bucket bucket;
    for (const uint32_t clause : variables_[node].clauses) {
      const uint64_t before = Pull(clause);
      if (--untaken_[clause] == 0) bucket.push_back(clause);
      const uint64_t gain = Pull(clause) - before;
      if (gain == 0) continue;
      for (const Signal literal : clauses_[clause]) {
        Variable& other = variables_[NodeOf(literal)];
        if (other.taken) continue;
        auto entry = waiting_.extract({other.pull, NodeOf(literal)});
        entry.value().first = other.pull += gain;
        waiting_.insert(std::move(entry));
      }
    }
    return bucket;
  }

  const FaninTable& clauses_;
  std::vector<uint32_t> untaken_;    // Literals, for each clause.
  std::vector<Variable> variables_;  // By node.
  // By pull. A tie goes to the lowest in the order, since a diagram grows cheaply at its top.
  std::set<std::pair<uint64_t, uint32_t>> waiting_;
};

}  // namespace

Signal JoinClauses(const FaninTable& clauses, Circuit& logic) {
  const std::vector<Bucket> buckets = BucketFiller(clauses, logic.input_count()).Fill();
  const size_t per_step = std::max(kBucketsPerStep, (buckets.size() + kMaxSteps - 1) / kMaxSteps);
  Signal product = Circuit::Constant(true);
  std::vector<Signal> step;
  for (size_t i = 0; i < buckets.size(); ++i) {
    for (const uint32_t clause : buckets[i]) step.push_back(logic.Or(clauses[clause]));
    if ((buckets.size() - 1 - i) % per_step != 0) continue;  // Only the first step may be short.
    const Signal joined = logic.And(step);
    product = i < per_step ? joined : logic.And({product, joined});
    step.clear();
  }
  return product;
}

}  // namespace hearth::formats
