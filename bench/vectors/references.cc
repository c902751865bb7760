#include "bench/vectors/references.h"

#include <array>
#include <numeric>
#include <utility>

#include "bench/structures/parallel.h"

namespace hearth::bench::vectors {
namespace {

std::array<uint32_t, 4> PhiloxBlock(uint32_t block) {
  std::array<uint32_t, 4> words = {block, 0, 0, 0};
  std::array<uint32_t, 2> key = {kRandomSeed, 0};
  for (int round = 0; round < 10; ++round) {
    const uint64_t low = uint64_t{0xd2511f53} * words[0];
    const uint64_t high = uint64_t{0xcd9e8d57} * words[2];
    words = {static_cast<uint32_t>(high >> 32) ^ words[1] ^ key[0], static_cast<uint32_t>(high),
             static_cast<uint32_t>(low >> 32) ^ words[3] ^ key[1], static_cast<uint32_t>(low)};
    key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
  }
  return words;
}

}  // namespace

uint64_t ReduceChecksum(uint64_t rows) { return static_cast<uint32_t>(Sum(rows, Integer)); }

uint64_t ScanChecksum(uint64_t rows, bool segmented) {
  uint64_t checksum = 0;
  uint32_t sum = 0;
  for (uint64_t row = 0; row < rows; ++row) {
    sum = (segmented && IsHead(row) ? 0 : sum) + Integer(row);
    checksum += Term(row, sum);
  }
  return checksum;
}

uint64_t FloatScanChecksum(uint64_t rows) {
  uint64_t checksum = 0;
  double sum = 0;
  for (uint64_t row = 0; row < rows; ++row) checksum += Term(row, FloatWord(sum += Stride(row)));
  return checksum;
}

uint64_t CompactChecksum(uint64_t rows) {
  uint64_t checksum = 0;
  for (uint64_t row = 0, place = 0; row < rows; ++row) {
    const uint64_t kept = IsKept(row) ? 1 : 0;
    checksum += kept * Term(place, Integer(row));
    place += kept;
  }
  return checksum;
}

uint64_t SortChecksum(uint64_t rows, bool pairs) {
  // Each core picks out one range of keys, and sorts it.
  const uint64_t ranges = Cores();
  const auto sort_range = [&](uint64_t range) {
    std::vector<std::pair<uint64_t, uint64_t>> entries;
    entries.reserve(rows / ranges * 9 / 8);
    uint64_t place = 0;
    for (uint64_t row = 0; row < rows; ++row) {
      const uint64_t own = DrawBelow(Stream::kKeys, row, ranges);
      place += own < range ? 1 : 0;
      if (own != range) continue;
      entries.emplace_back(pairs ? Draw(Stream::kKeys, row) : Integer(row), pairs ? row : 0);
    }
    // Whole draws are all different.
    std::sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.first < b.first; });
    uint64_t checksum = 0;
    for (const auto& [key, value] : entries) checksum += Term(place++, key + value);
    return checksum;
  };
  return Sum(ranges, sort_range, 1);
}

uint64_t ProductChecksum(const SparseMatrix& matrix, const std::vector<uint32_t>& offsets) {
  return Sum(matrix.rows, [&](uint64_t row) {
    uint32_t sum = 0;
    for (uint32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      sum += Small(Stream::kWeights, entry) * Small(Stream::kKeys, matrix.Column(entry));
    }
    return Term(row, FloatWord(sum));
  });
}

uint64_t UnknownsChecksum(uint64_t rows) {
  return Sum(rows, [](uint64_t row) { return Term(row, FloatWord(Unknown(row))); });
}

uint64_t PhiloxChecksum(uint64_t rows) {
  return Sum((rows + 3) / 4, [&](uint64_t block) {
    uint64_t checksum = 0;
    uint64_t row = 4 * block;
    for (const uint32_t word : PhiloxBlock(block)) checksum += row < rows ? Term(row++, word) : 0;
    return checksum;
  });
}

uint64_t OnesChecksum(uint64_t rows) {
  return Sum(rows, [](uint64_t row) { return Term(row, 1); });
}

uint64_t RowsChecksum(uint64_t rows) {
  return Sum(rows, [](uint64_t row) { return Term(row, row); });
}

uint32_t ChainAnswer() {
  std::vector<uint32_t> values;
  uint32_t sum = 0;
  for (uint32_t row = 0; row < kChainLength; ++row) {
    const uint32_t scrambled = Integer(row) * kScrambler;
    values.push_back(sum += scrambled >> kChainShift ^ scrambled);
  }
  std::ranges::sort(values);
  for (uint32_t& value : values) value *= kScrambler;
  const uint32_t total = std::reduce(values.begin(), values.end());
  std::vector<uint32_t> kept;
  sum = 0;
  for (const uint32_t value : values) {
    sum += total - value;
    if (sum < value) kept.push_back(sum);
  }
  values = kept;
  for (uint32_t& value : values) value *= kScrambler;
  std::ranges::sort(values);
  for (size_t row = 0; row < values.size(); ++row) values[row] ^= kept[row];
  const uint32_t offset = std::reduce(values.begin(), values.end());
  uint32_t answer = 0;
  sum = 0;
  for (const uint32_t value : values) {
    sum += value + offset;
    answer += sum * kScrambler ^ (value + offset);
  }
  return answer;
}

}  // namespace hearth::bench::vectors
