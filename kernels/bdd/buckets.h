// A sweep's requests, kept together by level.
//
// Any thread may add a request to any level, and no one knows beforehand how many each will get. So
// a level's bucket is a list of segments, four of each size and then four of twice that, cut from
// one array as they are needed. The thread that claims a segment's first place allocates it.
#pragma once

#include "kernels/bdd/layout.h"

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
  // The size of kBucketRegion in words, all zeros while there is no request.
  HEARTH_FN static Index Words(uint32_t levels) {
    return Index{levels} * kSegments + Padded(levels) + Padded(DivideUp(levels, 32));
  }

  // Places that a bucket of `count` requests has.
  HEARTH_FN static Index Capacity(uint32_t count) {
    return count == 0 ? 0 : Index{count} + Locate(count - 1).left - 1;
  }

  // The most places that `more` requests can add to buckets that have `places` between them. A
  // bucket's room to spare is at most a quarter of its requests, and a first segment.
  HEARTH_FN static Index MostGrowth(Index places, Index more, uint32_t levels) {
    return more + DivideUp(places + more, 4) +
           kFirstSegment * Min<Index>(levels, places / kFirstSegment + more);
  }

  HEARTH_FN Buckets(Frame frame, BucketCounters& counters) : counters_(&counters) {
    const uint32_t levels = VariableCount(frame);
    const Span<uint32_t> words = frame.region<uint32_t>(kBucketRegion);
    segments_ = words.First(Index{levels} * kSegments);
    counts_ = words.Slice(segments_.size(), levels);
    occupied_ = words.Slice(segments_.size() + Padded(levels), DivideUp(levels, 32));
  }

  // Ranks in a level's bucket are claimed from this. Each must be opened before any is awaited.
  HEARTH_FN uint32_t& count(Level level) const { return counts_[level]; }

  HEARTH_FN void Open(Level level, uint32_t rank) const {
    const Location location = Locate(rank);
    if (location.left != location.size) return;
    AtomicStore(segments_[level * kSegments + location.segment],
                AtomicAdd(counters_->places, location.size) + location.size);
    if (rank != 0) return;
    AtomicAdd(occupied_[level / 32], 1U << (level % 32));
    AtomicMin(counters_->shallowest, level);
    AtomicMax(counters_->deepest, level);
  }

  // Where a rank that was just opened is in the array, given what PeekEnd has said of it.
  HEARTH_FN uint32_t AwaitPlace(Level level, uint32_t rank, uint32_t end) const {
    if (end == 0) SpinUntil([&] { return (end = PeekEnd(level, rank)) != 0; });
    return end - Locate(rank).left;
  }
  HEARTH_FN uint32_t PeekEnd(Level level, uint32_t rank) const {
    return AtomicLoad(segments_[level * kSegments + Locate(rank).segment]);
  }

  // Where a request is in the array. Nothing may be adding to its level.
  HEARTH_FN uint32_t Place(Level level, uint32_t rank) const {
    const Location location = Locate(rank);
    return segments_[level * kSegments + location.segment] - location.left;
  }

  // The rest are for use in a Once.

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
    const Span<Quad> quads(reinterpret_cast<Quad*>(&segments_[level * kSegments]), kSegments / 4);
    for (uint32_t i = 0; i <= Locate(count - 1).segment / 4; ++i) quads[i] = {};
    counts_[level] = 0;
    occupied_[level / 32] &= ~(1U << (level % 32));
  }

 private:
  static constexpr uint32_t kFirstSegment = 32;
  // Enough for 2^31 requests in a level.
  static constexpr uint32_t kSegments = 128;

  struct Location {
    uint32_t segment;
    uint32_t size;
    // Places from this one to the segment's end.
    uint32_t left;
  };

  HEARTH_FN static Index Padded(Index words) { return DivideUp(words, 32) * 32; }

  HEARTH_FN static Location Locate(uint32_t rank) {
    const uint32_t shifted = rank + 4 * kFirstSegment;
    const uint32_t doublings = BitWidth(shifted / (8 * kFirstSegment));
    const uint32_t size = kFirstSegment << doublings;
    return {4 * doublings + (shifted / kFirstSegment >> doublings) - 4, size,
            size - (shifted & (size - 1))};
  }

  BucketCounters* counters_;
  // Where each segment ends in the array, which is never 0 once it exists.
  Span<uint32_t> segments_;
  Span<uint32_t> counts_;
  Span<uint32_t> occupied_;
};

}  // namespace hearth::kernels::bdd
