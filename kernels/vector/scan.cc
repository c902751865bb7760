#include "kernels/vector/scan.h"

#include "kernels/combinators/stream_scan.h"
#include "kernels/vector/monoids.h"
#include "kernels/vector/short.h"

namespace hearth::kernels::vector {
namespace {

// A chunk's flags, a byte each.
template <uint32_t kWidth>
HEARTH_FN uint32_t LoadFlags(const uint8_t* flags) {
  return InDeviceMemory(
      reinterpret_cast<const std::conditional_t<kWidth == 2, uint16_t, uint32_t>*>(flags));
}

HEARTH_FN bool IsFlagged(uint32_t flags, uint32_t k) { return (flags & 0xffU << 8 * k) != 0; }

// How many elements of a chunk at `position` there are, of `size`.
template <uint32_t kWidth>
HEARTH_FN uint32_t Present(Index position, Index size) {
  return position < size ? static_cast<uint32_t>(Min(size - position, kWidth)) : 0;
}

// The fold of the values since the last head, and whether there was one.
template <typename Word>
struct Headed {
  Word value;
  Word head;
};

template <typename Monoid, bool kSegmented>
class ScanStream {
 public:
  using Word = Monoid::Word;
  using Sum = std::conditional_t<kSegmented, Headed<Word>, Word>;
  using Own = Chunk<Word>;
  using Values = Own::Words;
  static constexpr uint32_t kWidth = Own::kWidth;
  static constexpr bool kHasFlags = kSegmented;

  HEARTH_FN ScanStream(Monoid monoid, const ScanWork& work)
      : monoid_(monoid),
        in_(work.in.as<Word>()),
        out_(static_cast<Word*>(work.out), in_.size()),
        heads_(work.heads, in_.size()),
        exclusive_((work.manner & kExclusive) != 0),
        backward_((work.manner & kBackward) != 0),
        aligned_(!backward_ && IsAlignedFor<Values>(in_.data()) &&
                 IsAlignedFor<Packet<uint8_t, kWidth>>(work.heads)) {}

  HEARTH_FN Sum identity() const { return Make(monoid_.identity(), false); }
  HEARTH_FN Sum operator()(Sum a, Sum b) const {
    if constexpr (kSegmented) {
      const Word joined = monoid_(a.value, b.value);
      return Make(IsHeaded(b) ? b.value : joined, IsHeaded(a) | IsHeaded(b));
    } else {
      return monoid_(a, b);
    }
  }

  HEARTH_FN bool IsPlain(Index end) const { return aligned_ && end <= in_.size(); }

  template <bool kPlain>
  HEARTH_FN Own Load(Index position) const {
    Own chunk;
    chunk.flags = 0;
    if constexpr (kPlain) {
      chunk.words = reinterpret_cast<const Values&>(in_[position]);
      if (kSegmented) chunk.flags = LoadFlags<kWidth>(&heads_[position]);
    } else {
      const uint32_t present = Present<kWidth>(position, in_.size());
      const Word* words = &in_[present == 0 ? 0 : RowOf(position)];
      // Backward, a segment begins just below the head of the next.
      const uint8_t* heads =
          kSegmented ? &heads_[0] + (words - &in_[0]) + (backward_ ? 1 : 0) : nullptr;
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kWidth; ++k) {
        chunk.words.values[k] = k < present ? words[Away(k)] : monoid_.Out(monoid_.identity());
        if (kSegmented && k < present && position + k != 0) {
          chunk.flags |= uint32_t{heads[Away(k)]} << 8 * k;
        }
      }
    }
    return chunk;
  }

  HEARTH_FN Sum Fold(const Own& chunk) const {
    Word sum = monoid_.identity();
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kWidth; ++k) {
      if (kSegmented && IsFlagged(chunk.flags, k)) sum = monoid_.identity();
      sum = monoid_(sum, monoid_.In(chunk.words.values[k]));
    }
    return Make(sum, chunk.flags != 0);
  }

