// hearth_bench: flags in, one benchmark against a daemon of its own.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "absl/synchronization/mutex.h"
#include "bench/answers.h"
#include "bench/bare_grpc.h"
#include "bench/benchmarks.h"
#include "bench/check.h"

namespace hearth::bench {
namespace {

constexpr int kUsageStatus = 2;
constexpr bool kHaveBuddy = HEARTH_BUDDY;

struct Flags {
  DaemonFlags daemon;
  BddFlags bdd;
  LatencyFlags latency;
  MixedFlags mixed;
  StructuresFlags structures;
  // For the benchmarks' other processes.
  std::string word;
  uint32_t number = 0;
};

CLI::Validator Between(double least, double most) {
  return CLI::Range(static_cast<int64_t>(least), static_cast<int64_t>(most));
}

void AddBdd(CLI::App& app, const DaemonFlags& daemon, BddFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "bdd", "Build and count BDDs: by default queens 12 and 13, and multipliers 12 and 14");
  command.option_defaults()->always_capture_default(false);
  command.add_option("--queens", flags.queens, "Board sizes")->check(Between(1, kLargestCircuit));
  command.add_option("--multiplier", flags.multipliers, "Operand widths")
      ->check(Between(1, kLargestCircuit));
  command.add_option("--pla", flags.files, "PLA files")->check(CLI::ExistingFile);
  command.add_option("--expected", flags.expected, "A table of the files' nodes and satcount")
      ->check(CLI::ExistingFile);
  command.option_defaults()->always_capture_default();
  command.add_option("--repetitions", flags.repetitions, "Builds of each")->check(Between(2, 1e6));
  command.add_flag("--peer", flags.peer, "Build the boards and multipliers with BuDDy too");
  command.add_option("--peer-nodes", flags.peer_nodes, "The size of BuDDy's first table")
      ->check(Between(1e3, 1e9));
  command.callback([&] {
    if (flags.peer && !kHaveBuddy) Fail("--peer needs a build that found BuDDy (libbdd-dev)");
    if (flags.queens.empty() && flags.multipliers.empty() && flags.files.empty()) {
      flags.queens = {12, 13};
      flags.multipliers = {12, 14};
    }
    BenchmarkBdd(Daemon(daemon), flags);
  });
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

void AddStructures(CLI::App& app, const DaemonFlags& daemon, StructuresFlags& flags) {
  CLI::App& command = *app.add_subcommand("structures", "Measure queues and arrays by batch size");
  command.add_option("--batches", flags.batches, "Batch sizes")->check(Between(1, 1e9));
  command.add_option("--rows", flags.rows, "Most rows for each size")->check(Between(1, 1e9));
  command.add_option("--rounds", flags.rounds, "Most batches of each size")->check(Between(1, 1e6));
  command.callback([&] { BenchmarkStructures(Daemon(daemon), flags); });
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
  client.callback([&] { RunMixedClient(flags.word, flags.number, flags.mixed); });

  if constexpr (kHaveBuddy) {
    CLI::App& buddy = *app.add_subcommand("buddy")->group("");
    buddy.add_option("family", flags.word);
    buddy.add_option("n", flags.number)->required();
    buddy.add_option("nodes", flags.bdd.peer_nodes);
    buddy.callback([&] { RunBuddy(flags.word, flags.number, flags.bdd.peer_nodes); });
  }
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
  app.footer("Example:\n  hearth_bench bdd --backend cpu --queens 8 10 --peer");
  app.require_subcommand(1)->fallthrough();
  app.option_defaults()->always_capture_default();
  Flags flags;
  app.add_option("--backend", flags.daemon.backend, "Passed to hearthd")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  app.add_option("--memory", flags.daemon.memory, "Passed to hearthd")->type_name("SIZE");
  AddBdd(app, flags.daemon, flags.bdd);
  AddLatency(app, flags.daemon, flags.latency);
  AddMixed(app, flags.daemon, flags.mixed);
  AddStructures(app, flags.daemon, flags.structures);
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
