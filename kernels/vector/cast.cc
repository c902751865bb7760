// Conversion between types, which saturates.
#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {
namespace {

struct IntegerRange {
  HEARTH_FN explicit IntegerRange(Type type)
      : greatest(~uint64_t{0} >> (64 - 8 * BytesOf(type) + (IsSigned(type) ? 1 : 0))),
        least(IsSigned(type) ? static_cast<int64_t>(~greatest) : 0) {}

  HEARTH_FN uint64_t Clamp(uint64_t number, bool negative) const {
    return negative ? Max(static_cast<int64_t>(number), least) : Min(number, greatest);
  }
  // The greatest 64-bit integers round up as doubles, so all that is below them converts.
  HEARTH_FN uint64_t Clamp(double value) const {
    if (value >= static_cast<double>(greatest)) return greatest;
    if (value <= static_cast<double>(least)) return least;
    if (value < 0) return static_cast<int64_t>(value);
    return value > 0 ? static_cast<uint64_t>(value) : 0;
  }

  uint64_t greatest;
  int64_t least;
};

template <typename Real>
HEARTH_FN uint64_t RealFrom(uint64_t number, bool negative) {
  return ToWord(negative ? -static_cast<Real>(-number) : static_cast<Real>(number));
}

}  // namespace

HEARTH_FN Step CastStep(Team team, Frame frame) {
  const Words in(frame, 0);
  const auto to = static_cast<Type>(frame.immediate(0));
  const IntegerRange range(to);
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  return FillPass<kLastPass>(
      team, frame, OutputOf(frame, 0, frame.rows(), to), [&](Index first, Rows burst) {
        RowWords words = in.Load(first, burst);
        const auto convert = [&](auto from_real, auto from_integer) {
          if (IsReal(in.type())) {
            burst.Each([&](uint32_t k) {
              words[k] = from_real(in.type() == Type::kF32 ? ToReal<float>(words[k])
                                                           : ToReal<double>(words[k]));
            });
          } else {
            burst.Each([&](uint32_t k) {
              const uint64_t number = in.Extend(words[k]);
              words[k] = from_integer(number, IsSigned(in.type()) && number >> 63 != 0);
            });
          }
        };
        if (to == Type::kF32) {
          convert([](double value) { return ToWord(static_cast<float>(value)); },
                  [](uint64_t number, bool negative) { return RealFrom<float>(number, negative); });
        } else if (to == Type::kF64) {
          convert(
              [](double value) { return ToWord(value); },
              [](uint64_t number, bool negative) { return RealFrom<double>(number, negative); });
        } else {
          convert([&](double value) { return range.Clamp(value); },
                  [&](uint64_t number, bool negative) { return range.Clamp(number, negative); });
        }
        return words;
      });
}

}  // namespace hearth::kernels::vector
