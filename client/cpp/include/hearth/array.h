// A versioned sparse array: a tree of immutable versions that share their cells. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hearth {

// Deleting versions, which the last copy of a batch does, leaves their descendants whole.
using Versions = MembersOf<StructureKind::kArray>;

struct OpenedArray;

class Array : public Structure {
 public:
  struct Lookups {
    std::vector<uint64_t> values;  // 0 where the index is absent.
    std::vector<uint8_t> found;
  };

  // One entry for each row. A row with none has zeros.
  struct Neighbors {
    std::vector<uint32_t> indices;
    std::vector<uint64_t> values;
    std::vector<uint8_t> found;
  };
  // These two are in ascending order of index.
  struct Entries {
    std::vector<uint32_t> indices;
    std::vector<uint64_t> values;
  };
  struct Changes {
    std::vector<uint32_t> indices;
    std::vector<uint64_t> values;
    std::vector<uint8_t> present;  // 0 where the index was removed.
  };

  static absl::StatusOr<Array> Create(const Client& client, const CallOptions& call = {});
  static absl::StatusOr<OpenedArray> Open(const Client& client, std::string_view name,
                                          const CallOptions& call = {});
  // Takes over an array that a Program returned.
  static Array Adopt(const Client& client, Handle handle) { return {client, handle}; }

  // The version in which no index is defined.
  absl::StatusOr<Versions> Empty(const CallOptions& call = {}) const;
  // Makes one new version for each row: that row's version, with one index set.
  absl::StatusOr<Versions> Update(const Versions& versions, const Values<uint32_t>& indices,
                                  const Values<uint64_t>& values,
                                  const CallOptions& call = {}) const;
  // A row with n in `follows` builds on the version made n rows earlier, in place of its own,
  // unless n is 0 or there is no such row. So a `follows` of 1 makes a chain.
  absl::StatusOr<Versions> Update(const Versions& versions, const Values<uint32_t>& indices,
                                  const Values<uint64_t>& values, const Values<uint32_t>& follows,
                                  const CallOptions& call = {}) const;
  // Update, with the index made absent.
  absl::StatusOr<Versions> Remove(const Versions& versions, const Values<uint32_t>& indices,
                                  const Values<uint32_t>& follows = 0,
                                  const CallOptions& call = {}) const;
  // Makes one new version, with every row applied to `version`. The last row for an index wins, and
  // one with 0 in `present` removes it.
  absl::StatusOr<Versions> Write(const Versions& version, const Values<uint32_t>& indices,
                                 const Values<uint64_t>& values, const Values<uint8_t>& present = 1,
                                 const CallOptions& call = {}) const;
  // The same versions under new handles. Unlike a slice, they do not keep their batch alive.
  absl::StatusOr<Versions> Duplicate(const Versions& versions, const CallOptions& call = {}) const;

  absl::StatusOr<Lookups> Lookup(const Versions& versions, const Values<uint32_t>& indices,
                                 const CallOptions& call = {}) const;
  // One lookup in a batch of one version.
  absl::StatusOr<std::optional<uint64_t>> Get(const Versions& version, uint32_t index,
                                              const CallOptions& call = {}) const;
  // How many indices each version defines.
  absl::StatusOr<std::vector<uint64_t>> Size(const Versions& versions,
                                             const CallOptions& call = {}) const;
  // The lowest and the highest index that each version defines.
  absl::StatusOr<Neighbors> First(const Versions& versions, const CallOptions& call = {}) const;
  absl::StatusOr<Neighbors> Last(const Versions& versions, const CallOptions& call = {}) const;
  // The nearest defined index above the row's, and below it.
  absl::StatusOr<Neighbors> Next(const Versions& versions, const Values<uint32_t>& indices,
                                 const CallOptions& call = {}) const;
  absl::StatusOr<Neighbors> Previous(const Versions& versions, const Values<uint32_t>& indices,
                                     const CallOptions& call = {}) const;
  // For each row, up to `limit` entries from index `first` to index `last`, both included.
  absl::StatusOr<std::vector<Entries>> Range(const Versions& versions,
                                             const Values<uint32_t>& first = 0,
                                             const Values<uint32_t>& last = UINT32_MAX,
                                             uint64_t limit = UINT64_MAX,
                                             const CallOptions& call = {}) const;
  // For each row, the indices at which its version holds its value, in ascending order.
  absl::StatusOr<std::vector<std::vector<uint32_t>>> Find(const Versions& versions,
                                                          const Values<uint64_t>& values,
                                                          const CallOptions& call = {}) const;
  // For each row, what Write needs to turn `before` into `after`.
  absl::StatusOr<std::vector<Changes>> Diff(const Versions& before, const Versions& after,
                                            const CallOptions& call = {}) const;

 private:
  using Structure::Structure;
  explicit Array(Structure structure) : Structure(std::move(structure)) {}
};

struct OpenedArray {
  Array array;
  Versions version;  // The named version, or none if the name is of the array itself.
  uint64_t revision = 0;
};

}  // namespace hearth
