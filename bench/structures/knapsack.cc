// The rows of `hearth_bench knapsack`.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "bench/answers.h"
#include "bench/structures/batches.h"
#include "bench/structures/suite.h"
#include "client/formats/knapsack_file.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kMostItems = 10'000;

absl::StatusOr<Timing> Solve(const Rig& rig, const formats::KnapsackInstance& instance,
                             const std::string& optimum, Route route) {
  const std::vector<uint64_t>& profit_of = instance.profits.units;
  const std::vector<uint64_t>& weight_of = instance.weights.units;
  const uint64_t size = profit_of.size();
  Column<uint64_t> profits(size, [&](uint64_t item) { return profit_of[item]; });
  Column<uint64_t> weights(size, [&](uint64_t item) { return weight_of[item]; });
  HEARTH_CLIENT_TRY(Load(rig, route, profits, weights));
  const auto solve = [&](Batch& batch) {
    const auto refs = batch.program.KnapsackSolve(batch.Of(profits), batch.Of(weights),
                                                  instance.capacity, batch.delivery);
    return std::vector{refs.optimum, refs.items};
  };
  HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {size, size, route}, solve));
  HEARTH_CLIENT_LET(best, outcome.Read<uint64_t>(0));
  HEARTH_CLIENT_LET(items, outcome.Read<uint32_t>(1));
  HEARTH_CLIENT_TRY(Expect(best.size() == 1 && absl::StrCat(best[0]) == optimum, "the optimum"));
  HEARTH_CLIENT_TRY(Expect(std::ranges::adjacent_find(items, std::greater_equal()) == items.end() &&
                               (items.empty() || items.back() < size),
                           "the items are not distinct rows in order"));
  uint64_t profit = 0;
  uint64_t weight = 0;
  for (const uint32_t item : items) {
    profit += profit_of[item];
    weight += weight_of[item];
  }
  HEARTH_CLIENT_TRY(Expect(profit == best[0] && weight <= instance.capacity, "the items' sums"));
  return outcome.timing();
}

absl::StatusOr<std::string> Figures(const Rig& rig, const std::string& path,
                                    const std::string& optimum) {
  HEARTH_CLIENT_LET(instances, formats::ReadKnapsacks(path));
  const formats::KnapsackInstance& instance = instances.front();
  if (instance.profits.units.empty()) return absl::InvalidArgumentError("it has no item");
  if (instance.profits.units.size() > rig.Scaled(kMostItems)) return "left out at this scale";
  Timings timings;
  for (uint32_t repetition = 0; repetition < rig.flags().repetitions; ++repetition) {
    HEARTH_CLIENT_LET(timing, Solve(rig, instance, optimum, Route::kResident));
    timings.Add(timing);
  }
  std::string figures = Describe(timings, 0) + rig.Target("1 s", timings.first.wall < 1);
  if (!rig.grpc()) return figures;
  HEARTH_CLIENT_LET(call, Solve(rig, instance, optimum, Route::kGrpc));
  return absl::StrCat(figures, "  by gRPC ", Describe(call, 0));
}

absl::Status KnapsackRows(Rig& rig, const std::string& piece) {
  const std::string folder = rig.flags().data + "/knapsack/";
  std::vector<TableRow> table = ReadTable(folder + "expected.tsv");
  if (table.empty())
    return absl::NotFoundError(absl::StrCat("cannot read ", folder, "expected.tsv"));
  for (TableRow& row : table) {
    if (row["correlation"] != (piece == "other" ? "-" : piece)) continue;
    rig.Report(row["file"], Figures(rig, folder + row["file"], row["optimum"]));
  }
  return absl::OkStatus();
}

}  // namespace

Suite KnapsackSuite() {
  return {"knapsack",
          "Time each knapsack file, chosen by how its profits follow its weights",
          {"uncorrelated", "weak", "strong", "other"},
          [](Rig& rig) -> Suite::Runner { return std::bind_front(KnapsackRows, std::ref(rig)); }};
}

}  // namespace hearth::bench
