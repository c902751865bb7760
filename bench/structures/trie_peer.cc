#include "bench/structures/trie_peer.h"

#if HEARTH_IMMER
#include <immer/map.hpp>
#endif

#include "bench/timing.h"

namespace hearth::bench {

#if HEARTH_IMMER
namespace {

// Every version is kept, so the trie is quickest if it counts no references and frees nothing.
// NOLINTBEGIN(readability-identifier-naming): immer chooses the names.
class Arena {
 public:
  Arena() { current_ = this; }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { current_ = nullptr; }

  uint64_t bytes() const { return words_ * sizeof(uint64_t); }

  template <typename... Tags>
  static void* allocate(size_t bytes, Tags... /*tags*/) {
    return current_->Take((bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t));
  }
  template <typename... Tags>
  static void deallocate(size_t /*bytes*/, void* /*memory*/, Tags... /*tags*/) {}

 private:
  static constexpr size_t kChunkWords = 1 << 23;
  static inline Arena* current_ = nullptr;

  void* Take(size_t words) {
    if (words > left_) chunks_.emplace_back(left_ = kChunkWords);
    words_ += words;
    left_ -= words;
    return &chunks_.back()[kChunkWords - left_ - words];
  }

  std::vector<Buffer<uint64_t>> chunks_;
  size_t left_ = 0;
  uint64_t words_ = 0;
};
// NOLINTEND(readability-identifier-naming)

using Trie = immer::map<uint32_t, uint64_t, std::hash<uint32_t>, std::equal_to<>,
                        immer::memory_policy<immer::heap_policy<Arena>, immer::no_refcount_policy,
                                             immer::no_lock_policy>>;

constexpr uint64_t kLookups = 1 << 20;

}  // namespace

absl::StatusOr<std::optional<TrieCosts>> MeasureTrie(Shape shape, uint64_t versions) {
  // immer makes one empty node for all time, which must not go with an arena.
  static const Trie kEmpty = (new Arena, Trie());
  const Arena arena;
  Buffer<Trie> tries(1, kEmpty);
  tries.reserve(versions + 1);
  for (uint32_t index = 0; index < kArrayEntries; ++index) tries[0] = tries[0].set(index, index);
  const uint64_t bytes_before = arena.bytes();

  TrieCosts costs;
  const Stopwatch updating;
  for (uint64_t version = 1; version <= versions; ++version) {
    tries.push_back(tries[ParentOf(shape, version)].set(IndexOf(version), ValueOf(version)));
  }
  costs.update = updating.Seconds() / versions;
  costs.bytes = static_cast<double>(arena.bytes() - bytes_before) / versions + sizeof(Trie);

  const auto possible = [&](uint64_t row) {
    const uint32_t index = DrawBelow(Stream::kAskedIndices, row, kArrayEntries);
    const uint64_t value = tries[DrawBelow(Stream::kAskedVersions, row, tries.size())][index];
    return value == index || IndexOf(value - kArrayEntries) == index;
  };
  const uint64_t lookups = std::min(kLookups, versions);
  const Stopwatch alone;
  bool right = All(lookups, possible, lookups);
  costs.lookup = alone.Seconds() / lookups;
  const Stopwatch together;
  right &= All(lookups * Cores(), possible, lookups);
  costs.shared_lookup = together.Seconds() / (lookups * Cores());
  HEARTH_CLIENT_TRY(Expect(right, "immer's lookups"));
  return costs;
}

#else

absl::StatusOr<std::optional<TrieCosts>> MeasureTrie(Shape /*shape*/, uint64_t /*versions*/) {
  return std::nullopt;
}

#endif

}  // namespace hearth::bench
