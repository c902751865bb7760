// A sweep's requests, kept together by level.
//
// Any thread may add a request to any level, and no one knows beforehand how many each will get. So
// a level's bucket is a list of segments that double in size, cut from one array as they are
// needed. The thread that claims a segment's first place allocates it.
#pragma once

#include "kernels/bdd/request.h"

namespace hearth::kernels::bdd {

// The words that items change as they add requests.
struct BucketCounters {
  // Places cut from the array.
  uint32_t places;
  // The range of levels that have requests.
  Level shallowest;
  Level deepest;
};

class Buckets {
 public:
  static constexpr uint32_t kFirstSegment = 32;

  // The size of kBucketRegion in words, all zeros while there is no request.
  HEARTH_FN static Index Words(uint32_t levels) {
    return Index{levels} * kSegments + Padded(levels) + Padded(DivideUp(levels, 32));
  }

  // Places that a bucket of `count` requests has.
  HEARTH_FN static Index Capacity(uint32_t count) {
    return count == 0 ? 0 : (Index{2} * kFirstSegment << Segment(count - 1)) - kFirstSegment;
  }

  HEARTH_FN Buckets(Frame frame, BucketCounters& counters) : counters_(&counters) {
    const uint32_t levels = VariableCount(frame);
    const Span<uint32_t> words = frame.region<uint32_t>(kBucketRegion);
    segments_ = words.First(Index{levels} * kSegments);
    counts_ = words.Slice(segments_.size(), levels);
    occupied_ = words.Slice(segments_.size() + Padded(levels), DivideUp(levels, 32));
  }

  // Takes one rank in a level's bucket, or two in a row, and returns the first.
  HEARTH_FN uint32_t Add(Level level, bool two) const {
    const uint32_t rank = Claim(counts_[level], two);
    AllocateIfFirst(level, rank);
    if (two) AllocateIfFirst(level, rank + 1);
    return rank;
  }

  // Where a rank that was just taken is in the array.
  HEARTH_FN uint32_t AwaitPlace(Level level, uint32_t rank) const {
    const uint32_t segment = Segment(rank);
    uint32_t end = 0;
    SpinUntil([&] { return (end = AtomicLoad(segments_[level * kSegments + segment])) != 0; });
    return end - (kFirstSegment << segment) + Offset(rank, segment);
  }

  // Where a request is in the array. Nothing may be adding to its level.
  HEARTH_FN uint32_t Place(Level level, uint32_t rank) const {
    const uint32_t segment = Segment(rank);
    return segments_[level * kSegments + segment] - (kFirstSegment << segment) +
           Offset(rank, segment);
  }

  // The rest are for use in a Once.

  HEARTH_FN uint32_t count(Level level) const { return counts_[level]; }

  // The nearest level that has requests, below and above this one. There must be one.
  HEARTH_FN Level Below(Level level) const {
    uint32_t word = level / 32;
    uint32_t bits = occupied_[word] & (~1U << (level % 32));
    while (bits == 0) bits = occupied_[++word];
    return word * 32 + BitWidth(bits & -bits) - 1;
  }
  HEARTH_FN Level Above(Level level) const {
    uint32_t word = level / 32;
    uint32_t bits = occupied_[word] & ((1U << (level % 32)) - 1);
    while (bits == 0) bits = occupied_[--word];
    return word * 32 + BitWidth(bits) - 1;
  }

  HEARTH_FN void Empty(Level level, uint32_t count) const {
    for (uint32_t segment = 0; segment <= Segment(count - 1); ++segment) {
      segments_[level * kSegments + segment] = 0;
    }
    counts_[level] = 0;
    occupied_[level / 32] &= ~(1U << (level % 32));
  }

 private:
  // Enough for 2^31 requests, and a cache line for each level.
  static constexpr uint32_t kSegments = 32;

  HEARTH_FN static Index Padded(Index words) { return DivideUp(words, 32) * 32; }
  HEARTH_FN static uint32_t Segment(uint32_t rank) {
    return BitWidth(rank / kFirstSegment + 1) - 1;
  }
  HEARTH_FN static uint32_t Offset(uint32_t rank, uint32_t segment) {
    return rank + kFirstSegment - (kFirstSegment << segment);
  }

  HEARTH_FN void AllocateIfFirst(Level level, uint32_t rank) const {
    const uint32_t segment = Segment(rank);
    if (Offset(rank, segment) != 0) return;
    const uint32_t size = kFirstSegment << segment;
    AtomicStore(segments_[level * kSegments + segment], AtomicAdd(counters_->places, size) + size);
    if (rank != 0) return;
    AtomicAdd(occupied_[level / 32], 1U << (level % 32));
    AtomicMin(counters_->shallowest, level);
    AtomicMax(counters_->deepest, level);
  }

  BucketCounters* counters_;
  // Where each segment ends in the array, which is never 0 once it exists.
  Span<uint32_t> segments_;
  Span<uint32_t> counts_;
  Span<uint32_t> occupied_;
};

}  // namespace hearth::kernels::bdd
