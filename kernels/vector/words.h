// Columns whose type is known only at run time. An element travels as the low bytes of a 64-bit
// word, so that one copy of an operation serves every type.
#pragma once

#include <bit>
#include <cmath>

#include "kernels/combinators/burst.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels::vector {

HEARTH_FN inline uint32_t BytesOf(Type type) {
  if (type == Type::kU8) return 1;
  return type == Type::kU32 || type == Type::kI32 || type == Type::kF32 ? 4 : 8;
}
HEARTH_FN inline bool IsReal(Type type) { return type == Type::kF32 || type == Type::kF64; }
HEARTH_FN inline bool IsSigned(Type type) { return type == Type::kI32 || type == Type::kI64; }

template <typename Word>
using RealOf = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;
template <typename Real>
using WordOf = std::conditional_t<sizeof(Real) == sizeof(float), uint32_t, uint64_t>;

template <typename Word>
inline constexpr Word kQuietNan =
    static_cast<Word>(sizeof(Word) == sizeof(float) ? 0x7fc0'0000 : 0x7ff8'0000'0000'0000);

template <typename Real>
HEARTH_FN Real ToReal(uint64_t word) {
  return std::bit_cast<Real>(static_cast<WordOf<Real>>(word));
}

// The back ends make different NaNs, so a result has only one.
template <typename Real>
HEARTH_FN WordOf<Real> ToWord(Real value) {
  return std::isnan(value) ? kQuietNan<WordOf<Real>> : std::bit_cast<WordOf<Real>>(value);
}

// As many reads in flight as it takes two operands to reach the speed of memory.
using Rows = Burst<8>;

struct RowWords {
  HEARTH_FN uint64_t& operator[](uint32_t k) { return words[k]; }
  HEARTH_FN uint64_t operator[](uint32_t k) const { return words[k]; }

  uint64_t words[Rows::kItems];
};

// For each of a burst's items, the first i in [0, n) for which before(k, i) is false, or n. The
// searches go in step, so that their reads overlap.
template <typename Before>
HEARTH_FN RowWords PartitionPoints(Rows burst, Index n, Before before) {
  RowWords points;
  burst.Each([&](uint32_t k) { points[k] = 0; });
  for (; n > 0; n /= 2) {
    const Index half = n / 2;
    burst.Each([&](uint32_t k) { points[k] += before(k, points[k] + half) ? n - half : 0; });
  }
  return points;
}

// Calls f with a zero of the unsigned type of this size.
template <typename F>
HEARTH_FN void WithWidth(uint32_t bytes, F f) {
  if (bytes == sizeof(uint32_t)) {
    f(uint32_t{});
  } else if (bytes == sizeof(uint64_t)) {
    f(uint64_t{});
  } else {
    f(uint8_t{});
  }
}

class Words {
 public:
  HEARTH_FN Words(const void* data, Index size, Type type)
      : data_(data), size_(size), row_mask_(~Index{0}), type_(type) {}
  HEARTH_FN Words(Frame frame, int which) {
    const Operand& operand = frame.instruction().operands[which];
    *this = Words(operand.data, operand.length, operand.type);
    if (operand.shape == Shape::kRepeat) row_mask_ = 0;
  }

  HEARTH_FN const void* data() const { return data_; }
  HEARTH_FN Index size() const { return size_; }
  HEARTH_FN Type type() const { return type_; }
  HEARTH_FN uint32_t bytes() const { return BytesOf(type_); }
  template <typename Word>
  HEARTH_FN Span<const Word> as() const {
    return {static_cast<const Word*>(data_), size_};
  }

  // The number that an integer's word stands for, modulo 2^64. A negative index is thus too large.
  HEARTH_FN uint64_t Extend(uint64_t word) const {
    return type_ == Type::kI32 ? static_cast<uint64_t>(static_cast<int32_t>(word)) : word;
  }

  HEARTH_FN uint64_t operator[](Index row) const {
    uint64_t word = 0;
    WithWidth(bytes(), [&]<typename Word>(Word) { word = as<Word>()[row & row_mask_]; });
    return word;
  }
  HEARTH_FN uint64_t Number(Index row) const { return Extend((*this)[row]); }

  // Reads row(k) for each of the burst's items, and waits for none of them.
  template <typename Row>
  HEARTH_FN RowWords Gather(Rows burst, Row row) const {
    RowWords found;
    WithWidth(bytes(), [&]<typename Word>(Word) {
      burst.Each([&](uint32_t k) { found[k] = as<Word>()[row(k) & row_mask_]; });
    });
    return found;
  }
  HEARTH_FN RowWords Load(Index first, Rows burst) const {
    if (row_mask_ == 0 || !burst.is_whole()) {
      return Gather(burst, [&](uint32_t k) { return first + burst[k]; });
    }
    RowWords found;
    WithWidth(bytes(), [&]<typename Word>(Word) {
      const Span<const Word> own = as<Word>().From(first + burst.first());
      burst.Each([&](uint32_t k) { found[k] = own[k * Rows::kStride]; });
      KeepApart();
    });
    return found;
  }

 private:
  const void* data_;
  Index size_;
  Index row_mask_;
  Type type_;
};

// A column that is written.
struct Sink {
  template <typename Word>
  HEARTH_FN Span<Word> as() const {
    return {static_cast<Word*>(data), size};
  }
  HEARTH_FN Words words() const { return {data, size, type}; }

  HEARTH_FN void Store(Index first, Rows burst, const RowWords& words) const {
    WithWidth(BytesOf(type), [&]<typename Word>(Word) {
      const Span<Word> own = as<Word>().From(first + burst.first());
      burst.Each([&](uint32_t k) {
        if (burst.Has(k)) own[k * Rows::kStride] = static_cast<Word>(words[k]);
      });
    });
  }

  void* data;
  Index size;
  Type type;
};

}  // namespace hearth::kernels::vector
