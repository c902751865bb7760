// An array in the daemon, with a model of it that checks every lookup. Versions are numbered as
// they are made. Version 0 defines every index, and each later one is one update.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/structures/batches.h"
#include "bench/structures/draws.h"

namespace hearth::bench {

inline constexpr uint32_t kArrayEntries = 1 << 16;

enum class Shape : uint8_t {
  kChain,
  kBushy,  // A version's parent is any earlier one, with equal chance.
};

inline uint32_t ParentOf(Shape shape, uint64_t version) {
  return shape == Shape::kChain ? version - 1 : DrawBelow(Stream::kParents, version, version);
}
inline uint32_t IndexOf(uint64_t version) {
  return DrawBelow(Stream::kIndices, version, kArrayEntries);
}
// Version 0 gives each index its own number, so a value shows which version wrote it.
inline uint64_t ValueOf(uint64_t version) { return kArrayEntries + version; }

// The device memory that a structure holds.
absl::StatusOr<uint64_t> MemoryBytes(const Rig& rig, const Structure& structure);

class VersionTree {
 public:
  static absl::StatusOr<VersionTree> Create(const Rig& rig);

  const Structure& array() const { return array_; }
  uint64_t size() const { return handles_.size(); }
  Handle newest() const { return handles_.back(); }
  std::vector<uint64_t> NewestValues() const;

  // Adds versions in batches of 2^20. Each is timed as a call of its own, since the host must
  // gather the parents' handles between them.
  absl::StatusOr<Timing> Grow(Shape shape, uint64_t rows, Route route);
  // Adds children of versions that exist already, so that the batches can share a program.
  absl::StatusOr<Timing> Branch(const Batching& batching);
  // Asks random versions for random indices.
  absl::StatusOr<Timing> LookUp(const Batching& batching) const;

 private:
  VersionTree(const Rig& rig, Owned array, Handle root)
      : rig_(rig), array_(std::move(array)), handles_(1, root), parents_(1, 0) {}

  // Makes the versions that have a parent and no handle yet. A parent that is among them must be
  // in its child's batch.
  absl::StatusOr<Timing> Update(uint64_t batch_rows, Route route);
  uint64_t ModelValue(uint64_t version, uint32_t index) const;

  const Rig& rig_;
  Owned array_;
  Buffer<Handle> handles_;
  Buffer<uint32_t> parents_;
};

}  // namespace hearth::bench
