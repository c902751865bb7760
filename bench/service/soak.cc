// Watches the daemon's memory under the mixed load, while its clients are killed and replaced.
#include <memory>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "bench/check.h"
#include "bench/service/service.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr absl::Duration kKillPeriod = absl::Milliseconds(500);
constexpr double kSoakLeaseSeconds = 3;
// The run is cut into this many parts. Memory is flat if the last is within kMostGrowth of the
// second, since the first fills pools and caches.
constexpr size_t kSoakParts = 5;
constexpr double kMostGrowth = 0.05;

void ReportGrowth(const char* what, const std::vector<double>& bytes) {
  std::vector<double> medians;
  absl::PrintF("  %-14s MiB by fifths:", what);
  for (size_t part = 0; part < kSoakParts; ++part) {
    medians.push_back(Median({bytes.begin() + part * bytes.size() / kSoakParts,
                              bytes.begin() + (part + 1) * bytes.size() / kSoakParts}));
    absl::PrintF(" %.1f", medians.back() / (1 << 20));
  }
  absl::PrintF("  target flat: %s\n", Verdict(medians.back() <= (1 + kMostGrowth) * medians[1]));
}

}  // namespace

void BenchmarkSoak(const Daemon& daemon, const SoakFlags& flags) {
  uint32_t started = 0;
  // Half of them take each way in. None reaches the end of its work.
  const auto start = [&] {
    ++started;
    auto child = std::make_unique<Child>(
        ThisProgram(), std::vector<std::string>{
                           "mixed-client", started % 2 == 0 ? daemon.address() : daemon.socket(),
                           absl::StrCat(started), "1", absl::StrCat(UINT64_MAX), "1",
                           absl::StrCat(kSoakLeaseSeconds)});
    child->WriteLine("go");
    return child;
  };
  const auto kill = [](std::unique_ptr<Child>& child) {
    absl::Status status;
    while (status.ok()) status = child->TryReadLine(absl::Milliseconds(2)).status();
    if (!absl::IsDeadlineExceeded(status)) Fail("a client failed before it was killed");
    child.reset();
  };
  std::vector<std::unique_ptr<Child>> clients(flags.clients);
  std::ranges::generate(clients, start);

  const Client watcher = daemon.Connect();
  std::minstd_rand random;
  std::vector<double> host;
  std::vector<double> device;
  for (const Stopwatch stopwatch;
       stopwatch.Seconds() < flags.seconds || host.size() < kSoakParts;) {
    absl::SleepFor(kKillPeriod);
    host.push_back(daemon.ResidentBytes());
    device.push_back(Must(watcher.Info()).memory_used_bytes);
    std::unique_ptr<Child>& victim = clients[random() % clients.size()];
    kill(victim);
    victim = start();
  }
  std::ranges::for_each(clients, kill);

  absl::PrintF("%d clients were killed in %.0f s, after %.0f jobs\n", started, flags.seconds,
               daemon.Kernel().jobs);
  ReportGrowth("host memory", host);
  ReportGrowth("device memory", device);
  for (const NameInfo& name : Must(watcher.List())) Must(watcher.Drop(name.name));
  const auto left = [&] { return Must(watcher.Info()).memory_used_bytes; };
  for (const Stopwatch stopwatch; left() != 0 && stopwatch.Seconds() < 10 * kSoakLeaseSeconds;) {
    absl::SleepFor(kKillPeriod);
  }
  Check(left() == 0, left(), " bytes of device memory outlasted every lease and name");
  absl::PrintF("  once their leases had run out, no device memory was in use\n");
}

}  // namespace hearth::bench
