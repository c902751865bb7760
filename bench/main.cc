// hearth_bench: flags in, one benchmark against a daemon of its own.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "absl/synchronization/mutex.h"
#include "bench/bare_grpc.h"
#include "bench/benchmarks.h"
#include "bench/peer.h"
#include "bench/service/service.h"
#include "bench/structures/suite.h"

namespace hearth::bench {
namespace {

constexpr int kUsageStatus = 2;
// Past what any machine can build, for each of the generated workloads.
constexpr uint32_t kLargestSize = 24;

struct Flags {
  DaemonFlags daemon;
  BddFlags bdd;
  LatencyFlags latency;
  MixedFlags mixed;
  SuiteFlags suite;
  ServiceFlags service;
  SoakFlags soak;
  // For the benchmarks' other processes.
  std::string word;
  uint32_t number = 0;
  Trial trial;
  CrowdMember member;
};

CLI::Validator Between(double least, double most) {
  return CLI::Range(static_cast<int64_t>(least), static_cast<int64_t>(most));
}

void AddWorkloads(CLI::App& command, std::vector<Workload>& workloads) {
  using enum Workload::Kind;
  const auto generated = [&](const char* flag, Workload::Kind kind, const char* help) {
    const auto add = [&workloads, kind](const std::vector<uint32_t>& sizes) {
      for (const uint32_t size : sizes) workloads.push_back({.kind = kind, .size = size});
    };
    command.add_option_function<std::vector<uint32_t>>(flag, add, help)
        ->check(Between(2, kLargestSize));
  };
  const auto read = [&](const char* flag, Workload::Kind kind, const char* help) {
    const auto add = [&workloads, kind](const std::vector<std::string>& paths) {
      for (const std::string& path : paths) workloads.push_back({.kind = kind, .path = path});
    };
    command.add_option_function<std::vector<std::string>>(flag, add, help)
        ->check(CLI::ExistingFile);
  };
  read("--file", kFile, "Circuits to build, in their declared order");
  read("--sift", kSift, "Circuits to sift once, from that order");
  generated("--queens", kQueens, "Board sizes");
  generated("--multiplier", kMultiplier, "Operand widths");
  generated("--and-exists", kAndExists, "Sizes of boards, whose top two quarters are joined");
  generated("--reach", kReach, "Ways of a cache's replacement list, to explore");
}

void AddPeers(CLI::App& command, PeerFlags& flags) {
  command.add_option("--peers", flags.names, "Packages to run too; scripts/peers fetches two")
      ->check(CLI::IsMember({"buddy", "cudd", "oxidd"}))
      ->default_str("");
  command.add_option("--peer-repetitions", flags.repetitions, "Most runs of a peer's short work")
      ->check(Between(1, 1e6));
  command.add_option("--peer-nodes", flags.table_nodes, "Most room that a peer starts with")
      ->check(Between(1e4, 1e9));
  command.add_option("--peer-threads", flags.threads, "OxiDD's threads")->check(Between(1, 256));
  command.add_option("--peer-jobs", flags.jobs, "Runs of BuDDy and CUDD side by side")
      ->check(Between(1, 256));
  command.add_option("--peer-gib", flags.memory_gib, "Most memory for each of those")
      ->check(Between(1, 1e4));
}

void AddBdd(CLI::App& app, const DaemonFlags& daemon, BddFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "bdd", "Time BDD workloads: by default those with targets, but the two that fill a card");
  AddWorkloads(command, flags.workloads);
  command.add_option("--data", flags.data, "Holds logic/: the default circuits, and known counts")
      ->envname("HEARTH_TEST_DATA");
  command.add_option("--repetitions", flags.repetitions, "Hearth's runs of each")
      ->check(Between(1, 1e6));
  command.add_option("--cap", flags.cap_seconds, "Seconds after which a run is stopped")
      ->check(CLI::Range(0.001, 1e6));
  AddPeers(command, flags.peers);
  command.callback([&] { BenchmarkBdd(daemon, flags); });
}

void AddLatency(CLI::App& app, const DaemonFlags& daemon, LatencyFlags& flags) {
  CLI::App& command = *app.add_subcommand("latency", "Time one lookup, busy and after a silence");
  command.add_option("--lookups", flags.lookups, "Round trips of each kind")
      ->check(Between(1, 1e8));
  command.add_option("--idle-trials", flags.idle_trials, "Silences")->check(Between(0, 100));
  command.add_option("--idle-seconds", flags.idle_seconds, "Their length")
      ->check(CLI::Range(0.01, 600.0));
  command.callback([&] { BenchmarkLatency(Daemon(daemon), flags); });
}

void AddMixed(CLI::App& app, const DaemonFlags& daemon, MixedFlags& flags) {
  CLI::App& command = *app.add_subcommand("mixed", "Use all the structures from many processes");
  command.add_option("--clients", flags.clients, "Processes")->check(Between(1, 256));
  command.add_option("--operations", flags.operations, "Rows, over all of them")
      ->check(Between(1, 1e10));
  command.add_option("--seed", flags.seed, "Chooses the operations");
  command.callback([&] { BenchmarkMixed(Daemon(daemon), flags); });
}

void AddService(CLI::App& app, const DaemonFlags& daemon, ServiceFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("service", "Time the same-host path, and many clients at once");
  command.add_option("pieces", flags.pieces, "The work to do: by default, all")
      ->check(CLI::IsMember(ServicePieces()))
      ->default_str("");
  command.add_option("--seconds", flags.seconds, "Of each timed load")
      ->check(CLI::Range(0.01, 600.0));
  command.add_option("--rows", flags.bulk_rows, "Of the large lookup")->check(Between(1, 1e9));
  command.add_option("--pcie", flags.pcie_gb_per_second, "The bus's rate one way, in GB/s")
      ->check(CLI::Range(0.1, 1e4));
  command.add_option("--processes", flags.processes, "On the same host")->check(Between(1, 256));
  command.add_option("--connections", flags.connections, "Over gRPC")->check(Between(1, 2048));
  command.add_option("--queens", flags.queens, "The board that is built beside lookups")
      ->check(Between(8, kLargestSize));
  command.add_option("--entries", flags.queue_entries, "Of the queue")->check(Between(1, 1e8));
  command.callback([&] { BenchmarkService(Daemon(daemon), flags); });
}

void AddSoak(CLI::App& app, const DaemonFlags& daemon, SoakFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("soak", "Watch memory while clients are killed under load");
  command.add_option("--seconds", flags.seconds, "Its length")->check(CLI::Range(1.0, 86400.0));
  command.add_option("--clients", flags.clients, "Processes at a time")->check(Between(1, 256));
  command.callback([&] { BenchmarkSoak(Daemon(daemon), flags); });
}

CLI::App& AddSuite(CLI::App& app, const Suite& suite, const DaemonFlags& daemon,
                   SuiteFlags& flags) {
  CLI::App& command = *app.add_subcommand(suite.name, suite.help);
  command.add_option("pieces", flags.pieces, "The work to do: by default, all")
      ->check(CLI::IsMember(suite.pieces))
      ->default_str("");
  command.add_option("--scale", flags.scale, "Multiplies the sizes")->check(CLI::Range(1e-5, 10.0));
  command.add_option("--repetitions", flags.repetitions, "Hearth's runs with columns resident")
      ->check(Between(1, 1000));
  command.add_flag("--no-peers", flags.no_peers, "Run only Hearth; answers are still checked");
  command
      .add_option("--grpc-seconds", flags.grpc_seconds,
                  "After this, a run of calls is scaled up; 0 leaves out the rows by gRPC")
      ->check(CLI::Range(0.0, 1e4));
  command.add_option("--cap", flags.cap_seconds, "Seconds after which a program is stopped")
      ->check(CLI::Range(0.001, 1e6));
  command.add_option("--data", flags.data, "Holds grids/ and knapsack/")
      ->envname("HEARTH_TEST_DATA");
  command.callback([suite, &daemon, &flags] { RunSuite(suite, daemon, flags); });
  return command;
}

void AddSuites(CLI::App& app, const DaemonFlags& daemon, SuiteFlags& flags) {
  AddSuite(app, QueueSuite(), daemon, flags);
  CLI::App& array = AddSuite(app, ArraySuite(), daemon, flags);
  array.add_option("--pairs", flags.pairs, "Updates and lookups in one program")
      ->check(Between(1, 5e5));
  array.add_option("--pair-calls", flags.pair_calls, "The same, a call for each pair")
      ->check(Between(1, 1e8));
  array.add_option("--window-batch", flags.window_batch, "Updates between deletions")
      ->check(Between(1e3, 1e7));
  AddSuite(app, SelectionSuite(), daemon, flags);
  AddSuite(app, PathsSuite(), daemon, flags);
  AddSuite(app, RoutesSuite(), daemon, flags)
      .add_option("--map", flags.map, "Names a .map in grids/, and its .map.scen");
  AddSuite(app, KnapsackSuite(), daemon, flags);
  AddSuite(app, SweepSuite(), daemon, flags);
  AddSuite(app, VectorsSuite(), daemon, flags);
  AddSuite(app, NestsSuite(), daemon, flags);
}

// The empty group keeps them out of the help.
void AddOtherProcesses(CLI::App& app, Flags& flags) {
  app.add_subcommand("echo-server")->group("")->callback(ServeEcho);

  CLI::App& client = *app.add_subcommand("mixed-client")->group("");
  client.add_option("address", flags.word)->required();
  client.add_option("number", flags.number);
  client.add_option("clients", flags.mixed.clients);
  client.add_option("operations", flags.mixed.operations);
  client.add_option("seed", flags.mixed.seed);
  client.add_option("lease", flags.mixed.lease_seconds);
  client.callback([&] { RunMixedClient(flags.word, flags.number, flags.mixed); });

  CLI::App& member = *app.add_subcommand("crowd-member")->group("");
  member.add_option("role", flags.member.role)->required();
  member.add_option("address", flags.member.address);
  member.add_option("width", flags.member.width);
  member.add_option("seconds", flags.member.seconds);
  member.add_option("bytes", flags.member.bytes);
  member.callback([&] { RunCrowdMember(flags.member); });

  CLI::App& peer = *app.add_subcommand("peer")->group("");
  Trial& trial = flags.trial;
  peer.add_option("name", trial.peer)->required();
  peer.add_option("kind", trial.workload.kind);
  peer.add_option("size", trial.workload.size);
  peer.add_option("join", trial.join);
  peer.add_option("table", trial.table_nodes);
  peer.add_option("cluster", trial.cluster_nodes);
  peer.add_option("workers", trial.threads);
  peer.add_option("gib", trial.memory_gib);
  peer.add_option("--path", trial.workload.path);
  peer.callback([&] { RunTrial(trial); });
}

int Main(int argc, char** argv) {
  // A parent waits for each line, and a run that is stopped keeps what it has printed.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // As hearthd does, so that the echo and the clients have the same advantage.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  CLI::App app(
      "Starts the hearthd beside it, and measures it over loopback. The targets are for an H100.\n"
      "The exit status is 1 after a failure or a wrong answer, and 0 after a missed target.",
      "hearth_bench");
  app.footer("Example:\n  hearth_bench bdd --backend cpu --queens 8 10 --peers buddy cudd");
  app.require_subcommand(1)->fallthrough();
  app.option_defaults()->always_capture_default();
  Flags flags;
  app.add_option("--backend", flags.daemon.backend, "Passed to hearthd")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  app.add_option("--memory", flags.daemon.memory, "Passed to hearthd")->type_name("SIZE");
  app.add_option("--threads", flags.daemon.threads, "Passed to hearthd")
      ->check(Between(1, 256))
      ->default_str("");
  AddBdd(app, flags.daemon, flags.bdd);
  AddLatency(app, flags.daemon, flags.latency);
  AddMixed(app, flags.daemon, flags.mixed);
  AddSuites(app, flags.daemon, flags.suite);
  AddService(app, flags.daemon, flags.service);
  AddSoak(app, flags.daemon, flags.soak);
  AddOtherProcesses(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }
  return 0;
}

}  // namespace
}  // namespace hearth::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may as well end by the exception.
int main(int argc, char** argv) { return hearth::bench::Main(argc, argv); }
