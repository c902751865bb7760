// A queue's entries, and the encoding that gives keys of every type the order of unsigned words.
#pragma once

#include "kernels/heap/key_type.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels::heap {

// Word is uint32_t or uint64_t. The payload comes first, so that a compact entry is one number.
template <typename Word>
struct alignas(2 * sizeof(Word)) Entry {
  Word payload;
  Word key;

  HEARTH_FN bool operator<(Entry other) const {
    if constexpr (sizeof(Word) == sizeof(uint32_t)) {
      return (uint64_t{key} << 32 | payload) < (uint64_t{other.key} << 32 | other.payload);
    } else {
      return key < other.key || (key == other.key && payload < other.payload);
    }
  }
};

struct Descending {
  template <typename Word>
  HEARTH_FN bool operator()(Entry<Word> a, Entry<Word> b) const {
    return b < a;
  }
};

HEARTH_FN inline KeyType KeyTypeOf(Frame frame) {
  return static_cast<KeyType>(frame.parameters().shape);
}

HEARTH_FN inline bool IsCompact(KeyType type) {
  return type == KeyType::kU32 || type == KeyType::kI32 || type == KeyType::kF32;
}

HEARTH_FN inline bool IsFloat(KeyType type) {
  return type == KeyType::kF64 || type == KeyType::kF32;
}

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

}  // namespace hearth::kernels::heap
