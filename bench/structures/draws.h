// Random numbers that depend only on a stream and a row, so that any thread can make any input and
// a check can make it again. nvcc compiles this too.
#pragma once

#include <cstdint>

namespace hearth::bench {

enum class Stream : uint64_t {
  kKeys = 1,
  kLaterKeys,
  kParents,
  kIndices,
  kAskedVersions,
  kAskedIndices,
  kHeads,
  kWeights,
};

inline constexpr uint64_t kDrawStep = 0x9e3779b97f4a7c15;
inline constexpr uint64_t kFirstMixer = 0xbf58476d1ce4e5b9;
inline constexpr uint64_t kSecondMixer = 0x94d049bb133111eb;

// SplitMix64, with the streams far apart in its sequence.
constexpr uint64_t Draw(Stream stream, uint64_t row) {
  uint64_t bits = ((static_cast<uint64_t>(stream) << 48) + row) * kDrawStep;
  bits = (bits ^ (bits >> 30)) * kFirstMixer;
  bits = (bits ^ (bits >> 27)) * kSecondMixer;
  return bits ^ (bits >> 31);
}

// `bound` is at most 2^32.
constexpr uint32_t DrawBelow(Stream stream, uint64_t row, uint64_t bound) {
  return static_cast<uint32_t>((Draw(stream, row) >> 32) * bound >> 32);
}

// A compact queue's entry, as a number that sorts as the entry does.
constexpr uint64_t Entry(uint32_t key, uint32_t payload) { return uint64_t{key} << 32 | payload; }
constexpr uint32_t KeyOf(uint64_t entry) { return static_cast<uint32_t>(entry >> 32); }
constexpr uint32_t PayloadOf(uint64_t entry) { return static_cast<uint32_t>(entry); }

// Its payload is its row, so an entry shows by itself whether it is one of these.
constexpr uint64_t RandomEntry(uint64_t row) {
  return Entry(KeyOf(Draw(Stream::kKeys, row)), static_cast<uint32_t>(row));
}

}  // namespace hearth::bench
