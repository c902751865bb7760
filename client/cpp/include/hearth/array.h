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
  absl::StatusOr<Lookups> Lookup(const Versions& versions, const Values<uint32_t>& indices,
                                 const CallOptions& call = {}) const;
  // One lookup in a batch of one version.
  absl::StatusOr<std::optional<uint64_t>> Get(const Versions& version, uint32_t index,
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
