// Several client processes keep one daemon busy with all three structures at once.
#include <cmath>
#include <deque>
#include <iostream>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "bench/benchmarks.h"
#include "bench/check.h"
#include "bench/checked_load.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

// Batch sizes are spread evenly over the powers of two from 1 to this.
constexpr double kLargestBatch = 4096;
// Longer than the kernel waits for a job before it parks.
constexpr absl::Duration kParkingTime = absl::Seconds(1);
constexpr absl::Duration kLongestRun = absl::Hours(1);

// Every payload that went into the shared queue must have come out once.
void CheckAccounts(const std::vector<uint64_t>& inserts, std::vector<uint64_t> taken) {
  std::vector<uint64_t> inserted;
  for (uint64_t process = 0; process < inserts.size(); ++process) {
    for (uint64_t serial = 0; serial < inserts[process]; ++serial) {
      inserted.push_back(process << SharedQueueLoad::kSerialBits | serial);
    }
  }
  std::ranges::sort(taken);
  Check(taken == inserted, "the ", taken.size(), " entries that left the shared queue are not the ",
        inserted.size(), " that went in");
}

}  // namespace

void RunMixedClient(const std::string& address, uint32_t number, const MixedFlags& flags) {
  const Client client =
      Must(Client::Connect({.address = address, .lease = absl::Seconds(flags.lease_seconds)}));
  Random random(flags.seed * flags.clients + number);
  QueueLoad queue(client);
  SharedQueueLoad shared(client, number);
  ArrayLoad array(client);
  BddLoad bdd(client, random);
  const auto step = [&](uint64_t rows) {
    const uint64_t percent = random() % 100;
    if (percent < 25) return queue.Step(rows, random);
    if (percent < 40) return shared.Step(rows, random);
    if (percent < 80) return array.Step(rows, random);
    return bdd.Step(rows, random);
  };
  absl::PrintF("ready\n");
  std::cin.get();

  uint64_t operations = 0;
  uint64_t batches = 0;
  std::uniform_real_distribution<double> exponent;
  for (; operations * flags.clients < flags.operations; ++batches) {
    operations += step(static_cast<uint64_t>(std::pow(kLargestBatch, exponent(random))));
  }
  operations += queue.Drain();
  absl::PrintF("%d %d %d\n", operations, batches + 1, shared.inserted());
  absl::PrintF("%s\n", absl::StrJoin(shared.taken(), " "));
}

void BenchmarkMixed(const Daemon& daemon, const MixedFlags& flags) {
  std::deque<Child> clients;
  for (uint32_t number = 0; number < flags.clients; ++number) {
    clients.emplace_back(
        ThisProgram(),
        std::vector<std::string>{"mixed-client", daemon.address(), absl::StrCat(number),
                                 absl::StrCat(flags.clients), absl::StrCat(flags.operations),
                                 absl::StrCat(flags.seed)});
  }
  for (Child& client : clients) client.ReadLine();
  // From a parked kernel, the count of launches includes the one that serves the first request.
  absl::SleepFor(kParkingTime);

  const KernelCounters before = daemon.Kernel();
  const Stopwatch running;
  for (const Child& client : clients) client.WriteLine("go");
  uint64_t operations = 0;
  uint64_t batches = 0;
  std::vector<uint64_t> inserts;
  for (Child& client : clients) {
    uint64_t own_operations = 0;
    uint64_t own_batches = 0;
    std::istringstream(client.ReadLine(kLongestRun)) >> own_operations >> own_batches >>
        inserts.emplace_back();
    operations += own_operations;
    batches += own_batches;
  }
  const double seconds = running.Seconds();
  const KernelCounters kernel = daemon.Kernel() - before;

  SharedQueueLoad leftovers(daemon.Connect(), flags.clients);
  while (leftovers.DeleteMin(static_cast<uint64_t>(kLargestBatch)) != 0) {
  }
  std::vector<uint64_t> taken = leftovers.taken();
  for (Child& client : clients) {
    std::istringstream payloads(client.ReadLine());
    for (uint64_t payload = 0; payloads >> payload;) taken.push_back(payload);
  }
  CheckAccounts(inserts, taken);

  absl::PrintF("%d processes did %d operations in %d batches, all checked, in %.2f s\n",
               flags.clients, operations, batches, seconds);
  absl::PrintF("  %.2f million operations and %.0f batches a second\n", operations / seconds / 1e6,
               batches / seconds);
  absl::PrintF("  the shared queue: %d entries, each of which came out once\n", taken.size());
  absl::PrintF("  the kernel: %.2f s busy, %d launches  target 1 on a GPU: %s\n",
               kernel.busy_seconds, kernel.launches, Verdict(kernel.launches == 1));
}

}  // namespace hearth::bench
