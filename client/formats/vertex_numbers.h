// The numbers that a file gives its vertices, beside the indices from 0 that the daemon uses.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace hearth::formats {

// Indices are in the order of the numbers.
class VertexNumbers {
 public:
  VertexNumbers() = default;
  // The numbers 1 to `count`.
  explicit VertexNumbers(uint32_t count) : count_(count) {}

  // The numbers that occur in `numbers`, each of which is replaced by its index.
  static VertexNumbers Compact(std::vector<uint64_t>& numbers);

  uint32_t count() const { return count_; }
  uint64_t NumberOf(uint32_t index) const {
    return listed_.empty() ? uint64_t{index} + 1 : listed_[index];
  }
  std::optional<uint32_t> IndexOf(uint64_t number) const;

 private:
  uint32_t count_ = 0;
  std::vector<uint64_t> listed_;
};

}  // namespace hearth::formats
