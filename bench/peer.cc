#include "bench/peer.h"

#include <sys/resource.h>
#include <unistd.h>

#include <iostream>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bench/check.h"
#include "bench/child.h"

namespace hearth::bench {
namespace {

constexpr bool kHaveBuddy = HEARTH_BUDDY;

// OxiDD's wheel has no C interface, so this process becomes a Python, which reads the plan from a
// nameless file: a line of sizes, a line of outputs, and a line for each step.
void RunOxidd(const Trial& trial, const Plan& plan) {
  std::FILE* const file = std::tmpfile();
  if (file == nullptr) Fail("cannot make a temporary file");
  absl::FPrintF(file, "%d %d %d %d\n%s\n", trial.table_nodes, trial.threads, plan.variable_count,
                plan.slot_count, absl::StrJoin(plan.outputs, " "));
  for (const Plan::Step& step : plan.steps) {
    absl::FPrintF(file, "%d %d %d %d\n", static_cast<uint32_t>(step.op), step.f, step.g,
                  step.result);
  }
  if (std::fseek(file, 0, SEEK_SET) != 0) Fail("cannot write a temporary file");
  execlp("python3", "python3", "-B", (PeersFolder() / "oxidd_peer.py").c_str(),
         absl::StrCat(fileno(file)).c_str(), nullptr);
  Fail("cannot run python3");
}

}  // namespace

std::filesystem::path PeersFolder() { return ThisProgram().parent_path().parent_path() / "peers"; }

void RequirePeer(const std::string& peer) {
  if (peer == "buddy") {
    if (!kHaveBuddy) Fail("this build did not find BuDDy (libbdd-dev)");
  } else if (!std::filesystem::exists(PeersFolder() / peer)) {
    Fail("there is no ", (PeersFolder() / peer).native(), ": run scripts/peers");
  }
}

void RunTrial(const Trial& trial) {
  const rlimit bound{trial.memory_gib << 30, trial.memory_gib << 30};
  if (trial.memory_gib != 0 && setrlimit(RLIMIT_AS, &bound) != 0) Fail("cannot bound memory");
  const Plan plan = MakePlan(Must(Load(trial.workload)).circuit, trial.join);
  if (trial.peer == "oxidd") RunOxidd(trial, plan);
  if (trial.peer == "cudd") RunCudd(trial, plan);
  if constexpr (kHaveBuddy) {
    if (trial.peer == "buddy") RunBuddy(trial, plan);
  }
  absl::PrintF("end\n");
}

Stopwatch StartRepetition() {
  absl::PrintF("start\n");
  return {};
}

bool FinishRepetition(const Stopwatch& stopwatch) {
  absl::PrintF("seconds %.9f\n", stopwatch.Seconds());
  std::string reply;
  std::getline(std::cin, reply);
  return reply == "again";
}

}  // namespace hearth::bench
