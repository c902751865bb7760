// Columns that are made from a formula: progressions and random numbers.
#include <limits>

#include "kernels/combinators/packet.h"
#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {
namespace {

// Sizes the output by the first operand.
HEARTH_FN Step SizeAsAsked(Team team, Frame frame, Index& length) {
  const Words asked(frame, 0);
  length = asked.Number(0);
  if (length > kMostLength) return Refuse(team, frame, Error::kOutOfRange, 0, 0);
  return SizeOutput(team, frame, 0, length);
}

template <typename Real>
HEARTH_FN uint64_t Progression(uint64_t start, uint64_t step, Index row) {
  return ToWord(ToReal<Real>(start) + static_cast<Real>(row) * ToReal<Real>(step));
}

using PhiloxBlock = Packet<uint32_t, 4>;

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
HEARTH_FN PhiloxBlock Philox(uint64_t seed, uint64_t low, uint64_t high) {
  const auto upper = [](uint64_t word) { return static_cast<uint32_t>(word >> 32); };
  const auto lower = [](uint64_t word) { return static_cast<uint32_t>(word); };
  PhiloxBlock block{{lower(low), upper(low), lower(high), upper(high)}};
  HEARTH_UNROLL
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xd2511f53} * block.values[0];
    const uint64_t second = uint64_t{0xcd9e8d57} * block.values[2];
    block = {{upper(second) ^ block.values[1] ^ (lower(seed) + round * 0x9e3779b9), lower(second),
              upper(first) ^ block.values[3] ^ (upper(seed) + round * 0xbb67ae85), lower(first)}};
  }
  return block;
}

template <typename Real>
HEARTH_FN PhiloxBlock Fractions(PhiloxBlock block) {
  constexpr int kBits = std::numeric_limits<Real>::digits;
  auto words = std::bit_cast<Packet<WordOf<Real>, sizeof block / sizeof(Real)>>(block);
  HEARTH_UNROLL
  for (WordOf<Real>& word : words.values) {
    word = std::bit_cast<WordOf<Real>>(static_cast<Real>(word >> (8 * sizeof word - kBits)) *
                                       (1 / static_cast<Real>(uint64_t{1} << kBits)));
  }
  return std::bit_cast<PhiloxBlock>(words);
}

}  // namespace

HEARTH_FN Step IotaStep(Team team, Frame frame) {
  Index length = 0;
  HEARTH_TRY(SizeAsAsked(team, frame, length));
  const Type type = Words(frame, 1).type();
  const uint64_t start = Words(frame, 1)[0];
  const bool rises = HasOperand(frame, 2);
  const uint64_t step = rises ? Words(frame, 2)[0] : 0;
  return FormulaPass<kLastPass>(team, frame, OutputOf(frame, 0, length, type), [&](Index row) {
    if (!rises || !IsReal(type)) return start + row * step;
    return type == Type::kF32 ? Progression<float>(start, step, row)
                              : Progression<double>(start, step, row);
  });
}

HEARTH_FN Step RandomStep(Team team, Frame frame) {
  Index length = 0;
  HEARTH_TRY(SizeAsAsked(team, frame, length));
  const auto type = static_cast<Type>(frame.immediate(0));
  const uint64_t seed = frame.immediate(1);
  for (int which = 1; which <= 2; ++which) {
    const Words number(frame, which);
    const bool is_signed = number.type() == Type::kI32 || number.type() == Type::kI64;
    if (is_signed && number.Number(0) >> 63 != 0) {
      return Refuse(team, frame, Error::kOutOfRange, which, 0);
    }
  }
  const uint64_t stream = Words(frame, 1)[0];
  const uint64_t first_block = Words(frame, 2)[0];
  // An output's room is a whole number of Quads.
  const Span<PhiloxBlock> blocks(static_cast<PhiloxBlock*>(OutputOf(frame, 0, length, type).data),
                                 DivideUp(length * BytesOf(type), sizeof(PhiloxBlock)));
  return Pass<kLastPass>(team, frame, blocks.size(), 2, [&](Index begin, Index end) {
    ForEachBurst<Burst<4>>(team, 0, static_cast<uint32_t>(end - begin), [&](Burst<4> burst) {
      PhiloxBlock made[Burst<4>::kItems];
      burst.Each(
          [&](uint32_t k) { made[k] = Philox(seed, first_block + begin + burst[k], stream); });
      if (type == Type::kF32) burst.Each([&](uint32_t k) { made[k] = Fractions<float>(made[k]); });
      if (type == Type::kF64) burst.Each([&](uint32_t k) { made[k] = Fractions<double>(made[k]); });
      burst.Each([&](uint32_t k) {
        if (burst.Has(k)) StorePacket(blocks[begin + burst[k]].values, made[k]);
      });
    });
  });
}

}  // namespace hearth::kernels::vector
