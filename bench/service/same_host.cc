// Lookups by shared memory: one at a time, and by the million.
#include <hearth/hearth.h>

#include "absl/strings/str_format.h"
#include "bench/service/chain.h"
#include "bench/service/service.h"
#include "bench/structures/draws.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr double kTargetLookupMicros = 15;
constexpr double kTargetBusShare = 0.6;
constexpr uint32_t kBulkVersions = 1 << 20;
constexpr int kBulkRepetitions = 5;
constexpr double kBytesInForEachRow = sizeof(Handle) + sizeof(uint32_t);
constexpr double kBytesOutForEachRow = sizeof(uint64_t) + sizeof(uint8_t);

uint32_t AskedIndex(uint64_t row) { return DrawBelow(Stream::kAskedIndices, row, Chain::kIndices); }

void CheckBulk(const Results& results, Program::LookupRefs refs, uint64_t rows, uint32_t versions) {
  const auto values = Must(results.View<uint64_t>(refs.values));
  const auto found = Must(results.View<uint8_t>(refs.found));
  Check(values.size() == rows && found.size() == rows, "the length of a lookup");
  for (uint64_t row = 0; row < rows; ++row) {
    const auto right = Chain::At(DrawBelow(Stream::kAskedVersions, row, versions), AskedIndex(row));
    Check(values[row] == right.value_or(0) && (found[row] != 0) == right.has_value(), "a lookup");
  }
}

}  // namespace

void TimeSameHostLookup(const Daemon& daemon, const ServiceFlags& flags) {
  const Client client = daemon.ConnectOnSameHost();
  Chain::MakeNamed(client);
  const OpenedArray chain = Must(Array::Open(client, Chain::kName));
  const KernelCounters before = daemon.Kernel();
  std::vector<double> micros;
  for (const Stopwatch whole; whole.Seconds() < flags.seconds;) {
    const uint32_t index = AskedIndex(micros.size());
    const Stopwatch one;
    Chain::CheckLookup(chain, index);
    micros.push_back(1e6 * one.Seconds());
  }
  absl::PrintF(
      "One lookup, same host: median %.1f us, p99 %.1f us; the kernel was busy for %.1f us of each"
      "  target %.0f: %s\n",
      Median(micros), Quantile(micros, 0.99),
      1e6 * (daemon.Kernel() - before).busy_seconds / micros.size(), kTargetLookupMicros,
      Verdict(Median(micros) <= kTargetLookupMicros));
}

void TimeBulkLookups(const Daemon& daemon, const ServiceFlags& flags) {
  const Client client = daemon.ConnectOnSameHost();
  const uint64_t rows = flags.bulk_rows;
  const auto length = static_cast<uint32_t>(std::min<uint64_t>(rows, kBulkVersions));
  const Chain chain = Chain::Make(client, length);
  Buffer<Handle> versions = Must(client.NewBuffer<Handle>(rows));
  Buffer<uint32_t> indices = Must(client.NewBuffer<uint32_t>(rows));
  for (uint64_t row = 0; row < rows; ++row) {
    versions[row] = chain.versions.handles()[DrawBelow(Stream::kAskedVersions, row, length)];
    indices[row] = AskedIndex(row);
  }
  std::vector<double> seconds;
  // The first also makes the buffer for the results.
  for (int repetition = 0; repetition <= kBulkRepetitions; ++repetition) {
    const Stopwatch stopwatch;
    Program program;
    const Program::LookupRefs refs = program.ArrayLookup(chain.array, versions, indices);
    const Results results = client.Run(program);
    seconds.push_back(stopwatch.Seconds());
    CheckBulk(results, refs, rows, length);
  }
  const double median = Median({seconds.begin() + 1, seconds.end()});
  const double in = rows * kBytesInForEachRow / median / 1e9;
  const double share = in / flags.pcie_gb_per_second;
  absl::PrintF(
      "%d lookups, same host: %.2f ms (the first: %.0f ms); %.1f GB/s in and %.1f GB/s out at once;"
      " inward, %.0f%% of %.1f GB/s  target %.0f%%: %s\n",
      rows, 1e3 * median, 1e3 * seconds.front(), in, rows * kBytesOutForEachRow / median / 1e9,
      100 * share, flags.pcie_gb_per_second, 100 * kTargetBusShare,
      Verdict(share >= kTargetBusShare));
}

}  // namespace hearth::bench
