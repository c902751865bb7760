// Times a single array lookup beside a bare gRPC echo: back to back, and after a silence.
#include <hearth/array.h>

#include <array>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "bench/bare_grpc.h"
#include "bench/benchmarks.h"
#include "bench/check.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr double kTargetRatio = 1.3;
constexpr double kTargetWakeMicros = 1000;
constexpr double kTargetIdlePercent = 1;
// Shorter blocks cancel more drift. In longer ones, fewer trips find their server cold.
constexpr uint32_t kBlockTrips = 200;

double Micros(const RoundTrip& round_trip) {
  const Stopwatch stopwatch;
  round_trip();
  return 1e6 * stopwatch.Seconds();
}

void MeasureBusy(const RoundTrip& echo, const RoundTrip& raw, const RoundTrip& lookup,
                 uint32_t count) {
  struct Route {
    const char* name;
    const RoundTrip& round_trip;
    std::vector<double> micros;
  };
  std::array routes = {Route{"bare echo", echo}, Route{"lookup, raw stream", raw},
                       Route{"lookup, client library", lookup}};
  for (const Route& route : routes) {
    for (uint32_t trip = 0; trip < kBlockTrips; ++trip) route.round_trip();
  }
  for (uint32_t done = 0; done < count; done += kBlockTrips) {
    for (Route& route : routes) {
      for (uint32_t trip = 0; trip < kBlockTrips; ++trip) {
        route.micros.push_back(Micros(route.round_trip));
      }
    }
  }
  absl::PrintF("%-24s %9s %9s %14s\n", "Microseconds", "median", "p99", "times the echo");
  for (const Route& route : routes) {
    const double ratio = Median(route.micros) / Median(routes[0].micros);
    absl::PrintF("%-24s %9.1f %9.1f %14.2f", route.name, Median(route.micros),
                 Quantile(route.micros, 0.99), ratio);
    if (&route == &routes.back()) {
      absl::PrintF("  target %.1f: %s", kTargetRatio, Verdict(ratio <= kTargetRatio));
    }
    absl::PrintF("\n");
  }
}

// Echoes fall halfway between lookups, so that each server has the whole silence and neither trip
// warms this process for the other. The counters are read well before a lookup for the same reason.
void MeasureIdle(const Daemon& daemon, const RoundTrip& echo, const RoundTrip& lookup,
                 const LatencyFlags& flags) {
  const absl::Duration silence = absl::Seconds(flags.idle_seconds);
  std::string echoes;
  std::string lookups;
  double slowest = 0;
  double cpu_seconds = 0;
  KernelCounters idle;
  uint32_t parked = 0;
  echo();
  absl::SleepFor(silence / 2);
  lookup();
  for (uint32_t trial = 0; trial < flags.idle_trials; ++trial) {
    const double cpu_before = daemon.CpuSeconds();
    const KernelCounters before = daemon.Kernel();
    absl::SleepFor(silence * 0.5);
    absl::StrAppendFormat(&echoes, " %.0f", Micros(echo));
    absl::SleepFor(silence * 0.4);
    const KernelCounters after = daemon.Kernel();
    absl::SleepFor(silence * 0.1);
    cpu_seconds += daemon.CpuSeconds() - cpu_before;
    const double micros = Micros(lookup);
    absl::StrAppendFormat(&lookups, " %.0f", micros);
    slowest = std::max(slowest, micros);
    idle.launches += (after - before).launches;
    idle.busy_seconds += (after - before).busy_seconds;
    if (daemon.Kernel().launches > after.launches) ++parked;
  }
  const double percent = 100 * cpu_seconds / (flags.idle_seconds * flags.idle_trials);
  absl::PrintF("After %g idle seconds, in microseconds\n", flags.idle_seconds);
  absl::PrintF("  bare echo:%s\n", echoes);
  absl::PrintF("  lookup:%s  target under %.0f: %s\n", lookups, kTargetWakeMicros,
               Verdict(slowest < kTargetWakeMicros));
  absl::PrintF("While idle\n  the daemon: %.2f%% of a core  target under %.0f%%: %s\n", percent,
               kTargetIdlePercent, Verdict(percent < kTargetIdlePercent));
  absl::PrintF(
      "  the kernel: %.6f s busy, %d launches, parked in %d of %d trials  target no time: %s\n",
      idle.busy_seconds, idle.launches, parked, flags.idle_trials,
      Verdict(idle.busy_seconds == 0 && idle.launches == 0 && parked == flags.idle_trials));
}

}  // namespace

void BenchmarkLatency(const Daemon& daemon, const LatencyFlags& flags) {
  Child echo_server(ThisProgram(), {"echo-server"});
  const RawLookup raw = OpenRawLookup(daemon.address());
  const RoundTrip echo = OpenEcho(echo_server.ReadLine(), raw.request_bytes);

  const Array array = Must(Array::Create(daemon.Connect()));
  const Versions version = Must(array.Update(Must(array.Empty()), {kCellIndex}, {kCellValue}));
  const RoundTrip lookup = [&] {
    Check(Must(array.Get(version, kCellIndex)) == kCellValue, "a lookup");
  };

  absl::PrintF("Requests of %d bytes, over loopback.\n", raw.request_bytes);
  MeasureBusy(echo, raw.round_trip, lookup, flags.lookups);
  if (flags.idle_trials > 0) MeasureIdle(daemon, echo, lookup, flags);
}

}  // namespace hearth::bench