  template <bool kPlain>
  HEARTH_FN void Store(Index position, Own chunk, Sum before) const {
    Word sum = ValueOf(before);
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kWidth; ++k) {
      const Word earlier = kSegmented && IsFlagged(chunk.flags, k) ? monoid_.identity() : sum;
      sum = monoid_(earlier, monoid_.In(chunk.words.values[k]));
      chunk.words.values[k] = monoid_.Out(exclusive_ ? earlier : sum);
      if (!kPlain && k < Present<kWidth>(position, in_.size())) {
        (&out_[RowOf(position)])[Away(k)] = chunk.words.values[k];
      }
    }
    if constexpr (kPlain) StorePacket(&out_[position], chunk.words);
  }

  HEARTH_FN static Sum Make(Word value, [[maybe_unused]] bool head) {
    if constexpr (kSegmented) {
      return {value, head ? Word{1} : Word{0}};
    } else {
      return value;
    }
  }
  HEARTH_FN static Word ValueOf(Word sum) { return sum; }
  HEARTH_FN static Word ValueOf(Headed<Word> sum) { return sum.value; }

 private:
  // The upper half goes unread, and so need not pass between lanes.
  HEARTH_FN static bool IsHeaded(Headed<Word> sum) { return static_cast<uint32_t>(sum.head) != 0; }
  HEARTH_FN Index RowOf(Index i) const { return backward_ ? in_.size() - 1 - i : i; }
  HEARTH_FN int Away(uint32_t k) const {
    return backward_ ? -static_cast<int>(k) : static_cast<int>(k);
  }

  Monoid monoid_;
  Span<const Word> in_;
  Span<Word> out_;
  Span<const uint8_t> heads_;
  bool exclusive_;
  bool backward_;
  bool aligned_;
};

template <bool kSegmented, typename Monoid>
HEARTH_OUTLINED_FN Step ScanWith(Team team, Frame frame, Monoid monoid, const ScanWork work) {
  using Stream = ScanStream<Monoid, kSegmented>;
  const Stream stream(monoid, work);
  Progress& progress = frame.progress();
  const Index n = work.in.size();
  const Index begin = progress.cursor;
  const Index end = Min(n, begin + StreamScanStep<Stream>(team));
  const auto carry = static_cast<Stream::Word>(progress.carry);
  StreamScan(team, stream, begin, end, begin == 0 ? stream.identity() : Stream::Make(carry, false),
             [&](Stream::Sum total) {
               progress.carry = end == n ? 0 : Stream::ValueOf(total);
               Advance(frame, end, n);
             });
  return end == n ? Step::kDone : Step::kMore;
}

// Its sums count what is kept within one step.
template <typename W>
class CompactStream {
 public:
  using Sum = uint32_t;
  using Word = W;
  using Own = Chunk<Word>;
  using Values = Own::Words;
  static constexpr uint32_t kWidth = Own::kWidth;
  static constexpr bool kHasFlags = true;

  HEARTH_FN CompactStream(Team team, Span<const Word> in, const uint8_t* flags, Span<Word> out)
      : team_(team),
        in_(in),
        flags_(flags, in.size()),
        out_(out),
        aligned_(IsAlignedFor<Values>(in.data()) && IsAlignedFor<Packet<uint8_t, kWidth>>(flags)) {}

  HEARTH_FN Sum identity() const { return 0; }
  HEARTH_FN Sum operator()(Sum a, Sum b) const { return a + b; }
  HEARTH_FN bool IsPlain(Index end) const { return aligned_ && end <= in_.size(); }

  template <bool kPlain>
  HEARTH_FN Own Load(Index position) const {
    if constexpr (kPlain) {
      return {reinterpret_cast<const Values&>(in_[position]), LoadFlags<kWidth>(&flags_[position])};
    } else {
      Own chunk = {};
      HEARTH_UNROLL
      for (uint32_t k = 0; k < kWidth; ++k) {
        if (k >= Present<kWidth>(position, in_.size())) continue;
        chunk.words.values[k] = (&in_[position])[k];
        chunk.flags |= uint32_t{(&flags_[position])[k]} << 8 * k;
      }
      return chunk;
    }
  }

  HEARTH_FN Sum Fold(const Own& chunk) const {
    constexpr uint32_t kLowBits = 0x7f7f7f7f;
    return BitCount((((chunk.flags & kLowBits) + kLowBits) | chunk.flags) & ~kLowBits);
  }

