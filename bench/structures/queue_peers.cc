#include "bench/structures/queue_peers.h"

#include <filesystem>
#include <queue>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "bench/child.h"
#include "bench/daemon.h"
#include "bench/structures/draws.h"
#include "bench/structures/parallel.h"
#include "bench/timing.h"

#if HEARTH_TBB
#include <oneapi/tbb/concurrent_priority_queue.h>
#endif

namespace hearth::bench {
namespace {

using StandardQueue = std::priority_queue<uint64_t, Buffer<uint64_t>, std::greater<>>;

constexpr uint64_t kRowsBetweenClocks = 1 << 16;

// Its memory has been touched, so that the peer pays for no page fault.
StandardQueue QueueWithRoom(uint64_t size) {
  Buffer<uint64_t> room(size, 0);
  room.clear();
  return StandardQueue(std::greater<>(), std::move(room));
}

#if HEARTH_TBB
absl::StatusOr<double> TbbSeconds(uint64_t rows, uint32_t threads) {
  tbb::concurrent_priority_queue<uint64_t, std::greater<>, HugePageAllocator<uint64_t>> queue(rows);
  const uint64_t share = (rows + threads - 1) / threads;
  std::atomic<uint64_t> sum = 0;
  const auto push = [&](uint32_t /*worker*/, uint64_t first, uint64_t last) {
    for (uint64_t row = first; row < last; ++row) queue.push(RandomEntry(row));
    return absl::OkStatus();
  };
  const auto pop = [&](uint32_t /*worker*/, uint64_t first, uint64_t last) {
    uint64_t own_sum = 0;
    bool ascending = true;
    for (uint64_t entry = 0, previous = 0; first < last; ++first, previous = entry) {
      ascending &= queue.try_pop(entry) && entry >= previous;
      own_sum += entry;
    }
    sum += own_sum;
    return Expect(ascending, "oneTBB's order");
  };
  const Stopwatch stopwatch;
  HEARTH_CLIENT_TRY(InParts(rows, share, push, threads));
  HEARTH_CLIENT_TRY(InParts(rows, share, pop, threads));
  const double seconds = stopwatch.Seconds();
  HEARTH_CLIENT_TRY(Expect(sum == Sum(rows, RandomEntry), "oneTBB's entries"));
  return seconds;
}
#endif

}  // namespace

absl::StatusOr<QueueTimes> StandardInThenOut(const RandomEntries& entries, uint64_t rows) {
  StandardQueue queue = QueueWithRoom(entries.size());
  const uint64_t held = entries.size() - rows;
  for (uint64_t row = 0; row < held; ++row) queue.push(RandomEntry(row));
  Buffer<uint64_t> column(rows);
  ForEach(rows, [&](uint64_t row) { column[row] = RandomEntry(held + row); });

  const Stopwatch stopwatch;
  for (const uint64_t entry : column) queue.push(entry);
  QueueTimes times{.in = {stopwatch.Seconds()}};
  for (uint64_t row = 0; row < rows; ++row, queue.pop()) {
    column[row] = queue.top();
    if (row % kRowsBetweenClocks == 0 && stopwatch.Seconds() > kPeerCapSeconds) {
      column.resize(row + 1);
      break;
    }
  }
  times.out.wall = stopwatch.Seconds() - times.in.wall;
  HEARTH_CLIENT_TRY(entries.CheckLeast(column));
  return times;
}

absl::StatusOr<PeerTime> StandardHold(const HoldRecord& record) {
  StandardQueue queue = QueueWithRoom(record.held);
  uint64_t place = 0;
  const auto insert = [&](uint64_t rows) {
    for (; rows > 0; --rows, ++place) queue.push(Entry(record.keys[place], place));
  };
  insert(record.held);
  bool same = true;
  const Stopwatch stopwatch;
  for (uint64_t row = 0; row < record.turnover() && stopwatch.Seconds() <= kPeerCapSeconds;) {
    for (const uint64_t last = row + record.batch_rows; row < last; ++row, queue.pop()) {
      same &= queue.top() == record.deleted[row];
    }
    insert(record.batch_rows);
  }
  PeerTime time{"std::priority_queue", stopwatch.Seconds()};
  HEARTH_CLIENT_TRY(Expect(same, "the rounds differ from std::priority_queue's"));
  return time;
}

absl::StatusOr<std::string> TbbInThenOut([[maybe_unused]] uint64_t rows) {
#if HEARTH_TBB
  std::string figures = absl::StrCat(rows, " entries in and out");
  for (uint32_t threads = 1; threads <= Cores(); threads *= 4) {
    HEARTH_CLIENT_LET(seconds, TbbSeconds(rows, threads));
    absl::StrAppend(&figures, "  threads ", threads, ": ", Describe(Timing{seconds}, rows));
  }
  return figures;
#else
  return "not built: see scripts/setup bundle";
#endif
}

absl::StatusOr<std::string> CubSort(uint64_t rows) {
  const std::filesystem::path program = ThisProgram().replace_filename("hearth_cub_sort");
  if (!std::filesystem::exists(program)) return "not built: it needs nvcc";
  absl::SleepFor(kParking);
  HEARTH_CLIENT_LET(line, Child(program, {absl::StrCat(rows)}).TryReadLine(Child::kPatience));
  Timing words;
  Timing pairs;
  if (!(std::istringstream(line) >> words.wall >> pairs.wall)) return absl::InternalError(line);
  return absl::StrCat("as 64-bit keys ", Describe(words, rows), "  by their 32-bit keys alone ",
                      Describe(pairs, rows));
}

}  // namespace hearth::bench
