// Keys and values of any type, as the 64-bit words that a table stores.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::table {

HEARTH_FN inline bool IsWide(Type type) {
  return type == Type::kU64 || type == Type::kI64 || type == Type::kF64;
}

// The bits of an operand, by row.
class WordsIn {
 public:
  HEARTH_FN WordsIn(Frame frame, int which) : WordsIn(frame.instruction().operands[which]) {}

  HEARTH_FN uint64_t operator[](uint32_t row) const {
    if (wide_) return Span(static_cast<const uint64_t*>(data_), length_)[row & row_mask_];
    return Span(static_cast<const uint32_t*>(data_), length_)[row & row_mask_];
  }

 private:
  HEARTH_FN explicit WordsIn(const Operand& operand)
      : data_(operand.data),
        length_(operand.length),
        row_mask_(operand.shape == Shape::kRepeat ? 0 : ~0U),
        wide_(IsWide(operand.type)) {}

  const void* data_;
  Index length_;
  uint32_t row_mask_;
  bool wide_;
};

class WordsOut {
 public:
  HEARTH_FN WordsOut(Frame frame, int which, Type type)
      : wide_words_(frame.output<uint64_t>(which)), wide_(IsWide(type)) {}

  HEARTH_FN void Set(Index row, uint64_t bits) const {
    if (wide_) {
      wide_words_[row] = bits;
    } else {
      Span(reinterpret_cast<uint32_t*>(wide_words_.data()), wide_words_.size())[row] =
          static_cast<uint32_t>(bits);
    }
  }

 private:
  Span<uint64_t> wide_words_;
  bool wide_;
};

// A map stores its values in the order of unsigned words, so that an atomic can keep the least. It
// loses no bit: floats are turned until -infinity is 0, which puts every NaN at the top.
class ValueCodec {
 public:
  HEARTH_FN explicit ValueCodec(Type type)
      : flipped_(type == Type::kU32 || type == Type::kU64 ? 0 : kSign),
        turn_(type == Type::kF64   ? 0x000f'ffff'ffff'ffff
              : type == Type::kF32 ? 0x007f'ffff'ffff'ffff
                                   : 0),
        shift_(IsWide(type) ? 0 : 32) {}

  HEARTH_FN uint64_t Encode(uint64_t bits) const {
    const uint64_t high = bits << shift_;
    return (turn_ != 0 && high >= kSign ? ~high : high ^ flipped_) - turn_;
  }
  HEARTH_FN uint64_t Decode(uint64_t word) const {
    const uint64_t ordered = word + turn_;
    return (turn_ != 0 && ordered < kSign ? ~ordered : ordered ^ flipped_) >> shift_;
  }

  // Orders as the word does, except that all NaNs are equal.
  HEARTH_FN uint64_t Rank(uint64_t word) const {
    return turn_ == 0 ? word : Min(word, ~turn_ - turn_ + 1);
  }

 private:
  static constexpr uint64_t kSign = uint64_t{1} << 63;

  uint64_t flipped_;
  uint64_t turn_;
  uint32_t shift_;
};

}  // namespace hearth::kernels::table
