// A column that stays on the device, and is an operand wherever values are. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hearth {

template <Element T>
class Vector : public Structure {
 public:
  // What its elements are folded in.
  using Total = std::conditional_t<sizeof(T) == 1, uint64_t, T>;

  // A vector of zeros.
  static absl::StatusOr<Vector> Create(const Client& client, uint64_t length,
                                       const CallOptions& call = {});
  static absl::StatusOr<Vector> Upload(const Client& client, absl::Span<const T> values,
                                       const CallOptions& call = {});
  static absl::StatusOr<Vector> Open(const Client& client, std::string_view name,
                                     const CallOptions& call = {});
  // Takes over a vector that a Program returned.
  static Vector Adopt(const Client& client, ResidentColumn column);

  uint64_t size() const { return size_; }
  VectorSlice slice() const { return slice(0, size_); }
  VectorSlice slice(uint64_t offset, uint64_t length) const { return {handle(), offset, length}; }
  // NOLINTNEXTLINE(google-explicit-constructor): a vector is an argument to Program's methods.
  operator Operand() const { return slice(); }

  // Overwrites elements from `offset` on, which must all exist: all of them, or none.
  absl::Status Write(uint64_t offset, const Values<T>& values, const CallOptions& call = {}) const;
  // Elements that take more than one page are read page by page, and can see writes in between.
  absl::StatusOr<std::vector<T>> Read(uint64_t offset, uint64_t length,
                                      const CallOptions& call = {}) const;
  absl::StatusOr<std::vector<T>> Read(const CallOptions& call = {}) const {
    return Read(0, size_, call);
  }

  // These leave the vector as it is. A Program has many more operations, and can chain them.
  absl::StatusOr<Total> Reduce(Fold fold = Fold::kSum, const CallOptions& call = {}) const;
  absl::StatusOr<Vector<Total>> Scanned(Fold fold = Fold::kSum, const ScanOptions& options = {},
                                        const CallOptions& call = {}) const;
  absl::StatusOr<Vector> Sorted(SortOrder order = SortOrder::kAscending,
                                const CallOptions& call = {}) const
    requires OrderedKey<T>;

 private:
  Vector(Structure structure, uint64_t size) : Structure(std::move(structure)), size_(size) {}
  Vector(const Client& client, ResidentColumn column)
      : Structure(client, column.vector), size_(column.length) {}

  uint64_t size_;
};

}  // namespace hearth
