// Columns of any element type, and what the operations do to one element at a time. The type is
// chosen at run time, which spares compiling each test seven times.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "hearth/v1/vector.pb.h"

namespace hearth::vector_test {

using Type = v1::ElementType;
// An element's bits, in the low end.
using Bits = uint64_t;
using Random = std::mt19937_64;

inline constexpr Type kU8 = v1::ELEMENT_TYPE_U8;
inline constexpr Type kU32 = v1::ELEMENT_TYPE_U32;
inline constexpr Type kU64 = v1::ELEMENT_TYPE_U64;
inline constexpr Type kI32 = v1::ELEMENT_TYPE_I32;
inline constexpr Type kI64 = v1::ELEMENT_TYPE_I64;
inline constexpr Type kF32 = v1::ELEMENT_TYPE_F32;
inline constexpr Type kF64 = v1::ELEMENT_TYPE_F64;
inline constexpr std::array kTypes{kU8, kU32, kU64, kI32, kI64, kF32, kF64};

struct Elements {
  Type type;
  std::vector<Bits> bits;
};

int Width(Type type);
inline bool IsFloat(Type type) { return type == kF32 || type == kF64; }

// A long double holds every value of every type.
long double NumberOf(Type type, Bits bits);
// The nearest that the type holds, as in a cast.
Bits BitsOf(Type type, long double number);
// The same, unless it is a NaN with a sign or a payload.
Bits Canonical(Type type, Bits bits);
// Rises with the element's place in an ascending sort.
uint64_t SortRank(Type type, Bits bits);

Bits Apply(v1::Formula formula, Type type, Bits a, Bits b);
Bits Apply(v1::Fold fold, Type type, Bits a, Bits b);
Bits FoldOfNone(v1::Fold fold, Type type);

// Zeros, ones, extremes, widths, infinities and NaNs.
std::vector<Bits> Specials(Type type);
// Any bits at all, with many of those among them.
Elements DrawAny(Random& random, Type type, size_t count);
// Whole numbers from `least` to `most`, or the nearest that the type holds.
Elements DrawWhole(Random& random, Type type, size_t count, int64_t least, int64_t most);
// About one in `period` is true, with any bits but 0. None is, if that is 0.
Elements DrawFlags(Random& random, size_t count, uint64_t period);
// One of the integer types that hold `most`.
Type DrawIntegerType(Random& random, uint64_t most);

std::string Pack(const Elements& elements);
Elements Unpack(const v1::PackedColumn& packed);

}  // namespace hearth::vector_test