  template <bool kPlain>
  HEARTH_FN void Store(Index /*position*/, const Own& chunk, Sum before) const {
#ifdef __CUDACC__
    // A row's values are packed in the arena, so that they leave in whole sectors.
    Word* staged = team_.arena<Word>() + kStreamScanBytes / sizeof(Word) + Warp() * kLanes * kWidth;
    const Sum first = FromLane(before, 0);
    Sum place = before - first;
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kWidth; ++k) {
      if (IsFlagged(chunk.flags, k)) staged[place++] = chunk.words.values[k];
    }
    const Sum count = FromLane(place, kLanes - 1);
    __syncwarp();
    Word* to = &out_[first + Lane()];
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kLanes * kWidth; i += kLanes) {
      if (i + Lane() < count) to[i] = staged[i + Lane()];
    }
    __syncwarp();
#else
    for (uint32_t k = 0; k < kWidth; ++k) {
      if (IsFlagged(chunk.flags, k)) out_[before++] = chunk.words.values[k];
    }
#endif
  }

 private:
  [[maybe_unused]] Team team_;
  Span<const Word> in_;
  Span<const uint8_t> flags_;
  Span<Word> out_;
  bool aligned_;
};

template <typename Word>
HEARTH_OUTLINED_FN Step CompactWith(Team team, Frame frame, Span<const Word> in,
                                    const uint8_t* flags) {
  Progress& progress = frame.progress();
  const Index n = in.size();
  const Index begin = progress.cursor;
  const Index end = Min(n, begin + StreamScanStep<CompactStream<Word>>(team));
  const Index kept = progress.carry;
  const CompactStream<Word> stream(team, in, flags, frame.output<Word>(0).Slice(kept, n - kept));
  StreamScan(team, stream, begin, end, 0, [&](uint32_t count) {
    progress.carry = kept + count;
    frame.SetLength(0, progress.carry);
    Advance(frame, end, n);
  });
  return end == n ? Step::kDone : Step::kMore;
}

}  // namespace

HEARTH_FN Step ScanColumn(Team team, Frame frame, const ScanWork work) {
  HEARTH_TRY(Suit(team, work.in.size()));
  return WithMonoid(work.in.type(), work.folding, [&](auto monoid) {
    return work.heads == nullptr ? ScanWith<false>(team, frame, monoid, work)
                                 : ScanWith<true>(team, frame, monoid, work);
  });
}

HEARTH_INLINED_FN void ScanShort(Team block, const ShortCall& call, uint32_t rows) {
  ScanWork work(call.words(0, rows), call.outputs[0]);
  work.manner = call.manner;
  WithMonoid(call.types[0], static_cast<Folding>(call.immediate),
             [&]<typename Monoid>(Monoid monoid) {
               ScanLoneTile(block, ScanStream<Monoid, false>(monoid, work), rows);
             });
}

HEARTH_FN Step CompactColumn(Team team, Frame frame, Words values, const uint8_t* flags) {
  HEARTH_TRY(ReserveOutput(team, frame, 0, values.size()));
  HEARTH_TRY(Suit(team, values.size()));
  Step step = Step::kDone;
  WithWidth(values.bytes(), [&]<typename Word>(Word) {
    step = CompactWith<Word>(team, frame, values.as<Word>(), flags);
  });
  return step;
}

HEARTH_INLINED_FN uint32_t CompactShort(Team block, const ShortCall& call, uint32_t rows) {
  const auto compact = [&]<typename Word>(Word) {
    const CompactStream<Word> stream(block, call.words(0, rows).as<Word>(),
                                     static_cast<const uint8_t*>(call.operands[1]),
                                     {static_cast<Word*>(call.outputs[0]), rows});
    return ScanLoneTile(block, stream, rows);
  };
  return BytesOf(call.types[0]) == sizeof(uint32_t) ? compact(uint32_t{}) : compact(uint64_t{});
}

HEARTH_FN Step CompactStep(Team team, Frame frame) {
  if (RunShort(team, frame)) return Step::kDone;
  return CompactColumn(team, frame, Words(frame, 0), frame.operand<uint8_t>(1).values().data());
}

}  // namespace hearth::kernels::vector
