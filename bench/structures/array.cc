// The rows of `hearth_bench array`.
#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "bench/structures/array_clients.h"
#include "bench/structures/suite.h"
#include "bench/structures/trie_peer.h"
#include "bench/structures/version_tree.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kVersions = 1 << 24;
constexpr uint64_t kLookupBatchRows = 1 << 20;
// Enough rows to give a rate through gRPC.
constexpr uint64_t kMostCallRows = 1 << 22;
// The trie takes a kilobyte and two microseconds for each, and is quicker with fewer.
constexpr uint64_t kMostTrieVersions = 1 << 22;

class ArrayRows {
 public:
  explicit ArrayRows(Rig& rig)
      : rig_(rig), versions_(rig.Scaled(kVersions)), lookups_(std::min(versions_, kVersions)) {}

  absl::Status operator()(const std::string& piece) {
    if (piece == "chain") return Tree(piece, Shape::kChain);
    if (piece == "bushy") return Tree(piece, Shape::kBushy);
    if (piece == "window") {
      rig_.Report(piece, SlidingWindow(rig_));
      return absl::OkStatus();
    }
    HEARTH_CLIENT_LET(tree, VersionTree::Create(rig_));
    HEARTH_CLIENT_TRY(tree.Grow(Shape::kChain, versions_, Route::kResident).status());
    rig_.Report(piece, piece == "pairs" ? PairsInOneProgram(rig_, tree) : PairsInCalls(rig_, tree));
    return absl::OkStatus();
  }

 private:
  absl::Status Tree(const std::string& piece, Shape shape) {
    Timings updates;
    Timings lookups;
    std::optional<VersionTree> tree;
    for (uint32_t repetition = 0; repetition < rig_.flags().repetitions; ++repetition) {
      HEARTH_CLIENT_LET(created, VersionTree::Create(rig_));
      tree.emplace(std::move(created));
      HEARTH_CLIENT_LET(update, tree->Grow(shape, versions_, Route::kResident));
      HEARTH_CLIENT_LET(lookup, tree->LookUp({lookups_, kLookupBatchRows}));
      updates.Add(update);
      lookups.Add(lookup);
    }
    rig_.Report(piece + " update",
                Describe(updates, versions_) +
                    rig_.Target("100 M/s", versions_ / updates.best.wall >= 1e8));
    rig_.Report(piece + " lookup", Describe(lookups, lookups_) +
                                       rig_.Target("2 G/s", lookups_ / lookups.best.wall >= 2e9));
    rig_.Report(piece + " memory", Memory(*tree));
    lookup_seconds_[shape] = lookups.best.wall;
    if (lookup_seconds_.size() == 2) {
      const double ratio = lookup_seconds_[Shape::kChain] / lookup_seconds_[Shape::kBushy];
      rig_.Report("chain to bushy", absl::StrFormat("lookups take %.2f times as long%s", ratio,
                                                    rig_.Target("2", ratio >= 0.5 && ratio <= 2)));
    }
    if (rig_.grpc()) rig_.Report(piece + " by gRPC", Calls(*tree, shape));
    if (rig_.peers()) rig_.Report(piece + " in immer", Trie(shape, updates.best, lookups.best));
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Memory(const VersionTree& tree) const {
    HEARTH_CLIENT_LET(bytes, MemoryBytes(rig_, tree.array()));
    const double each = static_cast<double>(bytes) / tree.size();
    return absl::StrFormat("%.1f bytes a version%s", each, rig_.Target("64", each <= 64));
  }

  absl::StatusOr<std::string> Calls(VersionTree& tree, Shape shape) const {
    const uint64_t rows = std::min(versions_, kMostCallRows);
    HEARTH_CLIENT_LET(update, tree.Grow(shape, rows, Route::kGrpc));
    HEARTH_CLIENT_LET(lookup, tree.LookUp({rows, kLookupBatchRows, Route::kGrpc}));
    return absl::StrFormat("%d more of each  update %s  lookup %s", rows, Rate(rows, update.wall),
                           Rate(rows, lookup.wall));
  }

  absl::StatusOr<std::string> Trie(Shape shape, const Timing& update, const Timing& lookup) const {
    const uint64_t versions = std::min(versions_, kMostTrieVersions);
    HEARTH_CLIENT_LET(costs, MeasureTrie(shape, versions));
    if (!costs) return "not built: see scripts/peers";
    return absl::StrFormat(
        "%d versions  update %s: %.0fx  lookup on %d threads %s: %.0fx  %.0f bytes", versions,
        Rate(1, costs->update), costs->update * versions_ / update.wall, Cores(),
        Rate(1, costs->shared_lookup), costs->shared_lookup * lookups_ / lookup.wall, costs->bytes);
  }

  Rig& rig_;
  uint64_t versions_;
  uint64_t lookups_;
  std::map<Shape, double> lookup_seconds_;
};

}  // namespace

Suite ArraySuite() {
  return {"array",
          "Time 2^24 versions of an array, single updates after them, and a window of versions",
          {"chain", "bushy", "pairs", "pair-calls", "window"},
          [](Rig& rig) -> Suite::Runner { return ArrayRows(rig); }};
}

}  // namespace hearth::bench
