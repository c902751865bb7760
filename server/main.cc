// hearthd: flags in, a daemon until a signal, an exit status out. The main thread only takes
// signals, and gives whatever might block to another, so that nothing can delay the exit.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <future>
#include <iostream>
#include <thread>
#include <utility>

#include "absl/strings/str_join.h"
#include "server/daemon.h"
#include "server/flags.h"
#include "server/log.h"
#include "server/process_setup.h"

namespace hearth::server {
namespace {

// After the drain, for cancelled programs to end and for their replies to leave.
constexpr auto kStopGrace = std::chrono::seconds(2);

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// If it does not end in time, the work goes on.
bool EndsWithin(Clock::duration time, std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  const std::future<void> ended = task.get_future();
  std::thread(std::move(task)).detach();
  return ended.wait_for(time) == std::future_status::ready;
}

void PrintSettings(const Daemon& daemon, const DaemonOptions& options) {
  std::cout << "backend: " << daemon.backend().name << " (" << daemon.backend().detail << ")\n"
            << "memory: up to " << (daemon.memory_bytes() >> 20) << " MiB";
  if (options.durability) {
    std::cout << "\nnamed structures are kept in " << options.durability->directory << '\n';
  } else {
    std::cout << ", as a cache: structures are lost when the daemon stops\n";
  }
  for (const std::string& address : daemon.addresses()) {
    std::cout << "listening on " << address << '\n';
  }
  if (daemon.metrics_address()) std::cout << "metrics on " << *daemon.metrics_address() << '\n';
  std::cout << std::flush;
}

void LogStart(const Daemon& daemon, const DaemonOptions& options) {
  const bool mutual = options.tls && options.tls->client_authorities;
  Log(Severity::kInfo, "start",
      {{"version", HEARTH_VERSION},
       {"backend", daemon.backend().name},
       {"memory_bytes", daemon.memory_bytes()},
       {"listen", absl::StrJoin(daemon.addresses(), " ")},
       {"tls", mutual        ? "mutual"
               : options.tls ? "on"
                             : "off"},
       {"tokens", options.tokens ? "on" : "off"}});
}

void BecomeReady(Daemon& daemon, const DaemonOptions& options, Clock::time_point started) {
  PrintSettings(daemon, options);
  if (const absl::Status status = daemon.Recover(); !status.ok()) {
    daemon.Stop();
    Fatal(std::string(status.message()));
  }
  Log(Severity::kInfo, "ready", {{"seconds", SecondsSince(started)}});
  std::cout << "ready\n" << std::flush;
}

// Nothing is destroyed: threads may still be recovering or running programs, and the metrics'
// server alone would take two seconds.
[[noreturn]] void DrainAndExit(Daemon& daemon, Clock::duration drain) {
  const Clock::time_point start = Clock::now();
  Log(Severity::kInfo, "drain", {{"seconds", std::chrono::duration<double>(drain).count()}});
  if (!EndsWithin(drain + kStopGrace, [&] { daemon.Stop(); })) {
    Log(Severity::kWarning, "drain_overdue",
        {{"message", "calls that have not ended are abandoned"}});
  }
  Log(Severity::kInfo, "stop", {{"seconds", SecondsSince(start)}});
  FlushLog();
  std::_Exit(0);
}

int Main(int argc, char** argv) {
  const Clock::time_point started = Clock::now();
  const sigset_t signals = SetUpProcess();
  DaemonOptions options;
  if (const std::optional<int> status = ParseFlags(argc, argv, options)) return *status;

  const auto listening = Daemon::Listen(options);
  if (!listening.ok()) {
    FlushLog();
    std::cerr << "hearthd: " << listening.status().message() << '\n';
    return absl::IsInvalidArgument(listening.status()) ? kUsageStatus : kFatalStatus;
  }
  Daemon& daemon = **listening;
  LogStart(daemon, options);
  std::thread(BecomeReady, std::ref(daemon), std::cref(options), started).detach();

  for (int received = 0; sigwait(&signals, &received) == 0 && received == SIGHUP;) daemon.Reload();
  DrainAndExit(daemon, options.drain);
}

}  // namespace
}  // namespace hearth::server

// NOLINTNEXTLINE(bugprone-exception-escape): only running out of host memory throws this far.
int main(int argc, char** argv) { return hearth::server::Main(argc, argv); }
