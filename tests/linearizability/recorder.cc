// Usage: hearth_queue_recorder SESSION SESSIONS OPERATIONS LARGEST_BATCH
//
// One of several client processes that work at random on the queue named `shared`. It starts when
// they all have, and prints its session of the history.
#include <hearth/queue.h>

#include <chrono>
#include <iostream>
#include <random>

#include "absl/time/clock.h"
#include "examples/or_throw.h"
#include "tests/linearizability/history.h"

namespace hearth::linearizability {
namespace {

// Few enough that equal keys are common.
constexpr uint64_t kKeys = 50;

// CLOCK_MONOTONIC, which is the same in every process.
int64_t Now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

std::vector<Entry> Rows(const std::vector<uint64_t>& keys, const std::vector<uint64_t>& payloads) {
  std::vector<Entry> rows(keys.size());
  for (size_t row = 0; row < rows.size(); ++row) rows[row] = {keys[row], payloads.at(row)};
  return rows;
}

class Recorder {
 public:
  Recorder(Queue<> queue, uint64_t session, uint64_t largest_batch)
      : queue_(std::move(queue)),
        random_(session),
        largest_batch_(largest_batch),
        next_payload_(session << 32) {}

  bool claiming() const { return claim_.has_value(); }

  Operation Next() {
    const int64_t called = Now();
    Operation operation = Choose();
    operation.called = called;
    operation.returned = Now();
    return operation;
  }

 private:
  uint64_t Below(uint64_t bound) { return random_() % bound; }

  // A little more is asked for than is put in, so that the queue is often empty.
  Operation Choose() {
    const uint64_t choice = Below(10);
    if (choice < 3) return Insert(Kind::kInsert);
    if (choice < 6) return Read(Kind::kDelete);
    if (choice == 6) return Read(Kind::kPeek);
    if (choice == 7) {
      const QueueCounts counts = OrThrow(queue_.Counts());
      return {.kind = Kind::kSize, .queued = counts.queued, .claimed = counts.claimed};
    }
    if (!claim_) return Read(Kind::kClaim);
    Operation ended = choice == 8 ? Insert(Kind::kAcknowledge) : Return();
    ended.count = claim_->size();
    claim_.reset();
    return ended;
  }

  // No two payloads are equal, so that a test can tell which insert an entry came from.
  Operation Insert(Kind kind) {
    std::vector<uint64_t> keys(Below(largest_batch_ + 1));
    std::vector<uint64_t> payloads;
    for (uint64_t& key : keys) {
      key = Below(kKeys);
      payloads.push_back(next_payload_++);
    }
    const uint64_t queued = OrThrow(kind == Kind::kInsert ? queue_.Insert(keys, payloads)
                                                          : claim_->Acknowledge(keys, payloads));
    return {.kind = kind, .given = Rows(keys, payloads), .queued = queued};
  }

  Operation Return() {
    OrThrow(claim_->Return());
    return {.kind = Kind::kReturn, .given = Rows(claim_->keys(), claim_->payloads())};
  }

  Operation Read(Kind kind) {
    Operation operation{.kind = kind, .count = Below(largest_batch_ * 3 / 2 + 1)};
    DeleteOptions<uint64_t> options;
    if (kind != Kind::kPeek && Below(3) == 0) options.up_to = operation.up_to = Below(kKeys);
    if (Below(4) == 0) options.wait = absl::Milliseconds(2);
    if (kind == Kind::kClaim) {
      auto claim = OrThrow(queue_.Claim(operation.count, absl::Hours(1), options));
      operation.taken = Rows(claim.keys(), claim.payloads());
      operation.drained = claim.drained();
      if (!claim.empty()) claim_ = std::move(claim);
    } else if (kind == Kind::kDelete) {
      const auto taken = OrThrow(queue_.DeleteMin(operation.count, options));
      operation.taken = Rows(taken.keys, taken.payloads);
    } else {
      const auto [keys, payloads] = OrThrow(queue_.Peek(operation.count));
      operation.taken = Rows(keys, payloads);
    }
    return operation;
  }

  const Queue<> queue_;
  std::mt19937_64 random_;
  const uint64_t largest_batch_;
  uint64_t next_payload_;
  std::optional<Queue<>::Claimed> claim_;
};

void AwaitOthers(const Client& client, uint64_t sessions) {
  const auto arrivals = OrThrow(Queue<>::OpenOrCreate(client, "arrivals"));
  OrThrow(arrivals.Insert(0));
  const absl::Time deadline = absl::Now() + absl::Minutes(1);
  while (OrThrow(arrivals.Size()) < sessions) {
    if (absl::Now() > deadline) throw std::runtime_error("the other sessions did not start");
    absl::SleepFor(absl::Milliseconds(1));
  }
}

void Record(uint64_t session, uint64_t sessions, uint64_t operations, uint64_t largest_batch) {
  const Client client = OrThrow(Client::Connect());
  Recorder recorder(OrThrow(Queue<>::OpenOrCreate(client, "shared")), session, largest_batch);
  AwaitOthers(client, sessions);
  // A claim that the lease ended would be missing from the history.
  for (uint64_t done = 0; done < operations || recorder.claiming(); ++done) {
    std::cout << recorder.Next() << "\n";
  }
}

}  // namespace
}  // namespace hearth::linearizability

int main(int count, char** arguments) try {
  if (count != 5) throw std::runtime_error("expected SESSION SESSIONS OPERATIONS LARGEST_BATCH");
  hearth::linearizability::Record(std::stoull(arguments[1]), std::stoull(arguments[2]),
                                  std::stoull(arguments[3]), std::stoull(arguments[4]));
} catch (const std::exception& error) {
  std::cerr << "recorder: " << error.what() << "\n";
  return 1;
}
