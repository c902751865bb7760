#include "client/logic/cluster.h"

#include <algorithm>
#include <iterator>

#include "client/status_macros.h"

namespace hearth::logic {
namespace {

// A conjunction can have the product of its operands' nodes. One is tried only if that is at most
// this many times the limit: a higher bound finds larger clusters, and wastes more on a miss.
constexpr double kMaxOvershoot = 8192;
// Functions that together have under this share of the limit are not counted one by one.
constexpr uint64_t kSmallShare = 8;

struct Candidate : Cluster {
  uint64_t nodes = 0;   // An upper bound.
  bool closed = false;  // It was found too large to join with the next.
};

// Neighbours join in pairs, so that each round is one batch, and halves their number.
class Joiner {
 public:
  Joiner(Workspace& workspace, uint32_t input_count, uint64_t max_nodes)
      : workspace_(workspace), readers_(input_count), max_nodes_(max_nodes) {}

  absl::StatusOr<std::vector<Cluster>> Run(const std::vector<Cluster>& parts) {
    for (const Cluster& part : parts) CountReader(part, +1);
    // Joined with itself, a part loses the inputs that are its alone, and gets a new handle.
    std::vector<Pair> pairs;
    pairs.reserve(parts.size());
    for (const Cluster& part : parts) pairs.push_back({&part, &part});
    HEARTH_CLIENT_LET(clusters, Join(pairs));
    for (std::vector<size_t> firsts; !(firsts = ChoosePairs(clusters)).empty();) {
      const absl::Status status = JoinPairs(firsts, clusters);
      if (ReasonOf(status) == Reason::kOutOfMemory) break;  // Smaller clusters will do.
      HEARTH_CLIENT_TRY(status);
    }
    return std::vector<Cluster>(clusters.begin(), clusters.end());
  }

 private:
  struct Pair {
    const Cluster* first;
    const Cluster* second;
  };

  void CountReader(const Cluster& cluster, int change) {
    for (const uint32_t variable : cluster.support) {
      if (variable < readers_.size()) readers_[variable] += change;
    }
  }

  // The position of the first of each pair.
  std::vector<size_t> ChoosePairs(const std::vector<Candidate>& clusters) const {
    std::vector<size_t> firsts;
    for (size_t i = 0; i + 1 < clusters.size(); ++i) {
      const double f = clusters[i].nodes;
      const double g = clusters[i + 1].nodes;
      if (clusters[i].closed || std::max(f, g) > max_nodes_) continue;
      if (f * g <= kMaxOvershoot * max_nodes_) firsts.push_back(i++);
    }
    return firsts;
  }

  absl::Status JoinPairs(const std::vector<size_t>& firsts, std::vector<Candidate>& clusters) {
    std::vector<Pair> pairs;
    pairs.reserve(firsts.size());
    for (const size_t i : firsts) pairs.push_back({&clusters[i], &clusters[i + 1]});
    HEARTH_CLIENT_LET(joined, Join(pairs));
    std::vector<Candidate> remaining;
    for (size_t i = 0, row = 0; i < clusters.size(); ++i) {
      remaining.push_back(std::move(clusters[i]));
      if (row == firsts.size() || firsts[row] != i) continue;
      Candidate& first = remaining.back();
      Candidate& both = joined[row++];
      if (both.nodes > max_nodes_) {
        first.closed = true;
        workspace_.Retire({both.function});
        continue;
      }
      const Candidate& second = clusters[++i];
      workspace_.Retire({first.function, second.function});
      CountReader(first, -1);
      CountReader(second, -1);
      CountReader(both, +1);
      both.closed = second.closed;
      first = std::move(both);
    }
    clusters = std::move(remaining);
    return absl::OkStatus();
  }

  // The pair's support. The inputs that nothing else reads go to `local` instead.
  Support JointSupport(const Pair& pair, std::vector<uint32_t>& local) const {
    Support all;
    std::ranges::set_union(pair.first->support, pair.second->support, std::back_inserter(all));
    Support shared;
    for (const uint32_t variable : all) {
      const bool read_twice = pair.first != pair.second &&
                              std::ranges::binary_search(pair.first->support, variable) &&
                              std::ranges::binary_search(pair.second->support, variable);
      const bool is_local = variable < readers_.size() && readers_[variable] == 1 + read_twice;
      (is_local ? local : shared).push_back(variable);
    }
    return shared;
  }

  absl::StatusOr<std::vector<Candidate>> Join(const std::vector<Pair>& pairs) {
    std::vector<Candidate> joined(pairs.size());
    std::vector<Handle> f, g;
    std::vector<uint32_t> local;  // No row reads another's, so one list serves them all.
    for (size_t row = 0; row < pairs.size(); ++row) {
      f.push_back(pairs[row].first->function);
      g.push_back(pairs[row].second->function);
      joined[row].support = JointSupport(pairs[row], local);
    }
    Program program = workspace_.NewProgram();
    const ResultRef products = program.BddAndExists(workspace_.manager(), f, g, local);
    const ResultRef count = program.BddNodeCount(workspace_.manager(), products);
    const Results results = workspace_.Run(program);
    HEARTH_CLIENT_LET(shared_nodes, results.One(count));
    HEARTH_CLIENT_LET(functions, results.View<Handle>(products));
    for (size_t row = 0; row < joined.size(); ++row) {
      joined[row].function = functions[row];
      joined[row].nodes = shared_nodes;
    }
    if (joined.size() > 1 && shared_nodes > max_nodes_ / kSmallShare) {
      HEARTH_CLIENT_TRY(CountEach(joined));
    }
    return joined;
  }

  absl::Status CountEach(std::vector<Candidate>& clusters) {
    Program program = workspace_.NewProgram();
    std::vector<ResultRef> counts;
    counts.reserve(clusters.size());
    for (const Candidate& cluster : clusters) {
      counts.push_back(program.BddNodeCount(workspace_.manager(), cluster.function));
    }
    const Results results = workspace_.Run(program);
    for (size_t row = 0; row < clusters.size(); ++row) {
      HEARTH_CLIENT_LET(nodes, results.One(counts[row]));
      clusters[row].nodes = nodes;
    }
    return absl::OkStatus();
  }

  Workspace& workspace_;
  std::vector<int> readers_;  // For each input that is still read, by how many clusters.
  uint64_t max_nodes_;
};

}  // namespace

absl::StatusOr<std::vector<Cluster>> JoinParts(Workspace& workspace,
                                               const std::vector<Cluster>& parts,
                                               uint32_t input_count, uint64_t max_nodes) {
  return Joiner(workspace, input_count, max_nodes).Run(parts);
}

}  // namespace hearth::logic
