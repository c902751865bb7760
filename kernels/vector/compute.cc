// Arithmetic and comparison, row by row.
#include "kernels/combinators/packet.h"
#include "kernels/vector/formulas.h"
#include "kernels/vector/pass.h"
#include "kernels/vector/short.h"

namespace hearth::kernels::vector {
namespace {

// It is long, and one copy serves every row of a burst.
HEARTH_OUTLINED_FN uint64_t Quotient(uint64_t a, uint64_t b, bool is_signed) {
  if (b == 0) return 0;
  const bool negative_a = is_signed && a >> 63 != 0;
  const bool negative_b = is_signed && b >> 63 != 0;
  const uint64_t quotient = (negative_a ? -a : a) / (negative_b ? -b : b);
  return negative_a == negative_b ? quotient : -quotient;
}

// A thread takes two adjacent packets. It reads the whole of one that is only partly there.
template <typename Word>
HEARTH_FN void ComputePackets(Team block, const ShortCall& call, uint32_t rows) {
  constexpr uint32_t kWidth = sizeof(Quad) / sizeof(Word);
  using Values = Packet<Word, kWidth>;
  const auto formula = static_cast<Formula>(call.immediate);
  const auto each_row = [](auto f) {
    HEARTH_UNROLL
    for (uint32_t k = 0; k < 2 * kWidth; ++k) f(k, k / kWidth, k % kWidth);
  };
  HEARTH_UNROLL_BY(1)
  for (uint32_t first = block.thread() * 2 * kWidth; first < rows;
       first += Team::kBlockThreads * 2 * kWidth) {
    const auto load = [&](int which, Values(&packets)[2]) {
      const Word* words = &InDeviceMemory(static_cast<const Word*>(call.operands[which]));
      if (call.repeats[which]) {
        each_row([&](uint32_t, uint32_t i, uint32_t j) { packets[i].values[j] = *words; });
      } else {
        const auto* own = reinterpret_cast<const Values*>(words + first);
        packets[0] = own[0];
        packets[1] = own[first + kWidth < rows ? 1 : 0];
      }
    };
    Values a[2];
    Values b[2];
    load(0, a);
    load(1, b);
    const auto each = [&](auto f) {
      each_row([&](uint32_t, uint32_t i, uint32_t j) {
        a[i].values[j] = f(a[i].values[j], b[i].values[j]);
      });
    };
    if (IsReal(call.types[0])) {
      ComputeReals<RealOf<Word>>(formula, call.types[0], each);
    } else {
      ComputeIntegers<Word>(formula, IsSigned(call.types[0]), each);
    }
    const auto store = [&]<typename To>(To* out) {
      To* own = &InDeviceMemory(out + first);
      each_row([&](uint32_t k, uint32_t i, uint32_t j) {
        if (first + k < rows) own[k] = static_cast<To>(a[i].values[j]);
      });
    };
    auto* out = static_cast<Word*>(call.outputs[0]);
    if (IsComparison(formula)) {
      store(static_cast<uint8_t*>(call.outputs[0]));
    } else if (first + 2 * kWidth > rows) {
      store(out);
    } else {
      StorePacket(out + first, a[0]);
      StorePacket(out + first + kWidth, a[1]);
    }
  }
}

}  // namespace

HEARTH_INLINED_FN void ComputeShort(Team block, const ShortCall& call, uint32_t rows) {
  if (BytesOf(call.types[0]) == sizeof(uint32_t)) {
    ComputePackets<uint32_t>(block, call, rows);
  } else {
    ComputePackets<uint64_t>(block, call, rows);
  }
}

HEARTH_FN Step ComputeStep(Team team, Frame frame) {
  if (RunShort(team, frame)) return Step::kDone;
  const auto formula = static_cast<Formula>(frame.immediate(0));
  const Words a(frame, 0);
  const Words b(frame, HasOperand(frame, 1) ? 1 : 0);
  const Type type = a.type();
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  const Sink out = OutputOf(frame, 0, frame.rows(), IsComparison(formula) ? Type::kU8 : type);
  return FillPass<kLastPass>(team, frame, out, [&](Index first, Rows burst) {
    RowWords x = a.Load(first, burst);
    RowWords y = b.Load(first, burst);
    const auto each = [&](auto f) { burst.Each([&](uint32_t k) { x[k] = f(x[k], y[k]); }); };
    if (type == Type::kF32) {
      ComputeReals<float>(formula, type, each);
    } else if (type == Type::kF64) {
      ComputeReals<double>(formula, type, each);
    } else {
      // Integers are extended to 64 bits, and cut when they are stored.
      burst.Each([&](uint32_t k) {
        x[k] = a.Extend(x[k]);
        y[k] = a.Extend(y[k]);
      });
      if (IsDivision(formula)) {
        RejectIf(frame, Error::kDivisionByZero, 1, first, burst,
                 [&](uint32_t k) { return y[k] == 0; });
        each([&](uint64_t dividend, uint64_t divisor) {
          const uint64_t quotient = Quotient(dividend, divisor, IsSigned(type));
          return formula == Formula::kDivide ? quotient : dividend - quotient * divisor;
        });
      } else {
        ComputeIntegers<uint64_t>(formula, IsSigned(type), each);
      }
    }
    return x;
  });
}

HEARTH_FN Step ChooseStep(Team team, Frame frame) {
  const Words flags(frame, 0);
  const Words if_true(frame, 1);
  const Words if_false(frame, 2);
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  const Sink out = OutputOf(frame, 0, frame.rows(), if_true.type());
  return FillPass<kLastPass>(team, frame, out, [&](Index first, Rows burst) {
    const RowWords picks = flags.Load(first, burst);
    const RowWords others = if_false.Load(first, burst);
    RowWords words = if_true.Load(first, burst);
    burst.Each([&](uint32_t k) {
      if (picks[k] == 0) words[k] = others[k];
    });
    return words;
  });
}

}  // namespace hearth::kernels::vector
