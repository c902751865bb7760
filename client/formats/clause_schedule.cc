// A balanced tree over all the clauses builds products of unrelated ones, which are huge. So the
// variables are taken one at a time, each time the one that does most to complete clauses, and a
// clause joins one running product when its last variable is taken. The product then always says
// much about few variables.
#include "client/formats/clause_schedule.h"

#include <algorithm>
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

// Knows the waiting variable with the most pull. A tie goes to the lowest in the order, since a
// diagram grows cheaply at its top.
class Tournament {
 public:
  explicit Tournament(uint32_t variable_count) : leaves_(variable_count + 1), tree_(2 * leaves_) {
    for (uint32_t node = 1; node < leaves_; ++node) {
      tree_[leaves_ + node].second = node;
      Raise(node, 0);
    }
  }

  // Does nothing to a variable that has been taken.
  void Raise(uint32_t node, uint64_t gain) {
    Entry& leaf = tree_[leaves_ + node];
    if (leaf.second == 0) return;
    leaf.first += gain;
    for (size_t i = (leaves_ + node) / 2; i > 0 && tree_[i] < leaf; i /= 2) tree_[i] = leaf;
  }

  // The winner's node, or 0 if none is left.
  uint32_t Take() {
    const uint32_t node = tree_[1].second;
    tree_[leaves_ + node] = {};
    for (size_t i = (leaves_ + node) / 2; i > 0; i /= 2) {
      tree_[i] = std::max(tree_[2 * i], tree_[2 * i + 1]);
    }
    return node;
  }

 private:
  using Entry = std::pair<uint64_t, uint32_t>;  // A pull and a node.

  size_t leaves_;
  std::vector<Entry> tree_;  // Entry i is the greater of entries 2i and 2i + 1.
};

class BucketFiller {
 public:
  BucketFiller(const FaninTable& clauses, uint32_t variable_count)
      : clauses_(clauses),
        untaken_(clauses.size()),
        mentions_(variable_count + 1),
        waiting_(variable_count) {}

  std::vector<Bucket> Fill() {
    Bucket empty_clauses;
    for (uint32_t clause = 0; clause < clauses_.size(); ++clause) {
      untaken_[clause] = clauses_[clause].size();
      if (untaken_[clause] == 0) empty_clauses.push_back(clause);
      for (const Signal literal : clauses_[clause]) {
        mentions_[NodeOf(literal)].push_back(clause);
      }
    }
    std::vector<Bucket> buckets{empty_clauses};
    while (const uint32_t node = waiting_.Take()) buckets.push_back(Take(node));
    std::erase_if(buckets, [](const Bucket& bucket) { return bucket.empty(); });
    return buckets;
  }

 private:
  // How strongly a clause draws each of its variables: not at all until one has been taken.
  uint64_t Pull(uint32_t clause) const {
    const uint32_t left = untaken_[clause];
    if (left == clauses_[clause].size() || left > kHorizon) return 0;
    return uint64_t{1} << 2 * (kHorizon - left);
  }

  Bucket Take(uint32_t node) {
    Bucket bucket;
    for (const uint32_t clause : mentions_[node]) {
      const uint64_t before = Pull(clause);
      if (--untaken_[clause] == 0) bucket.push_back(clause);
      const uint64_t gain = Pull(clause) - before;
      if (gain == 0) continue;
      for (const Signal literal : clauses_[clause]) waiting_.Raise(NodeOf(literal), gain);
    }
    return bucket;
  }

  const FaninTable& clauses_;
  std::vector<uint32_t> untaken_;                // Literals, for each clause.
  std::vector<std::vector<uint32_t>> mentions_;  // Clauses, for each variable's node.
  Tournament waiting_;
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
