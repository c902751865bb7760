// Runs the BDD workloads on Hearth and then on its peers, and compares their answers and times.
#include <filesystem>
#include <list>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "bench/answers.h"
#include "bench/benchmarks.h"
#include "bench/check.h"
#include "bench/hearth_workloads.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

using Kind = Workload::Kind;

struct Row {
  Workload workload;
  bool with_peers = true;
  Circuit circuit{0};
  Answer expected;  // What is known beforehand, or else what Hearth finds.
  std::optional<double> hearth_seconds;
  std::list<Contest> contests;
};

std::vector<Row> RowsWithTargets(const std::filesystem::path& logic) {
  std::vector<Row> rows;
  if (std::filesystem::exists(logic)) {
    for (const std::string name : {"alu4", "apex1", "apex2", "apex5", "cordic", "cps", "misex2",
                                   "misex3", "table3", "table5"}) {
      rows.push_back({{.kind = Kind::kFile, .path = logic / "pla" / (name + ".pla")}});
    }
    rows.push_back({{.kind = Kind::kFile, .path = logic / "iscas85/c880.bench"}});
    rows.push_back({{.kind = Kind::kFile, .path = logic / "iscas85/c3540.bench"}});
    rows.push_back({{.kind = Kind::kSift, .path = logic / "iscas85/c3540.bench"}});
  } else {
    absl::PrintF("There is no %s, so the circuit files are skipped.\n", logic.native());
  }
  rows.push_back({{Kind::kQueens, 13}});
  rows.push_back({{Kind::kMultiplier, 14}});
  rows.push_back({{Kind::kAndExists, 12}});
  rows.push_back({{Kind::kReach, 12}});
  // The targets of these two are times, not ratios.
  rows.push_back({.workload = {Kind::kQueens, 14}, .with_peers = false});
  rows.push_back({.workload = {Kind::kMultiplier, 15}, .with_peers = false});
  return rows;
}

std::string Milliseconds(double seconds) {
  return absl::StrFormat("%.*f ms", seconds < 0.01 ? 3 : 1, 1e3 * seconds);
}

std::string DescribeWay(const Contest::Entry& entry) {
  const Trial& trial = entry.trial;
  std::string text = absl::StrCat("table ", trial.table_nodes >> 10, "Ki");
  if (trial.workload.builds()) text += trial.join == Join::kLinear ? " linear" : " balanced";
  if (trial.cluster_nodes != 0) absl::StrAppend(&text, " clusters ", trial.cluster_nodes);
  if (entry.interpreter_seconds != 0) {
    absl::StrAppendFormat(&text, " Python %.1f%%",
                          100 * entry.interpreter_seconds / entry.measurement.Least());
  }
  if (const auto sifted = entry.measurement.answer.sifted_nodes) {
    absl::StrAppend(&text, " sifted to ", *sifted);
  }
  return text;
}

class Comparison {
 public:
  explicit Comparison(const BddFlags& flags)
      : flags_(flags), logic_(std::filesystem::path(flags.data) / "logic") {
    for (const Workload& workload : flags.workloads) rows_.push_back({workload});
    if (rows_.empty()) rows_ = RowsWithTargets(logic_);
  }

  uint32_t failures() const { return failures_; }

  void RunHearth(const DaemonFlags& daemon_flags) {
    std::optional<Daemon> daemon(daemon_flags);
    absl::PrintF("Hearth: the median of %d runs, and the first. ?: no answer is on record.\n",
                 flags_.repetitions);
    for (Row& row : rows_) {
      const absl::StatusOr<Source> source = Load(row.workload);
      if (!source.ok()) {
        row.with_peers = false;
        PrintFailure(row, "file", source.status());
        continue;
      }
      if (!daemon) daemon.emplace(daemon_flags);
      row.circuit = source->circuit;
      row.expected = KnownAnswer(row.workload);
      const absl::StatusOr<Measurement> measured =
          MeasureHearth(daemon->Connect(), row.workload, *source, flags_.repetitions,
                        {.timeout = absl::Seconds(flags_.cap_seconds)});
      if (measured.ok()) {
        ReportHearth(row, *measured);
      } else {
        PrintFailure(row, "hearth", measured.status());
        daemon.reset();  // It may be the cause.
      }
    }
  }

  // Runs those of `peers` that were asked for, `jobs` at a time.
  void RunPeers(const std::vector<std::string>& peers, uint32_t jobs) {
    std::vector<Contest*> contests;
    std::vector<const Row*> owners;
    for (Row& row : rows_) {
      for (const std::string& peer : peers) {
        if (!row.with_peers || std::ranges::count(flags_.peers.names, peer) == 0) continue;
        Contest contest =
            PlanContest(peer, row.workload, row.circuit, row.expected.nodes, flags_.peers);
        if (contest.entries.empty()) continue;
        contests.push_back(&row.contests.emplace_back(std::move(contest)));
        owners.push_back(&row);
      }
    }
    RunContests(contests, jobs, flags_.peers.repetitions, flags_.cap_seconds,
                [&](size_t index) { ReportPeer(*owners[index], *contests[index]); });
  }

