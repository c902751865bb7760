// A column that the caller fills, and that a daemon on the same host reads where it lies.
#pragma once

#include <hearth/operand.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace hearth {

// Made by Client::NewBuffer. It is a span that owns its elements, which copies share. Where there
// is no shared memory to be had it is ordinary memory, and works the same.
//
// Unlike other operands it is not copied into a Program, which keeps it instead. Its values are
// read whenever the program runs, and must not change until that is answered.
template <Element T>
class Buffer {
 public:
  Buffer() = default;

  T* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](size_t row) const { return data_[row]; }

  // Part of the buffer, cut short at its end. A part keeps the whole alive.
  Buffer Slice(size_t offset, size_t length) const {
    offset = std::min(offset, size_);
    return Buffer(block_, data_ + offset, std::min(length, size_ - offset));
  }

 private:
  friend class Client;
  friend class Operand;

  Buffer(std::shared_ptr<const internal::Block> block, T* data, size_t size)
      : block_(std::move(block)), data_(data), size_(size) {}

  std::shared_ptr<const internal::Block> block_;
  T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace hearth
