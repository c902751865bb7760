// A lease's programs by sequence number, so that each runs at most once and a retry gets the first
// reply. Any thread may call it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "server/device/waiter.h"
#include "server/engine/budget.h"
#include "server/engine/limits.h"

namespace hearth::server {

// An encoded v1::Results with no tag.
struct Reply {
  std::string bytes;
  Charge charge;
};

struct Receipt;

class ReplyLog {
 public:
  struct Entry {
    std::atomic<bool> cancelled = false;
    // The program has begun to wait for a queue's entries.
    std::atomic<bool> stands_aside = false;
    // These are guarded by the log's mutex. An entry can be made before its program comes.
    bool begun = false;
    std::shared_ptr<const Reply> reply;
    // The results that the program has logged. Snapshots keep them for as long as this does.
    std::vector<std::shared_ptr<const Receipt>> receipts;
  };
  struct Admission {
    std::shared_ptr<Entry> entry;
    // The caller runs the program and calls Finish. Otherwise it calls AwaitReply.
    bool first;
  };

  explicit ReplyLog(const Limits& limits) : limits_(limits) {}

  absl::StatusOr<Admission> Admit(uint64_t sequence);
  void Finish(uint64_t sequence, Entry& entry, std::shared_ptr<const Reply> reply);
  // Admits a program only if it is to be run at once: else null, and nothing has begun.
  std::shared_ptr<Entry> AdmitIfNew(uint64_t sequence);
  // In place of Finish, for a program that has done nothing. It can then be admitted again.
  void Withdraw(Entry& entry);
  // Null if the waiter stopped first, or the program was withdrawn.
  std::shared_ptr<const Reply> AwaitReply(const Entry& entry, Waiter& waiter);

  void Acknowledge(uint64_t received_through, absl::Span<const uint64_t> awaited);
  absl::Status Cancel(uint64_t sequence);

 private:
  // With the mutex held: the number's entry, made if need be. Null if it has been acknowledged.
  absl::StatusOr<std::shared_ptr<Entry>> EntryFor(uint64_t sequence);

  const Limits& limits_;
  std::mutex mutex_;
  std::condition_variable finished_;
  absl::btree_map<uint64_t, std::shared_ptr<Entry>> entries_;
  uint64_t received_through_ = 0;
  uint64_t kept_bytes_ = 0;
};

}  // namespace hearth::server
