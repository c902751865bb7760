// Unordered keys that answer questions of rank, and keep what each answer taught them. A cell is a
// row of the keys, and its rank is its place if they were sorted, counted from 0. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace hearth {

// For each row, the ranks that it might hold, both ends included.
struct RankIntervals {
  std::vector<uint64_t> lowest;
  std::vector<uint64_t> highest;
};

// For each key, how many cells have a lesser one, and how many an equal one.
struct KeyRanks {
  std::vector<uint64_t> less;
  std::vector<uint64_t> equal;
};

template <OrderedKey Key = uint64_t>
class Selection : public Structure {
 public:
  // Copies the keys, of which none may be NaN.
  static absl::StatusOr<Selection> Create(const Client& client, const Values<Key>& keys,
                                          const CallOptions& call = {});
  static absl::StatusOr<Selection> Open(const Client& client, std::string_view name,
                                        const CallOptions& call = {});
  // Takes over a selection of `size` cells that a Program returned.
  static Selection Adopt(const Client& client, Handle handle, uint64_t size) {
    return Selection(client, handle, size);
  }

  uint64_t size() const { return size_; }

  // The key of each rank.
  absl::StatusOr<std::vector<Key>> Select(const Values<uint64_t>& ranks,
                                          const CallOptions& call = {}) const;
  // For each fraction from 0 to 1, the key of rank floor(fraction * (size() - 1)).
  absl::StatusOr<std::vector<Key>> Quantiles(const Values<double>& fractions,
                                             const CallOptions& call = {}) const;
  absl::StatusOr<KeyRanks> Rank(const Values<Key>& keys, const CallOptions& call = {}) const;
  // Narrows the interval that holds each rank, once, and returns the one that now holds it.
  absl::StatusOr<RankIntervals> Improve(const Values<uint64_t>& ranks,
                                        const CallOptions& call = {}) const;
  // What is known so far of every cell, or of these, with nothing narrowed.
  absl::StatusOr<RankIntervals> Intervals(const CallOptions& call = {}) const;
  absl::StatusOr<RankIntervals> Intervals(const Values<uint64_t>& cells,
                                          const CallOptions& call = {}) const;

 private:
  Selection(const Client& client, Handle handle, uint64_t size)
      : Structure(client, handle), size_(size) {}
  Selection(Structure structure, uint64_t size) : Structure(std::move(structure)), size_(size) {}

  uint64_t size_;
};

}  // namespace hearth
