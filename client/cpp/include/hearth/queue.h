// A priority queue. Entries leave in ascending order of (key, payload), and duplicates are kept. In
// a max-queue the keys descend, so that "first" means greatest and "after" means less. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace hearth {

template <typename T>
concept QueueKey = OrderedKey<T>;

struct QueueCounts {
  uint64_t queued = 0;
  uint64_t claimed = 0;
};

// A 32-bit key makes a compact queue, whose payloads have 32 bits as well.
template <QueueKey Key = uint64_t, bool kWide = false>
class Queue : public Structure {
 public:
  using Payload =
      std::conditional_t<kWide, uint8_t, std::conditional_t<sizeof(Key) == 4, uint32_t, uint64_t>>;

  struct Entries {
    std::vector<Key> keys;
    std::vector<Payload> payloads;
  };
  struct Taken : Entries {
    // A delete that waits or claims found nothing queued or claimed.
    bool drained = false;
  };
  class Claimed;

  static absl::StatusOr<Queue> Create(const Client& client, const CallOptions& call = {});
  static absl::StatusOr<Queue> Create(const Client& client, const QueueOptions& options,
                                      const CallOptions& call = {});
  static absl::StatusOr<Queue> Open(const Client& client, std::string_view name,
                                    const CallOptions& call = {});
  // Clients that race to create one name all get the same queue. If `options` are given, one that
  // exists must have them.
  static absl::StatusOr<Queue> OpenOrCreate(const Client& client, std::string_view name,
                                            const CallOptions& call = {});
  static absl::StatusOr<Queue> OpenOrCreate(const Client& client, std::string_view name,
                                            const QueueOptions& options,
                                            const CallOptions& call = {});
  // Takes over a queue that a Program returned.
  static Queue Adopt(const Client& client, Handle handle, const QueueOptions& options = {}) {
    return Queue(client, handle, options);
  }

  const QueueOptions& options() const { return options_; }

  // Inserts every row, or none if a key is NaN. Returns the queue's new size.
  absl::StatusOr<uint64_t> Insert(const Values<Key>& keys,
                                  const Values<Payload>& payloads = Payload{0},
                                  const CallOptions& call = {}) const;
  // Inserts a copy of every entry that is queued in `source`. Returns the queue's new size.
  absl::StatusOr<uint64_t> Merge(const Queue& source, const CallOptions& call = {}) const;

  // Removes the first `count` entries, or all if there are fewer. A wait holds up no other call.
  absl::StatusOr<Entries> DeleteMin(uint64_t count = 1, const CallOptions& call = {}) const;
  absl::StatusOr<Taken> DeleteMin(uint64_t count, const DeleteOptions<Key>& options,
                                  const CallOptions& call = {}) const;
  // DeleteMin, but the entries come back unless they are acknowledged within `timeout`, which is up
  // to a day, and before the lease ends.
  absl::StatusOr<Claimed> Claim(uint64_t count, absl::Duration timeout,
                                const DeleteOptions<Key>& options = {},
                                const CallOptions& call = {}) const;
  // Removes every queued entry whose key comes after this one. Returns how many it removed.
  absl::StatusOr<uint64_t> Discard(Key after, const CallOptions& call = {}) const;

  absl::StatusOr<Entries> Peek(uint64_t count = 1, const CallOptions& call = {}) const;
  // The entries that are queued, which leaves out those that are claimed.
  absl::StatusOr<uint64_t> Size(const CallOptions& call = {}) const;
  absl::StatusOr<QueueCounts> Counts(const CallOptions& call = {}) const;

 private:
  Queue(const Client& client, Handle handle, const QueueOptions& options)
      : Structure(client, handle), options_(options) {}
  Queue(Structure structure, const QueueOptions& options)
      : Structure(std::move(structure)), options_(options) {}

  QueueOptions options_;
};

// A queue whose payloads are strings of QueueOptions::payload_bytes, one row's after the last's.
template <QueueKey Key = uint64_t>
using WideQueue = Queue<Key, true>;

// Entries that are claimed, or none. Unless the claim has ended, the destructor puts them back,
// without waiting for the daemon. One thread at a time may use it.
template <QueueKey Key, bool kWide>
class Queue<Key, kWide>::Claimed {
 public:
  Claimed(Claimed&& other) noexcept;
  Claimed& operator=(Claimed&& other) noexcept;
  ~Claimed();

  size_t size() const { return taken_.keys.size(); }
  bool empty() const { return taken_.keys.empty(); }
  const std::vector<Key>& keys() const { return taken_.keys; }
  const std::vector<Payload>& payloads() const { return taken_.payloads; }
  // Nothing was queued or claimed.
  bool drained() const { return taken_.drained; }

  // These end the claim, or fail with Reason::kClaimLost if it has ended or is empty.
  // Acknowledging inserts the successors in the same step, and returns the queue's new size.
  absl::StatusOr<uint64_t> Acknowledge(const Values<Key>& keys = std::initializer_list<Key>(),
                                       const Values<Payload>& payloads = Payload{0},
                                       const CallOptions& call = {});
  absl::Status Return(const CallOptions& call = {});

 private:
  friend class Queue;

  Claimed(Queue queue, uint64_t claim) : queue_(std::move(queue)), claim_(claim) {}

  Results RunToEnd(Program& program, const CallOptions& call);
  void Abandon();

  Queue queue_;
  uint64_t claim_;  // 0 once it is known to have ended.
  Taken taken_;
};

}  // namespace hearth
