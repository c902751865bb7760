#include "bench/structures/array_clients.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr double kMeanPairSeconds = 10e-6;
constexpr double kWorstPairSeconds = 2e-3;
// Every other lookup asks for the index of one of this many latest updates.
constexpr uint32_t kRecentUpdates = 1000;

constexpr uint64_t kWindowUpdates = 100'000'000;
constexpr uint32_t kWindowEntries = 10'000;
constexpr uint32_t kWindowVersions = 1000;
// The window's updates go in this many programs. Memory is read, and versions checked, after each.
constexpr uint64_t kStages = 20;

// Continues a chain from a tree's newest version, and knows what each lookup must give.
class Pairs {
 public:
  struct Pair {
    ResultRef version;
    ResultRef value;
    uint64_t expected;
  };

  explicit Pairs(const VersionTree& tree)
      : array_(tree.array()), next_(tree.size()), values_(tree.NewestValues()) {}

  Pair Add(Program& program, const Operand& parent) {
    const uint64_t version = next_++;
    values_[IndexOf(version)] = ValueOf(version);
    const uint32_t asked =
        version % 2 == 0
            ? DrawBelow(Stream::kAskedIndices, version, kArrayEntries)
            : IndexOf(version - DrawBelow(Stream::kAskedIndices, version, kRecentUpdates));
    const ResultRef made = program.ArrayUpdate(array_, parent, IndexOf(version), ValueOf(version));
    return {made, program.ArrayLookup(array_, made, asked).values, values_[asked]};
  }

  static absl::Status Check(const Results& results, const Pair& pair) {
    HEARTH_CLIENT_LET(value, results.One(pair.value));
    return Expect(value == pair.expected, "a lookup after an update");
  }

 private:
  const Structure& array_;
  uint64_t next_;
  std::vector<uint64_t> values_;
};

// The window's indices repeat in each stage, and an update's value is the number of its batch.
class Window {
 public:
  Window(uint64_t batch_rows, uint64_t stage_rows)
      : batch_rows_(batch_rows), stage_rows_(stage_rows), indices_(stage_rows, Index) {}

  absl::StatusOr<Timing> RunStage(const Rig& rig, const Owned& array, const Vector<Handle>& last) {
    HEARTH_CLIENT_TRY(indices_.Upload(rig));
    const VectorSlice kept = last.slice(batch_rows_ - kWindowVersions, kWindowVersions);
    const auto advance = [&](Batch& batch) {
      const ResultRef made = batch.program.ArrayUpdate(
          array, Repeat(last.slice(batch_rows_ - 1, 1)), batch.Of(indices_),
          (done_ + batch.first) / batch_rows_, /*follows=*/1, batch.delivery);
      batch.program.VectorWrite(last, 0, made);
      batch.program.ArrayRetain(array, kept);
      return std::vector{made};
    };
    HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {stage_rows_, batch_rows_}, advance));
    done_ += stage_rows_;
    HEARTH_CLIENT_TRY(Check(rig, array, kept));
    return outcome.timing();
  }

 private:
  static uint32_t Index(uint64_t row) { return DrawBelow(Stream::kIndices, row, kWindowEntries); }

  absl::Status Check(const Rig& rig, const Owned& array, const VectorSlice& kept) const {
    std::vector<uint32_t> asked(kWindowVersions);
    for (uint32_t row = 0; row < kWindowVersions; ++row) {
      asked[row] = DrawBelow(Stream::kAskedIndices, done_ + row, kWindowEntries);
    }
    Program program;
    const auto refs = program.ArrayLookup(array, kept, asked);
    HEARTH_CLIENT_LET(results, rig.Run(program));
    HEARTH_CLIENT_LET(values, results.View<uint64_t>(refs.values));
    HEARTH_CLIENT_LET(found, results.View<uint8_t>(refs.found));
    const auto right = [&](uint64_t row) {
      uint64_t updates = done_ - kWindowVersions + row + 1;
      while (updates > 0 && Index((updates - 1) % stage_rows_) != asked[row]) --updates;
      return updates == 0 ? found[row] == 0
                          : found[row] == 1 && values[row] == (updates - 1) / batch_rows_;
    };
    return Expect(values.size() == kWindowVersions && All(kWindowVersions, right, 64),
                  "a lookup in a kept version");
  }

  uint64_t batch_rows_;
  uint64_t stage_rows_;
  Column<uint32_t> indices_;
  uint64_t done_ = 0;
};

}  // namespace

