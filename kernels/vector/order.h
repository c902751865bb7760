// The order of a sorted column, as that of unsigned words.
#pragma once

#include "kernels/keys/codec.h"
#include "kernels/vector/words.h"

namespace hearth::kernels::vector {

template <typename Word>
class Order {
 public:
  // NaN comes last if ascending, unless `nan_first`.
  HEARTH_FN Order(Type type, bool descending, bool nan_first = false)
      : codec_(IsReal(type)     ? KeyType::kF64
               : IsSigned(type) ? KeyType::kI64
                                : KeyType::kU64),
        reversal_(descending ? ~Word{0} : 0),
        nan_(nan_first && !descending ? ~Word{0} : kQuietNan<Word>),
        real_(IsReal(type)),
        plain_(!real_ && !IsSigned(type) && !descending) {}

  // Whether a key is its own encoding.
  HEARTH_FN bool is_plain() const { return plain_; }
  HEARTH_FN Word Encode(Word bits) const {
    return codec_.Encode(IsNan(bits) ? nan_ : bits) ^ reversal_;
  }
  HEARTH_FN Word Decode(Word key) const { return Canonical(codec_.Decode(key ^ reversal_)); }
  HEARTH_FN Word Canonical(Word bits) const { return IsNan(bits) ? kQuietNan<Word> : bits; }

 private:
  HEARTH_FN bool IsNan(Word bits) const { return real_ && KeyCodec<Word>::IsNan(bits); }

  KeyCodec<Word> codec_;
  Word reversal_;
  Word nan_;
  bool real_;
  bool plain_;
};

// Order::Encode, for a word of either width.
class AnyOrder {
 public:
  HEARTH_FN AnyOrder(Type type, bool descending)
      : narrow_(type, descending), wide_(type, descending), is_wide_(BytesOf(type) == 8) {}

  HEARTH_FN uint64_t Encode(uint64_t word) const {
    return is_wide_ ? wide_.Encode(word) : narrow_.Encode(static_cast<uint32_t>(word));
  }
  HEARTH_FN uint64_t Decode(uint64_t key) const {
    return is_wide_ ? wide_.Decode(key) : narrow_.Decode(static_cast<uint32_t>(key));
  }

 private:
  Order<uint32_t> narrow_;
  Order<uint64_t> wide_;
  bool is_wide_;
};

}  // namespace hearth::kernels::vector
