#include "client/offload/stored_bytes.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "client/offload/wire.h"

namespace hearth::offload {
namespace {

constexpr int64_t kMarksInAWord = wire::kBlockBytes;

void MarkRange(int64_t first, int64_t end, std::span<uint64_t> marks) {
  first = std::max<int64_t>(first, 0);
  end = std::min(end, std::ssize(marks) * kMarksInAWord);
  while (first < end) {
    const int64_t bit = first % kMarksInAWord;
    const int64_t count = std::min(end - first, kMarksInAWord - bit);
    marks[first / kMarksInAWord] |= UINT64_MAX >> (kMarksInAWord - count) << bit;
    first += count;
  }
}

// A bit for each byte of a block.
uint64_t Differences(const uint8_t* a, const uint8_t* b) {
  constexpr uint64_t kLowSevens = 0x7f7f7f7f7f7f7f7f;
  // It moves the top bit of each byte into the top byte.
  constexpr uint64_t kGather = 0x0002040810204081;
  uint64_t bits = 0;
  for (uint64_t byte = 0; byte < wire::kBlockBytes; byte += 8) {
    uint64_t left = 0;
    uint64_t right = 0;
    std::memcpy(&left, a + byte, 8);
    std::memcpy(&right, b + byte, 8);
    const uint64_t changed = left ^ right;
    const uint64_t tops = (((changed & kLowSevens) + kLowSevens) | changed) & ~kLowSevens;
    bits |= tops * kGather >> 56 << byte;
  }
  return bits;
}

// Whole blocks are much quicker to write back than scattered bytes.
uint64_t WidenToUnits(uint64_t bits, uint64_t unit_bytes) {
  constexpr uint64_t kLowHalves[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
  for (uint64_t level = 0, half = 1; half < unit_bytes; ++level, half *= 2) {
    bits |= (bits & kLowHalves[level]) << half | (bits >> half & kLowHalves[level]);
  }
  return bits;
}

}  // namespace

void StoredBytes::Add(const nest::Access& store) {
  Footprint footprint{static_cast<uint64_t>(store.offset.RangeIn(store.box).low), store.bytes, {}};
  uint64_t alignments = unit_bytes_ | store.bytes | footprint.address;
  std::vector<Dimension> moving;
  for (uint32_t depth = 0; depth < nest::kMostDepth; ++depth) {
    const auto stride = static_cast<uint64_t>(nest::Magnitude(store.offset.coefficients[depth]));
    const auto count = static_cast<uint64_t>(store.box[depth].high - store.box[depth].low + 1);
    if (stride == 0 || count <= 1) continue;
    moving.push_back({stride, count, 0});
    alignments |= stride;
  }
  unit_bytes_ = uint64_t{1} << std::countr_zero(alignments);
  if (!store.certain) {
    needs_comparison_ = true;
    return;
  }
  std::ranges::sort(moving);
  uint64_t bytes = footprint.run_bytes;
  double runs = 1;
  for (Dimension& dimension : moving) {
    dimension.inner_bytes = bytes;
    bytes += dimension.stride * (dimension.count - 1);
    if (footprint.dimensions.empty() && dimension.stride <= footprint.run_bytes) {
      footprint.run_bytes = bytes;
    } else {
      footprint.dimensions.push_back(dimension);
      runs *= static_cast<double>(dimension.count);
    }
  }
  // Runs that overlap many times over would take too long to visit.
  if (runs > static_cast<double>(bytes)) needs_comparison_ = true;
  footprints_.insert(std::move(footprint));
}

void StoredBytes::Mark(uint64_t address, const uint8_t* sent, const uint8_t* result,
                       std::span<uint64_t> marks) const {
  if (needs_comparison_) {
    for (size_t block = 0; block < marks.size(); ++block) {
      const uint64_t start = block * wire::kBlockBytes;
      marks[block] = WidenToUnits(Differences(sent + start, result + start), unit_bytes_);
    }
    return;
  }
  std::ranges::fill(marks, 0);
  for (const Footprint& footprint : footprints_) {
    MarkRuns(static_cast<int64_t>(footprint.address - address), footprint.run_bytes,
             footprint.dimensions, marks);
  }
}

void StoredBytes::MarkRuns(int64_t start, uint64_t run_bytes, std::span<const Dimension> dimensions,
                           std::span<uint64_t> marks) {
  if (dimensions.empty()) return MarkRange(start, start + static_cast<int64_t>(run_bytes), marks);
  const auto stride = static_cast<int64_t>(dimensions.back().stride);
  const auto count = static_cast<int64_t>(dimensions.back().count);
  const int64_t first_end = start + static_cast<int64_t>(dimensions.back().inner_bytes);
  const int64_t end = std::ssize(marks) * kMarksInAWord;
  for (int64_t round = first_end > 0 ? 0 : -first_end / stride + 1;
       round < count && start + round * stride < end; ++round) {
    MarkRuns(start + round * stride, run_bytes, dimensions.first(dimensions.size() - 1), marks);
  }
}

}  // namespace hearth::offload