absl::StatusOr<std::string> PairsInOneProgram(const Rig& rig, const VersionTree& tree) {
  Pairs pairs(tree);
  Program program;
  std::vector<Pairs::Pair> added = {pairs.Add(program, tree.newest())};
  while (added.size() < rig.flags().pairs)
    added.push_back(pairs.Add(program, added.back().version));
  HEARTH_CLIENT_LET(before, rig.daemon().Instructions());
  HEARTH_CLIENT_LET(timed, rig.Time(program));
  HEARTH_CLIENT_LET(after, rig.daemon().Instructions());
  for (const Pairs::Pair& pair : added) HEARTH_CLIENT_TRY(Pairs::Check(timed.results, pair));

  const double mean = timed.timing.wall / added.size();
  const double update = after.LongestSince(before, "array_update");
  const double lookup = after.LongestSince(before, "array_lookup");
  return absl::StrCat(added.size(), " pairs  mean ",
                      Describe(Timing{mean, timed.timing.device / added.size()}, 0),
                      rig.Target(Duration(kMeanPairSeconds), mean <= kMeanPairSeconds),
                      "  by the histogram, no update over ", Duration(update), ", no lookup over ",
                      Duration(lookup));
}

absl::StatusOr<std::string> PairsInCalls(const Rig& rig, const VersionTree& tree) {
  Pairs pairs(tree);
  std::vector<double> seconds;
  // Calls that only look up never settle, so a slow one shows a stall of the host.
  std::vector<double> controls;
  Program program;
  for (Handle version = tree.newest(); seconds.size() < rig.flags().pair_calls; program.Clear()) {
    const Pairs::Pair pair = pairs.Add(program, version);
    HEARTH_CLIENT_LET(timed, rig.TimeCall(program));
    HEARTH_CLIENT_TRY(Pairs::Check(timed.results, pair));
    version = *timed.results.One(pair.version);
    seconds.push_back(timed.timing.wall);
    program.Clear();
    program.ArrayLookup(tree.array(), version, 0);
    HEARTH_CLIENT_LET(control, rig.TimeCall(program));
    controls.push_back(control.timing.wall);
  }
  const auto worst = std::ranges::max_element(seconds);
  const auto slow = [](double pair) { return pair > kWorstPairSeconds; };
  return absl::StrCat(seconds.size(), " pairs  median ", Duration(Median(seconds)), "  99.9% ",
                      Duration(Quantile(seconds, 0.999)), "  worst ", Duration(*worst), " (pair ",
                      worst - seconds.begin(), ")  ", std::ranges::count_if(seconds, slow),
                      " over ", Duration(kWorstPairSeconds), rig.Target("none", !slow(*worst)),
                      "  lone lookups between them: worst ", Duration(std::ranges::max(controls)),
                      ", ", std::ranges::count_if(controls, slow), " over");
}

absl::StatusOr<std::string> SlidingWindow(const Rig& rig) {
  const uint64_t batch_rows = rig.flags().window_batch;
  // More updates would take longer, and cost no more each.
  const uint64_t updates = std::min(kWindowUpdates, rig.Scaled(kWindowUpdates));
  const uint64_t stage_rows = ((updates - 1) / (kStages * batch_rows) + 1) * batch_rows;
  HEARTH_CLIENT_LET(last, Vector<Handle>::Create(rig.client(), batch_rows));
  Program program;
  const auto created = program.ArrayCreate();
  program.VectorWrite(last, batch_rows - 1, created.member);
  HEARTH_CLIENT_LET(array, rig.Create(program, created.structure));

  Window window(batch_rows, stage_rows);
  Timing total;
  std::vector<uint64_t> bytes;
  while (bytes.size() < kStages) {
    HEARTH_CLIENT_LET(timing, window.RunStage(rig, array, last));
    HEARTH_CLIENT_LET(held, MemoryBytes(rig, array));
    total = total + timing;
    bytes.push_back(held);
  }
  const auto middle = bytes.begin() + kStages / 2;
  const uint64_t early = *std::max_element(bytes.begin(), middle);
  const uint64_t late = *std::max_element(middle, bytes.end());
  return absl::StrFormat("%d updates  %s  KiB at first %d, most in each half %d and %d%s",
                         kStages * stage_rows, Describe(total, kStages * stage_rows),
                         bytes.front() >> 10, early >> 10, late >> 10,
                         rig.Target("flat", late <= early));
}

}  // namespace hearth::bench
