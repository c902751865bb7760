#include "bench/structures/queue_work.h"

#include <hearth/queue.h>

#include <algorithm>

#include "bench/structures/draws.h"
#include "bench/structures/parallel.h"

namespace hearth::bench {
namespace {

using CompactQueue = Queue<uint32_t>;

constexpr uint64_t kHoldBatchRows = 1 << 16;
// A larger queue gets as many rounds as replace all its entries.
constexpr uint64_t kLeastRounds = 256;
// A small queue gets smaller batches, so that keys rise by at most this many steps.
constexpr uint64_t kMostTurnovers = 16;
constexpr uint64_t kKeyRange = (uint64_t{1} << 32) / kMostTurnovers;

Column<uint32_t> RowNumbers(uint64_t size) {
  return {size, [](uint64_t row) { return static_cast<uint32_t>(row); }};
}

// The columns that a record's entries come from.
struct RecordedEntries {
  explicit RecordedEntries(const HoldRecord& record)
      : keys(record.keys.size(), [&record](uint64_t row) { return record.keys[row]; }),
        payloads(RowNumbers(record.keys.size())) {}

  Column<uint32_t> keys;
  Column<uint32_t> payloads;
};

// Off the clock, from resident columns.
absl::Status Insert(const Rig& rig, const CompactQueue& queue, const Column<uint32_t>& keys,
                    const Column<uint32_t>& payloads, uint64_t first, uint64_t last) {
  if (first == last) return absl::OkStatus();
  Program program;
  program.QueueInsert(queue, keys.slice(first, last - first), payloads.slice(first, last - first));
  return rig.Run(program).status();
}

std::vector<ResultRef> DeleteMin(Batch& batch, const CompactQueue& queue) {
  const auto entries = batch.program.QueueDeleteMin(queue, batch.rows, batch.delivery);
  return {entries.keys, entries.payloads};
}

absl::StatusOr<Buffer<uint64_t>> ReadEntries(const Outcome& outcome) {
  HEARTH_CLIENT_LET(keys, outcome.Read<uint32_t>(0));
  HEARTH_CLIENT_LET(payloads, outcome.Read<uint32_t>(1));
  HEARTH_CLIENT_TRY(Expect(keys.size() == outcome.rows_done() && payloads.size() == keys.size(),
                           "how many entries were deleted"));
  Buffer<uint64_t> entries(keys.size());
  ForEach(keys.size(), [&](uint64_t row) { entries[row] = Entry(keys[row], payloads[row]); });
  return entries;
}

// The record is right if each round gives entries that are queued, in order, and no entry stays
// through a round that gives a greater one.
absl::Status CheckRecord(const HoldRecord& record) {
  const uint64_t rounds = record.rounds;
  const uint64_t batch_rows = record.batch_rows;
  const Buffer<uint64_t>& deleted = record.deleted;
  Buffer<uint32_t> leaves(record.keys.size());
  ForEach(leaves.size(), [&](uint64_t place) { leaves[place] = rounds; });
  const auto was_inserted = [&](uint64_t row) {
    const uint64_t round = row / batch_rows;
    const uint32_t place = PayloadOf(deleted[row]);
    if (place >= record.held + round * batch_rows) return false;
    std::atomic_ref(leaves[place]).store(round, std::memory_order_relaxed);
    return record.keys[place] == KeyOf(deleted[row]) &&
           (row % batch_rows == 0 || deleted[row - 1] < deleted[row]);
  };
  HEARTH_CLIENT_TRY(Expect(All(deleted.size(), was_inserted), "an entry is false or out of order"));
  const uint64_t gone = Sum(leaves.size(), [&](uint64_t place) { return leaves[place] < rounds; });
  HEARTH_CLIENT_TRY(Expect(gone == deleted.size(), "an entry was deleted twice"));

  // The greatest entry deleted from each round up to, but not in, each later one.
  std::vector<std::vector<uint64_t>> greatest(rounds + 1, std::vector<uint64_t>(rounds + 1));
  for (uint64_t from = 0; from < rounds; ++from) {
    for (uint64_t to = from + 1; to <= rounds; ++to) {
      greatest[from][to] = std::max(greatest[from][to - 1], deleted[to * batch_rows - 1]);
    }
  }
  const auto waited_rightly = [&](uint64_t place) {
    const uint64_t arrives = place < record.held ? 0 : (place - record.held) / batch_rows + 1;
    return Entry(record.keys[place], place) >= greatest[arrives][leaves[place]];
  };
  return Expect(All(leaves.size(), waited_rightly), "a delete-min passed over an entry");
}

absl::Status RecordRound(const Rig& rig, const CompactQueue& queue, NewKeys new_keys,
                         uint64_t first, HoldRecord& record) {
  HEARTH_CLIENT_LET(deleting, Outcome::Of(rig, {record.batch_rows, record.batch_rows, Route::kGrpc},
                                          [&](Batch& batch) { return DeleteMin(batch, queue); }));
  HEARTH_CLIENT_LET(deleted, ReadEntries(deleting));
  std::ranges::copy(deleted, &record.deleted[first]);
  const uint64_t place = record.held + first;
  for (uint64_t row = 0; row < deleted.size(); ++row) {
    record.keys[place + row] = DrawBelow(Stream::kLaterKeys, first + row, kKeyRange) +
                               (new_keys == NewKeys::kAfterDeleted ? KeyOf(deleted[row]) : 0);
  }
  const RecordedEntries entries(record);
  Program program;
  program.QueueInsert(queue, entries.keys.Make(place, deleted.size()),
                      entries.payloads.Make(place, deleted.size()));
  HEARTH_CLIENT_LET(inserting, rig.TimeCall(program));
  record.calls = record.calls + deleting.timing() + inserting.timing;
  return absl::OkStatus();
}

}  // namespace

RandomEntries::RandomEntries(uint64_t size)
    : keys_(size, [](uint64_t row) { return KeyOf(RandomEntry(row)); }),
      payloads_(RowNumbers(size)) {}

absl::StatusOr<QueueTimes> RandomEntries::InThenOut(const Rig& rig, const Batching& batching) {
  HEARTH_CLIENT_TRY(Load(rig, Route::kResident, keys_, payloads_));
  HEARTH_CLIENT_LET(queue, CompactQueue::Create(rig.client()));
  const uint64_t held = size() - batching.rows;
  HEARTH_CLIENT_TRY(Insert(rig, queue, keys_, payloads_, 0, held));
  HEARTH_CLIENT_LET(in, Outcome::Of(rig, batching, [&](Batch& batch) {
                      batch.program.QueueInsert(queue, batch.Of(keys_, held),
                                                batch.Of(payloads_, held));
                      return std::vector<ResultRef>();
                    }));
  HEARTH_CLIENT_TRY(Insert(rig, queue, keys_, payloads_, held + in.rows_done(), size()));
  HEARTH_CLIENT_LET(
      out, Outcome::Of(rig, batching, [&](Batch& batch) { return DeleteMin(batch, queue); }));
  HEARTH_CLIENT_LET(entries, ReadEntries(out));
  HEARTH_CLIENT_TRY(CheckLeast(entries));
  return QueueTimes{in.timing(), out.timing()};
}

absl::Status RandomEntries::CheckLeast(const Buffer<uint64_t>& entries) const {
  const auto in_place = [&](uint64_t row) {
    const uint32_t payload = PayloadOf(entries[row]);
    return payload < size() && entries[row] == RandomEntry(payload) &&
           (row == 0 || entries[row - 1] < entries[row]);
  };
  HEARTH_CLIENT_TRY(Expect(All(entries.size(), in_place), "an entry is false or out of order"));
  const auto due = [&](uint64_t row) { return RandomEntry(row) <= entries.back(); };
  return Expect(Sum(size(), due) == entries.size(), "a delete-min passed over an entry");
}

absl::StatusOr<HoldRecord> RecordHold(const Rig& rig, uint64_t held, NewKeys new_keys) {
  const uint64_t batch_rows =
      std::clamp<uint64_t>(held * kMostTurnovers / kLeastRounds, 1, kHoldBatchRows);
  HoldRecord record{held, batch_rows, std::max(kLeastRounds, held / batch_rows)};
  record.keys.resize(held + record.turnover());
  record.deleted.resize(record.turnover());
  ForEach(held, [&](uint64_t row) { record.keys[row] = DrawBelow(Stream::kKeys, row, kKeyRange); });

  HEARTH_CLIENT_LET(queue, CompactQueue::Create(rig.client()));
  Column<uint32_t> keys(held, [&](uint64_t row) { return record.keys[row]; });
  Column<uint32_t> payloads = RowNumbers(held);
  HEARTH_CLIENT_TRY(Load(rig, Route::kResident, keys, payloads));
  HEARTH_CLIENT_TRY(Insert(rig, queue, keys, payloads, 0, held));
  for (uint64_t first = 0; first < record.turnover(); first += batch_rows) {
    HEARTH_CLIENT_TRY(RecordRound(rig, queue, new_keys, first, record));
  }
  HEARTH_CLIENT_TRY(CheckRecord(record));
  return record;
}

absl::StatusOr<Timings> ReplayHold(const Rig& rig, const HoldRecord& record) {
  RecordedEntries entries(record);
  HEARTH_CLIENT_TRY(Load(rig, Route::kResident, entries.keys, entries.payloads));
  Timings timings;
  for (uint32_t repetition = 0; repetition < rig.flags().repetitions; ++repetition) {
    HEARTH_CLIENT_LET(queue, CompactQueue::Create(rig.client()));
    HEARTH_CLIENT_TRY(Insert(rig, queue, entries.keys, entries.payloads, 0, record.held));
    const auto round = [&](Batch& batch) {
      std::vector<ResultRef> deleted = DeleteMin(batch, queue);
      batch.program.QueueInsert(queue, batch.Of(entries.keys, record.held),
                                batch.Of(entries.payloads, record.held));
      return deleted;
    };
    HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {record.turnover(), record.batch_rows}, round));
    HEARTH_CLIENT_LET(deleted, ReadEntries(outcome));
    HEARTH_CLIENT_TRY(Expect(deleted == record.deleted, "the rounds differ from their record"));
    timings.Add(outcome.timing());
  }
  return timings;
}

}  // namespace hearth::bench
