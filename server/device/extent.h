// Reserved address space with memory mapped at its start, so that it can grow without moving.
// One thread uses it at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "server/device/backend.h"

namespace hearth::server {

class Extent {
 public:
  // Null if there is no address space. All sizes are whole granules.
  static std::unique_ptr<Extent> Reserve(Backend& backend, uint64_t bytes);
  Extent(const Extent&) = delete;
  Extent& operator=(const Extent&) = delete;
  ~Extent();

  std::byte* data() const { return data_; }
  uint64_t reserved() const { return reserved_; }
  uint64_t mapped() const { return piece_ends_.empty() ? 0 : piece_ends_.back(); }

  // Maps up to `bytes`, or changes nothing.
  bool Grow(uint64_t bytes);
  // Unmaps the pieces that lie wholly past `bytes`.
  void Shrink(uint64_t bytes);

 private:
  Extent(Backend& backend, std::byte* data, uint64_t reserved)
      : backend_(backend), data_(data), reserved_(reserved) {}

  Backend& backend_;
  std::byte* data_;
  uint64_t reserved_;
  std::vector<uint64_t> piece_ends_;
};

}  // namespace hearth::server
