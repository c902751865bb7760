// Times whole BDD builds, and the counts that follow them.
#include <gmpxx.h>
#include <hearth/bdd.h>

#include <sstream>
#include <variant>

#include "absl/strings/str_format.h"
#include "bench/answers.h"
#include "bench/benchmarks.h"
#include "bench/check.h"
#include "bench/timing.h"
#include "bench/workloads.h"
#include "client/formats/pla.h"

namespace hearth::bench {
namespace {

// On an H100: twice the time of a bare kernel that has its tables ready and never collects.
constexpr uint32_t kTargetQueens = 13;
constexpr double kTargetSeconds = 0.410;
constexpr absl::Duration kPeerTime = absl::Seconds(60);

struct Work {
  std::string name;
  uint32_t variables = 0;
  std::variant<Circuit, CubeList> source;
  Answer answer;
};

struct Outcome {
  double first_seconds = 0;
  double median_seconds = 0;
  std::string total_models;
};

std::string Sum(const std::vector<std::string>& numbers) {
  mpz_class sum;
  for (const std::string& number : numbers) sum += mpz_class(number);
  return sum.get_str();
}

void CheckCounts(const Work& work, uint64_t nodes, const std::vector<std::string>& models) {
  const Answer& answer = work.answer;
  Check(nodes == answer.nodes.value_or(nodes), work.name, " has ", nodes, " nodes, not ",
        answer.nodes.value_or(0));
  Check(answer.models.empty() || models == answer.models, "the model counts of ", work.name);
  Check(answer.total_models.empty() || Sum(models) == answer.total_models, work.name, " has ",
        Sum(models), " models, not ", answer.total_models);
}

// Prints one row. The time of a build includes making its manager.
Outcome Measure(const Client& client, const Work& work, uint32_t repetitions) {
  std::vector<double> builds;
  std::vector<double> node_counts;
  std::vector<double> model_counts;
  uint64_t nodes = 0;
  std::vector<std::string> models;
  for (uint32_t repetition = 0; repetition < repetitions; ++repetition) {
    Must(client.FlushReleases());  // Of the last manager, which would be freed during this build.
    const Stopwatch building;
    const BddManager manager = Must(BddManager::Create(client, work.variables));
    const Functions outputs =
        Must(std::visit([&](const auto& source) { return manager.Build(source); }, work.source));
    builds.push_back(building.Seconds());
    const Stopwatch counting_nodes;
    nodes = Must(manager.NodeCount(outputs));
    node_counts.push_back(counting_nodes.Seconds());
    const Stopwatch counting_models;
    models = Must(manager.ModelCount(outputs));
    model_counts.push_back(counting_models.Seconds());
    CheckCounts(work, nodes, models);
  }
  const Outcome outcome{builds[0], Median({builds.begin() + 1, builds.end()}), Sum(models)};
  const bool models_known = !work.answer.models.empty() || !work.answer.total_models.empty();
  absl::PrintF("%-15s %9.2f %9.2f %10.2f %11.2f %10d%s %s%s\n", work.name,
               1e3 * outcome.first_seconds, 1e3 * outcome.median_seconds, 1e3 * Median(node_counts),
               1e3 * Median(model_counts), nodes, work.answer.nodes ? " " : "?",
               outcome.total_models, models_known ? "" : "?");
  return outcome;
}

void MeasurePeer(const std::string& family, uint32_t n, int table_nodes, const Outcome& hearth) {
  Child peer(ThisProgram(), {"buddy", family, absl::StrCat(n), absl::StrCat(table_nodes)});
  peer.ReadLine();
  const std::optional<std::string> line = peer.TryReadLine(kPeerTime);
  if (!line) {
    absl::PrintF("  BuDDy: stopped after %s\n", absl::FormatDuration(kPeerTime));
    return;
  }
  double seconds = 0;
  std::string models;
  std::istringstream(*line) >> seconds >> models;
  Check(models == hearth.total_models, "BuDDy finds ", models, " models");
  absl::PrintF("  BuDDy: %.3f s, %.1f times the median, and the same models\n", seconds,
               seconds / hearth.median_seconds);
}

}  // namespace

void BenchmarkBdd(const Daemon& daemon, const BddFlags& flags) {
  const Client client = daemon.Connect();
  absl::PrintF("Milliseconds: the first build, and the median of %d more. ?: no known answer.\n",
               flags.repetitions - 1);
  absl::PrintF("%-15s %9s %9s %10s %11s %10s  %s\n", "", "first", "median", "node count",
               "model count", "nodes", "models");
  const auto measure = [&](const std::string& family, uint32_t n, const Circuit& circuit,
                           const Answer& answer) {
    const Work work{absl::StrCat(family, " ", n), circuit.input_count(), circuit, answer};
    Outcome outcome = Measure(client, work, flags.repetitions);
    if (flags.peer) MeasurePeer(family, n, flags.peer_nodes, outcome);
    return outcome;
  };
  for (const uint32_t n : flags.queens) {
    const Outcome outcome = measure("queens", n, Queens(n), QueensAnswer(n));
    if (n != kTargetQueens) continue;
    absl::PrintF("  target %.0f ms: first %s, median %s\n", 1e3 * kTargetSeconds,
                 Verdict(outcome.first_seconds <= kTargetSeconds),
                 Verdict(outcome.median_seconds <= kTargetSeconds));
  }
  for (const uint32_t n : flags.multipliers) {
    measure("multiplier", n, Multiplier(n), MultiplierAnswer(n));
  }
  for (const std::string& path : flags.files) {
    const formats::Pla pla = Must(formats::ReadPla(Must(formats::TextFile::Read(path))));
    const Work work{std::filesystem::path(path).filename(), pla.input_count, pla.on_set,
                    flags.expected.empty() ? Answer{} : RecordedAnswer(flags.expected, path)};
    Measure(client, work, flags.repetitions);
  }
}

}  // namespace hearth::bench
