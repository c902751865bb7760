// The work on compact queues, and the checks of its answers, which serve the peers as well.
#pragma once

#include <cstdint>

#include "bench/structures/batches.h"

namespace hearth::bench {

struct QueueTimes {
  Timing in;
  Timing out;
};

// The first `size` of RandomEntry.
class RandomEntries {
 public:
  explicit RandomEntries(uint64_t size);

  uint64_t size() const { return keys_.size(); }
  // The last `batching.rows` go into a queue that holds the others, and then as many come out.
  absl::StatusOr<QueueTimes> InThenOut(const Rig& rig, const Batching& batching);
  // Whether these are the least of the entries, in order.
  absl::Status CheckLeast(const Buffer<uint64_t>& entries) const;

 private:
  Column<uint32_t> keys_;
  Column<uint32_t> payloads_;
};

// Rounds of deleting a batch and inserting one. An entry's payload is its place in `keys`.
struct HoldRecord {
  uint64_t held;
  uint64_t batch_rows;
  uint64_t rounds;
  Buffer<uint32_t> keys;  // Those held at first, and then each round's.
  Buffer<uint64_t> deleted;
  Timing calls;  // Of the recording.

  uint64_t turnover() const { return rounds * batch_rows; }
};

enum class NewKeys : uint8_t {
  kAfterDeleted,  // The hold model: a deleted key, plus a random step.
  kUniform,
};

// Makes the rounds through gRPC, and proves the record right without a second queue.
absl::StatusOr<HoldRecord> RecordHold(const Rig& rig, uint64_t held, NewKeys new_keys);
// Makes them again in one program.
absl::StatusOr<Timings> ReplayHold(const Rig& rig, const HoldRecord& record);

}  // namespace hearth::bench
