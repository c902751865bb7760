// hearthd: flags in, a daemon until a signal, an exit status out.
#include <malloc.h>
#include <pthread.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>
#include <map>

#include "server/byte_size.h"
#include "server/daemon.h"

namespace hearth::server {
namespace {

constexpr int kUsageStatus = 2;
// Enough for the pool and for one region that grows by mapping.
constexpr uint64_t kLeastMemoryBytes = 4 * kGranule;

// By default, malloc gives a request's buffers back to the system as they are freed, and the next
// request spends longer on page faults than on its work. More would let each of its arenas sit on
// more idle memory.
constexpr int kKeptHeapBytes = 8 << 20;

void KeepFreedMemory() {
  // Safe only because there are no other threads yet.
  mallopt(M_MMAP_THRESHOLD, kKeptHeapBytes / 2);
  mallopt(M_TRIM_THRESHOLD, kKeptHeapBytes);
}

// Returns an exit status if the process is to end here.
std::optional<int> ParseFlags(int argc, char** argv, DaemonOptions& options) {
  CLI::App app(
      "Keeps BDDs, priority queues and versioned arrays in GPU memory, and serves them over gRPC.",
      "hearthd");
  app.footer("Example:\n  hearthd --listen unix:/tmp/hearth.sock --memory 8GiB");
  app.set_version_flag("--version", "hearthd " HEARTH_VERSION);
  app.add_option("--listen", options.listen, "host:port or unix:PATH; port 0 takes a free one")
      ->type_name("ADDRESS")
      ->capture_default_str();
  std::string metrics = *options.metrics;
  app.add_option("--metrics", metrics, "host:port for Prometheus, or off")
      ->type_name("ADDRESS")
      ->capture_default_str();
  const std::map<std::string, BackendChoice> backends{
      {"auto", BackendChoice::kAuto}, {"cuda", BackendChoice::kCuda}, {"cpu", BackendChoice::kCpu}};
  std::string backend = "auto";
  app.add_option("--backend", backend, "auto takes a GPU if it can; cuda fails without one")
      ->transform(CLI::IsMember(backends, CLI::ignore_case))
      ->capture_default_str();
  std::optional<std::string> memory;
  app.add_option("--memory", memory,
                 "Most memory for structures, in bytes or as 8GiB (default: 90% of the GPU's free "
                 "memory, or half of the host's)")
      ->type_name("SIZE");
  app.add_option("--threads", options.device.threads,
                 "Threads of the CPU back end (default: one for each core)")
      ->check(CLI::Range(1U, kernels::kMaxBlocks));
  app.add_flag("--run-to-completion", options.device.run_to_completion,
               "Launch the kernel for each batch, for compute-sanitizer and profilers");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }

  options.metrics = metrics == "off" ? std::nullopt : std::optional(metrics);
  options.device.backend = backends.at(backend);
  if (!memory) return std::nullopt;
  const absl::StatusOr<uint64_t> bytes = ParseByteSize(*memory);
  if (!bytes.ok() || *bytes < kLeastMemoryBytes) {
    std::cerr << "hearthd: --memory: "
              << (bytes.ok() ? "it must be 8MiB or more" : bytes.status().message()) << '\n';
    return kUsageStatus;
  }
  options.device.memory_bytes = *bytes;
  return std::nullopt;
}

int Main(int argc, char** argv) {
  KeepFreedMemory();
  DaemonOptions options;
  if (const std::optional<int> status = ParseFlags(argc, argv, options)) return *status;

  // Blocked before any thread starts, so that they come to sigwait alone.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  const auto started = Daemon::Start(options);
  if (!started.ok()) {
    std::cerr << "hearthd: " << started.status().message() << '\n';
    return absl::IsInvalidArgument(started.status()) ? kUsageStatus : kDeviceFailedStatus;
  }
  const Daemon& daemon = **started;
  std::cout << "backend: " << daemon.backend().name << " (" << daemon.backend().detail << ")\n"
            << "memory: up to " << (daemon.memory_bytes() >> 20)
            << " MiB, as a cache: structures are lost when the daemon stops\n"
            << "listening on " << daemon.addresses().front() << '\n';
  if (daemon.metrics_address()) std::cout << "metrics on " << *daemon.metrics_address() << '\n';
  std::cout << "ready\n" << std::flush;

  int received = 0;
  sigwait(&stop_signals, &received);
  return 0;
}

}  // namespace
}  // namespace hearth::server

// NOLINTNEXTLINE(bugprone-exception-escape): only running out of host memory throws this far.
int main(int argc, char** argv) { return hearth::server::Main(argc, argv); }
