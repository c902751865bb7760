// The writing end of the log. Any thread may use it; its own threads do all the I/O, and commit
// together whatever has been appended since they last looked.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/device/waiter.h"
#include "server/store/options.h"

namespace hearth::server::store {

class LogWriter;
class Segment;

// Room on the disk for one record, given back if it is not used. It must not outlive its log.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  // Adds the other's room to this, for a record that is built in parts.
  void Merge(Reservation other);
  // The longest record that fits.
  uint64_t bytes() const;
  explicit operator bool() const { return log_ != nullptr; }

 private:
  friend class LogWriter;
  Reservation(LogWriter& log, uint64_t room) : log_(&log), room_(room) {}

  LogWriter* log_ = nullptr;
  uint64_t room_ = 0;
};

// An urgent record, such as the dropping of a name, may use the emergency reserve.
enum class Urgency : uint8_t { kOrdinary, kUrgent };

struct LogCounters {
  // Since the log was opened.
  uint64_t records = 0;
  uint64_t bytes = 0;
  uint64_t syncs = 0;
  uint64_t refusals = 0;
};

class LogWriter {
 public:
  // DataDirectory makes it.
  LogWriter(std::unique_ptr<Segment> segment, Options options);
  // Writes and syncs what was appended, and marks the log as closed cleanly.
  ~LogWriter();

  // ResourceExhausted if the disk is full or `bytes` is past kMaxRecordBytes; Cancelled if the
  // waiter stops while the disk catches up; Unavailable after a fatal failure.
  absl::StatusOr<Reservation> Reserve(uint64_t bytes, Waiter& waiter,
                                      Urgency urgency = Urgency::kOrdinary);

  // Returns the record's number, from 1 up, and never waits. A record longer than its reservation
  // is written all the same, at the risk of a fatal failure.
  uint64_t Append(Reservation reservation, std::string record);

  // Waits for all records up to `number`, whatever the waiter says. Fails only if `on_fatal` has
  // returned.
  absl::Status AwaitDurable(uint64_t number, Waiter& waiter) {
    return durable() >= number ? absl::OkStatus() : AwaitCommit(number, waiter);
  }

  uint64_t durable() const { return durable_.load(std::memory_order_acquire); }
  uint64_t last_appended() const { return appended_.load(std::memory_order_acquire); }
  // The size of the segment being written, which is what a snapshot begun now would replace.
  uint64_t segment_bytes() const;
  LogCounters counters() const;

  // These two block the calling thread.
  // Starts a segment, unless this one has no records, and returns the number of its first. All that
  // was appended before the call is below that. If there is no room, nothing changes.
  absl::StatusOr<uint64_t> Rotate();
  // Syncs all that was appended before the call, whatever the policy.
  absl::Status Sync();

 private:
  friend class Reservation;
  struct Request;

  absl::Status AwaitCommit(uint64_t number, Waiter& waiter);
  void Release(uint64_t room);
  // Has the writing thread serve the request.
  absl::Status Ask(std::unique_lock<std::mutex>& lock, Request& request, Waiter& waiter);
  // Where the segment must be able to reach, if `room` more is promised.
  uint64_t EndWith(uint64_t room, Urgency urgency, uint64_t size_limit) const;

  // The writing thread. Each is called with the lock, and drops it round I/O.
  void WriteUntilStopped();
  void WriteQueued(std::unique_lock<std::mutex>& lock);
  absl::Status Serve(std::unique_lock<std::mutex>& lock, Request& request);
  absl::Status Promise(std::unique_lock<std::mutex>& lock, uint64_t room, Urgency urgency);
  absl::Status ClaimUpTo(std::unique_lock<std::mutex>& lock, uint64_t end, uint64_t size_limit,
                         Urgency urgency);
  absl::Status StartSegment(std::unique_lock<std::mutex>& lock);

  // The syncing thread.
  void SyncUntilStopped();

  // Either thread.
  absl::Status SyncWritten(std::unique_lock<std::mutex>& lock);
  // Treats a bad status as fatal. Fails from then on.
  absl::Status StopOnFailure(std::unique_lock<std::mutex>& lock, const absl::Status& status);

  const Options options_;
  std::atomic<uint64_t> appended_;
  std::atomic<uint64_t> durable_;

  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable progressed_;
  std::condition_variable stopped_;
  std::shared_ptr<Segment> segment_;
  std::vector<std::string> queued_;
  std::vector<Request*> requests_;
  uint64_t written_;
  uint64_t synced_;
  // Offsets in the segment: the end of what is written, and of the space that may be promised.
  uint64_t end_;
  uint64_t claimed_end_;
  // Bytes that are reserved or appended, and not yet written; and those of them that are appended.
  uint64_t promised_ = 0;
  uint64_t buffered_ = 0;
  LogCounters counters_;
  bool full_ = false;
  // No I/O starts once it is broken. Callers are told only if `on_fatal` returns.
  bool broken_ = false;
  absl::Status failure_;
  bool stopping_ = false;

  std::thread writer_;
  std::thread syncer_;
};

}  // namespace hearth::server::store
