#include "server/engine/instructions/nest_verdict.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "nest/estimate.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Measured on an H100 and on a Xeon's cores, by `hearth_bench nests`. But a barrier of 16 cores
// takes ten times what is here: with that, small nests would get plans that a GPU never has.
nest::Costs CostsOn(const BackendTraits& backend) {
  if (backend.name == "cuda") {
    return {.blocks = backend.blocks,
            .block_lanes = kernels::kCudaBlockThreads * kernels::nest::kCudaThreadLanes,
            .step_nanos = 575,
            .access_nanos = 950,
            .least_share = 0.75,
            .barrier_nanos = 5000,
            .call_nanos = 80'000,
            .copy_nanos = 20'000,
            .device_bytes_per_nano = 1000,
            .bus_bytes_per_nano = 45};
  }
  return {.blocks = backend.blocks,
          .block_lanes = kernels::nest::kCpuThreadLanes,
          .step_nanos = 165,
          .access_nanos = 280,
          .least_share = 0.2,
          .barrier_nanos = 5000,
          .call_nanos = 160'000,
          .copy_nanos = 50'000,
          .device_bytes_per_nano = 8,
          .bus_bytes_per_nano = 8};
}

double CopyingNanos(const NestCopies& copies, const nest::Costs& costs) {
  return costs.call_nanos + static_cast<double>(copies.count) * costs.copy_nanos +
         static_cast<double>(copies.device_bytes) / costs.device_bytes_per_nano +
         static_cast<double>(copies.bus_bytes) / costs.bus_bytes_per_nano;
}

std::string Millis(double nanos) { return absl::StrFormat("%.3f ms", nanos / 1e6); }

void ListParts(const nest::Instance& instance, const std::vector<nest::Stage>& stages,
               v1::NestVerdict& verdict) {
  for (const nest::Stage& stage : stages) {
    ListParts(instance, stage.body, verdict);
    if (stage.loop) continue;
    v1::NestPart& part = *verdict.add_parts();
    part.mutable_statements()->Assign(stage.slice.statements.begin(), stage.slice.statements.end());
    for (const uint32_t loop : stage.parallel) part.add_parallel_loops(instance.loops[loop].step);
  }
}

std::string Findings(const nest::Plan& plan, const v1::NestVerdict& verdict, int parallel_parts) {
  std::string text = parallel_parts == 0
                         ? "no loop is parallel"
                         : absl::StrCat(parallel_parts, " of ", verdict.parts_size(),
                                        " parts have parallel loops");
  if (!plan.obstacle) return text;
  const nest::Obstacle& obstacle = *plan.obstacle;
  absl::StrAppend(&text, "; the loop at step ", obstacle.loop, " is sequential, since ");
  if (obstacle.cause == nest::Obstacle::Cause::kAccesses) {
    return absl::StrCat(text, "the store at step ", obstacle.store, " may meet step ",
                        obstacle.other, " in another round");
  }
  return text + (obstacle.cause == nest::Obstacle::Cause::kVariable
                     ? "a variable carries a value from its rounds"
                     : "each lane would repeat the steps before it");
}

}  // namespace

absl::StatusOr<Judgement> Judge(const nest::Instance& instance,
                                std::span<const nest::MemoryShape> memories,
                                const BackendTraits& backend, const NestCopies& copies,
                                uint64_t budget_nanos) {
  const nest::Costs costs = CostsOn(backend);
  const std::vector<nest::Slice> slices = nest::SliceStatements(instance);
  Judgement judgement;
  v1::NestVerdict& verdict = judgement.verdict;
  // Says what is wrong with the estimate, if anything.
  const auto estimate = [&](double running_nanos) -> std::string {
    const double nanos = std::min(CopyingNanos(copies, costs) + running_nanos, 1e18);
    verdict.set_estimated_nanos(static_cast<uint64_t>(nanos));
    if (budget_nanos == 0 || verdict.estimated_nanos() <= budget_nanos) return "";
    verdict.set_way(v1::NEST_WAY_DECLINED);
    return absl::StrCat("it would take ", Millis(nanos), ", and the budget is ",
                        Millis(static_cast<double>(budget_nanos)));
  };
  if (const std::string excess = estimate(nest::LeastNanos(instance, slices, costs));
      !excess.empty()) {
    verdict.set_reason("even if every loop were parallel " + excess);
    return judgement;
  }

  // The memories have no place yet, and any that is aligned gives the same commands.
  std::vector<nest::Window> windows;
  for (const nest::MemoryShape& memory : memories) windows.push_back({nullptr, memory.bytes});
  nest::Plan plan = nest::MakePlan(instance, slices, costs, /*fuse=*/true);
  absl::StatusOr<nest::Bytecode> code = nest::Lower(instance, plan, windows);
  if (!code.ok()) {
    plan = nest::MakePlan(instance, slices, costs, /*fuse=*/false);
    code = nest::Lower(instance, plan, windows);
  }
  HEARTH_RETURN_IF_ERROR(code.status());
  ListParts(instance, plan.stages, verdict);
  const auto parallel_parts = static_cast<int>(std::ranges::count_if(
      verdict.parts(), [](const v1::NestPart& part) { return !part.parallel_loops().empty(); }));
  verdict.set_reason(Findings(plan, verdict, parallel_parts));
  if (const std::string excess = estimate(nest::RunningNanos(*code, costs)); !excess.empty()) {
    verdict.set_reason(absl::StrCat(excess, ": ", verdict.reason()));
    return judgement;
  }
  verdict.set_way(parallel_parts == 0 ? v1::NEST_WAY_SEQUENTIAL : v1::NEST_WAY_PARALLEL);
  judgement.plan = std::move(plan);
  return judgement;
}

}  // namespace hearth::server
