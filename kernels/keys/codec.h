// The encoding that gives keys of every type the order of unsigned words.
#pragma once

#include "kernels/keys/key_type.h"

namespace hearth::kernels {

// A signed key has its sign flipped, and a negative float all its other bits too.
template <typename Word>
class KeyCodec {
 public:
  HEARTH_FN explicit KeyCodec(KeyType type)
      : flipped_if_positive_(type == KeyType::kU64 || type == KeyType::kU32 ? 0 : kSign),
        flipped_if_negative_(IsFloat(type) ? ~Word{0} : flipped_if_positive_) {}

  HEARTH_FN Word Encode(Word bits) const {
    return bits ^ (bits >= kSign ? flipped_if_negative_ : flipped_if_positive_);
  }
  HEARTH_FN Word Decode(Word key) const {
    return key ^ (key < kSign ? flipped_if_negative_ : flipped_if_positive_);
  }

  HEARTH_FN static bool IsNan(Word bits) { return (bits & ~kSign) > kInfinity; }

 private:
  static constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  static constexpr Word kInfinity =
      static_cast<Word>(sizeof(Word) == sizeof(float) ? 0x7f80'0000 : 0x7ff0'0000'0000'0000);

  Word flipped_if_positive_;
  Word flipped_if_negative_;
};

}  // namespace hearth::kernels