  void PrintRatios() const {
    absl::PrintF("The fastest peer's time over Hearth's:\n");
    for (const Row& row : rows_) {
      if (!row.hearth_seconds) continue;
      // Those that were stopped give a bound, if none finished.
      std::optional<std::pair<double, std::string>> fastest;
      bool bound = false;
      for (const Contest& contest : row.contests) {
        const Contest::Entry* const best = contest.Best();
        if (best == nullptr && !contest.Capped()) continue;
        const double seconds = best != nullptr ? best->measurement.Least() : flags_.cap_seconds;
        if (fastest && fastest->first <= seconds) continue;
        fastest = {seconds, contest.peer()};
        bound = best == nullptr;
      }
      if (!fastest) continue;
      PrintLine(
          row, fastest->second,
          absl::StrFormat("%s%.4gx", bound ? "over " : "", fastest->first / *row.hearth_seconds));
    }
  }

 private:
  static void PrintLine(const Row& row, const std::string& who, const std::string& text) {
    absl::PrintF("%-13s %-6s %s\n", absl::Utf8SafeCHexEscape(row.workload.Name()), who, text);
  }

  void PrintFailure(const Row& row, const std::string& who, const absl::Status& status) {
    ++failures_;
    PrintLine(row, who, absl::StrCat("FAILED: ", status.message()));
  }

  Answer KnownAnswer(const Workload& workload) const {
    if (workload.kind == Kind::kQueens) return QueensAnswer(workload.size);
    if (workload.kind == Kind::kMultiplier) return MultiplierAnswer(workload.size);
    if (workload.kind == Kind::kReach) return ExchangeAnswer(workload.size);
    if (workload.kind == Kind::kAndExists) return AndExistsAnswer(workload.size);
    return RecordedAnswer(logic_ / "expected.tsv", workload.path);
  }

  void ReportHearth(Row& row, const Measurement& measured) {
    const bool on_record = row.expected.nodes || !row.expected.models.empty();
    const double median = Median(measured.seconds);
    PrintLine(row, "hearth",
              absl::StrFormat("%10s, first %s;%s%s", Milliseconds(median),
                              Milliseconds(measured.seconds[0]), Describe(measured.answer),
                              on_record ? "" : " ?"));
    if (const absl::Status status = Compare(measured.answer, row.expected); !status.ok()) {
      PrintFailure(row, "hearth", status);
      return;
    }
    row.hearth_seconds = median;
    row.expected = measured.answer;
  }

  void ReportPeer(const Row& row, const Contest& contest) {
    absl::Status verdict;
    for (const Contest::Entry& entry : contest.entries) {
      if (entry.status.ok()) {
        verdict.Update(Compare(entry.measurement.answer, row.expected));
      } else if (!entry.measurement.seconds.empty() || (!contest.Best() && !contest.Capped())) {
        verdict.Update(entry.status);
      } else if (absl::IsUnavailable(entry.status)) {
        // One way may outgrow its memory where another does well.
        PrintLine(row, contest.peer(), "ended early with " + DescribeWay(entry));
      }
    }
    if (!verdict.ok()) PrintFailure(row, contest.peer(), verdict);
    if (const Contest::Entry* const best = contest.Best()) {
      const bool agrees = verdict.ok() && row.hearth_seconds;
      PrintLine(row, contest.peer(),
                absl::StrFormat("%10s, %s;%s", Milliseconds(best->measurement.Least()),
                                DescribeWay(*best),
                                agrees ? " same counts" : Describe(best->measurement.answer)));
    } else if (contest.Capped()) {
      PrintLine(row, contest.peer(), absl::StrCat("stopped after ", flags_.cap_seconds, " s"));
    }
  }

  const BddFlags& flags_;
  std::filesystem::path logic_;
  std::vector<Row> rows_;
  uint32_t failures_ = 0;
};

}  // namespace

void BenchmarkBdd(const DaemonFlags& daemon, const BddFlags& flags) {
  for (const std::string& peer : flags.peers.names) RequirePeer(peer);
  Comparison comparison(flags);
  comparison.RunHearth(daemon);
  if (!flags.peers.names.empty()) {
    absl::PrintF("Peers: the best run of each, and how it was set up.\n");
    comparison.RunPeers({"buddy", "cudd"}, flags.peers.jobs);
    comparison.RunPeers({"oxidd"}, 1);
    comparison.PrintRatios();
  }
  if (comparison.failures() != 0) Fail("failures: ", comparison.failures());
}

}  // namespace hearth::bench
