// A priority queue. Entries leave in ascending order of (key, payload), and duplicates are kept.
// Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hearth {

template <typename T>
concept QueueKey = Element<T> && sizeof(T) >= 4;

// A 32-bit key makes a compact queue, whose payloads have 32 bits as well.
template <QueueKey Key = uint64_t>
class Queue : public Structure {
 public:
  using Payload = std::conditional_t<sizeof(Key) == 4, uint32_t, uint64_t>;

  struct Entries {
    std::vector<Key> keys;
    std::vector<Payload> payloads;
  };

  static absl::StatusOr<Queue> Create(const Client& client, const CallOptions& call = {});
  static absl::StatusOr<Queue> Open(const Client& client, std::string_view name,
                                    const CallOptions& call = {});
  // Clients that race to create one name all get the same queue.
  static absl::StatusOr<Queue> OpenOrCreate(const Client& client, std::string_view name,
                                            const CallOptions& call = {});
  // Takes over a queue that a Program returned.
  static Queue Adopt(const Client& client, Handle handle) { return Queue(client, handle); }

  // Inserts every row, or none if a key is NaN. Returns the queue's new size.
  absl::StatusOr<uint64_t> Insert(const Values<Key>& keys,
                                  const Values<Payload>& payloads = Payload{0},
                                  const CallOptions& call = {}) const;
  // Removes the `count` least entries, or all if there are fewer.
  absl::StatusOr<Entries> DeleteMin(uint64_t count = 1, const CallOptions& call = {}) const;
  absl::StatusOr<Entries> Peek(uint64_t count = 1, const CallOptions& call = {}) const;
  absl::StatusOr<uint64_t> Size(const CallOptions& call = {}) const;

 private:
  using Structure::Structure;
  explicit Queue(Structure structure) : Structure(std::move(structure)) {}
};

}  // namespace hearth
