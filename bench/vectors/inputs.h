// The inputs of `hearth_bench vectors`, as functions of the row, and the checksum of an answer.
// Floats are small multiples of a half, so every order of adding gives the same. nvcc compiles this
// too.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "bench/structures/draws.h"

namespace hearth::bench::vectors {

// The calls that are timed together, back to back. Hearth's time includes the waking of the client
// and the daemon, and the peer's does not.
inline constexpr int kCalls = 50;
inline constexpr uint32_t kSystemSize = 512;
inline constexpr uint32_t kChainLength = 4096;
inline constexpr int kChainRuns = 200;
// A prime near 2^32 divided by the golden ratio.
inline constexpr uint32_t kScrambler = 2'654'435'761;
inline constexpr uint32_t kChainShift = 7;
inline constexpr uint64_t kRandomSeed = 2011;

inline uint32_t ScaledSize(double size, double scale) {
  return static_cast<uint32_t>(std::max(1.0, std::round(size * scale)));
}
inline uint32_t Elements(double scale) { return ScaledSize(1 << 26, scale); }
inline uint32_t Systems(double scale) { return ScaledSize(4096, scale); }

constexpr uint64_t TopBits(Stream stream, uint64_t row, int bits) {
  return Draw(stream, row) >> (64 - bits);
}
constexpr uint32_t Integer(uint64_t row) { return TopBits(Stream::kKeys, row, 32); }
constexpr uint32_t Small(Stream stream, uint64_t row) { return TopBits(stream, row, 3); }
// Its mean is 0, so its sums stay small.
constexpr double Stride(uint64_t row) { return Small(Stream::kKeys, row) - 3.5; }
constexpr bool IsKept(uint64_t row) { return TopBits(Stream::kHeads, row, 1) == 0; }
inline constexpr int kHeadBits = 8;
constexpr bool IsHead(uint64_t row) { return TopBits(Stream::kHeads, row, kHeadBits) == 0; }

// A square matrix. Entry e is Small(kWeights, e), and x[i] is Small(kKeys, i).
struct SparseMatrix {
  static constexpr uint32_t kPoints = 7;

  // Of a cube whose every line runs on into the next.
  static SparseMatrix Stencil(double scale) {
    const uint32_t side = ScaledSize(193, std::cbrt(scale));
    return {side * side * side, side};
  }
  // The kth longest row has rows / k entries, in random columns.
  static SparseMatrix PowerLaw(double scale) { return {ScaledSize(3'300'000, scale), 0}; }

  // How far a stencil's point is from the diagonal, modulo `rows`.
  constexpr uint32_t Reach(uint32_t point) const {
    const uint32_t steps[] = {0, 1, side, side * side};
    return point < 3 ? rows - steps[3 - point] : steps[point - 3];
  }
  constexpr uint32_t Column(uint32_t entry) const {
    return side != 0 ? (entry / kPoints + Reach(entry % kPoints)) % rows
                     : Draw(Stream::kIndices, entry) % rows;
  }
  std::vector<uint32_t> Offsets() const {
    std::vector<uint32_t> offsets(rows + 1);
    for (uint64_t row = 0; row < rows; ++row) {
      offsets[row + 1] =
          offsets[row] + (side != 0 ? kPoints : rows / (row * kScrambler % rows + 1));
    }
    return offsets;
  }

  uint32_t rows;
  uint32_t side;  // 0 unless it is a stencil.
};

// Dominant tridiagonal systems, made from their solution.
inline constexpr uint32_t kLeastDiagonal = 16;
constexpr uint32_t Unknown(uint64_t row) { return Small(Stream::kKeys, row); }
constexpr uint32_t Lower(uint64_t row) {
  return row % kSystemSize == 0 ? 0 : Small(Stream::kParents, row);
}
constexpr uint32_t Diagonal(uint64_t row) { return kLeastDiagonal + Small(Stream::kWeights, row); }
constexpr uint32_t Upper(uint64_t row) {
  return row % kSystemSize == kSystemSize - 1 ? 0 : Small(Stream::kIndices, row);
}
constexpr uint32_t Right(uint64_t row) {
  return Lower(row) * Unknown(row - 1) + Diagonal(row) * Unknown(row) +
         Upper(row) * Unknown(row + 1);
}

// A column's checksum is the sum of its terms, and an answer's is the sum of its columns'.
inline constexpr uint64_t kWeightStep = 0x9e3779b97f4a7c16;
constexpr uint64_t Term(uint64_t row, uint64_t word) { return (1 + row * kWeightStep) * word; }
// A float counts to the nearest 1024th.
inline constexpr double kFloatScale = 1024;
inline constexpr double kFloatBias = 0x1p32 + 0.5;
constexpr uint64_t FloatWord(double value) {
  return static_cast<uint64_t>(value * kFloatScale + kFloatBias);
}

}  // namespace hearth::bench::vectors
