// `knapsack`, which solves one instance from a file.
#include <hearth/knapsack.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/daemon_job.h"
#include "client/cli/number.h"
#include "client/formats/knapsack_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

absl::StatusOr<formats::KnapsackInstance> Read(const Invocation& invocation,
                                               const SearchArguments& asked) {
  const LocalWork reading(invocation);
  HEARTH_CLIENT_LET(instances, formats::ReadKnapsacks(asked.file));
  if (!asked.only && instances.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("the file has ", instances.size(), " instances: choose one with --instance"));
  }
  HEARTH_CLIENT_LET(
      chosen, ParsePlace("--instance", asked.only.value_or("1"), instances.size(), "instances"));
  return std::move(instances[chosen]);
}

}  // namespace

absl::StatusOr<Answer> PackKnapsack(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(instance, Read(invocation, arguments.search));
  Fields fields;
  const auto solve = [&](const Client& client, ProgressLine& progress) {
    progress.Watch(Timing("searching"));
    HEARTH_CLIENT_LET(packing, SolveKnapsack(client, instance.profits.units, instance.weights.units,
                                             instance.capacity, invocation.call()));
    uint64_t weight = 0;
    for (uint32_t& item : packing.items) {
      weight += instance.weights.units.at(item);
      ++item;  // Pisinger counts from 1.
    }
    fields.AddExact("optimum",
                    formats::WithPoint(absl::StrCat(packing.optimum), instance.profits.places));
    fields.AddExact("weight", formats::WithPoint(absl::StrCat(weight), instance.weights.places));
    fields.Add("items", packing.items,
               packing.items.empty() ? "none" : absl::StrJoin(packing.items, " "));
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunOnDaemon(invocation, arguments.daemon, solve));
  summary.AddTo(fields);
  return std::move(fields).ToAnswer();
}

}  // namespace hearth::cli
