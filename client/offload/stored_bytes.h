// Tells which bytes of a memory a call has stored to. Only those may be written back.
#pragma once

#include <compare>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "nest/instance.h"

namespace hearth::offload {

class StoredBytes {
 public:
  // Its offsets are addresses.
  void Add(const nest::Access& store);

  // The stores' exact places are not known, so they are found by comparing the result with what was
  // sent. That misses a store of the value that was there, which changes nothing.
  bool needs_comparison() const { return needs_comparison_; }

  // Sets a bit for each byte from `address`, which is that of a block. `sent` and `result` begin
  // there too, and are read only for a comparison.
  void Mark(uint64_t address, const uint8_t* sent, const uint8_t* result,
            std::span<uint64_t> marks) const;

 private:
  struct Dimension {
    uint64_t stride;
    uint64_t count;
    // From the first byte to the end of the last, within one of its rounds.
    uint64_t inner_bytes;

    auto operator<=>(const Dimension&) const = default;
  };
  // Runs of bytes, which repeat in each dimension. The least stride comes first.
  struct Footprint {
    uint64_t address;
    uint64_t run_bytes;
    std::vector<Dimension> dimensions;

    auto operator<=>(const Footprint&) const = default;
  };

  // `start` is counted from the first byte that has a mark.
  static void MarkRuns(int64_t start, uint64_t run_bytes, std::span<const Dimension> dimensions,
                       std::span<uint64_t> marks);

  std::set<Footprint> footprints_;
  bool needs_comparison_ = false;
  // Every store covers whole units of this many bytes, aligned to it.
  uint64_t unit_bytes_ = 8;
};

}  // namespace hearth::offload
