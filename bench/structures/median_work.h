// Finding the median of 64-bit keys, in Hearth and with std::nth_element.
#pragma once

#include <cstdint>

#include "bench/structures/batches.h"

namespace hearth::bench {

enum class KeyOrder : uint8_t { kRandom, kSorted, kReversed, kEqual };

class MedianWork {
 public:
  struct Stages {
    Timing create;
    Timing median;
    Timing next;  // The rank after it.
  };

  MedianWork(KeyOrder order, uint64_t size);

  // With `last`, the resident column makes room for the queries.
  absl::StatusOr<Stages> InStages(const Rig& rig, bool last);
  // Creating and selecting, in one program.
  absl::StatusOr<Timing> InOneCall(const Rig& rig, Route route);
  // Sending the keys in pages, on one connection.
  absl::StatusOr<Timing> Send(const Rig& rig) const;
  absl::StatusOr<PeerTime> NthElement() const;

 private:
  static uint64_t Key(KeyOrder order, uint64_t size, uint64_t row);

  // Counts the keys on either side.
  absl::Status Check(uint64_t rank, const absl::StatusOr<uint64_t>& key) const;

  KeyOrder order_;
  uint64_t size_;
  Column<uint64_t> keys_;
};

}  // namespace hearth::bench
