// What the operations on columns share: outputs, scratch, and passes over rows.
//
// Each pass adds 1 to the phase when it is done, so an operation is a list of
//   if (phase == n) HEARTH_TRY(Pass(...));
// The last can be Pass<kLastPass>, which leaves its barrier to the end of the instruction.
#pragma once

#include "kernels/combinators/map.h"
#include "kernels/combinators/move.h"
#include "kernels/vector/immediates.h"
#include "kernels/vector/words.h"

namespace hearth::kernels::vector {

inline constexpr bool kLastPass = true;

// Done unless this many rows are too much for a lone block. A job that has the grid keeps it, since
// small operations mostly lie between large ones, and changing teams costs more than they do.
HEARTH_FN inline Step Suit(Team team, Index rows) {
  const Index most = Index{team.tuning().block_items} * (team.tuning().tiny ? 1 : 8);
  return team.is_grid() || rows <= most ? Step::kDone : Step::kNeedsGrid;
}

// Done when an output has room for `length` elements, which is then its length. It writes outside a
// Once, since no one reads a length until the instruction has ended.
HEARTH_FN inline Step SizeOutput(Team team, Frame frame, int which, Index length) {
  if (length > kMostLength) return Fail(team, frame, Error::kOutOfMemory);
  HEARTH_TRY(ReserveOutput(team, frame, which, length));
  if (team.block() == 0 && team.thread() == 0) frame.SetLength(which, length);
  return Step::kDone;
}

HEARTH_FN inline Sink OutputOf(Frame frame, int which, Index length, Type type) {
  return {frame.instruction().outputs[which].data, length, type};
}

HEARTH_FN inline bool HasOperand(Frame frame, int which) {
  return frame.instruction().operands[which].shape != Shape::kAbsent;
}

// Fails the instruction, at a row of an operand.
HEARTH_OUTLINED_FN inline Step Refuse(Team team, Frame frame, Error error, int which, Index row) {
  team.Once([&] {
    frame.Reject(error, which, row);
    frame.AdoptRejection();
  });
  return Step::kFailed;
}

// Rejects the first of a burst's rows for which bad(k) holds.
template <typename Bad>
HEARTH_FN void RejectIf(Frame frame, Error error, int which, Index first, Rows burst, Bad bad) {
  uint32_t row = UINT32_MAX;
  burst.Each([&](uint32_t k) {
    if (bad(k)) row = Min(row, burst[k]);
  });
  if (row != UINT32_MAX) frame.Reject(error, which, first + row);
}

// Divides the scratch region into columns. They may be used once Reserve is done.
class Workspace {
 public:
  HEARTH_FN explicit Workspace(Frame frame, Index used = 0) : frame_(frame), bytes_(used) {}

  HEARTH_FN Index used() const { return bytes_; }
  HEARTH_FN Sink Take(Index length, Type type) {
    const auto start = reinterpret_cast<uintptr_t>(frame_.job().regions[kWorkRegion].data);
    const Sink sink{std::bit_cast<void*>(start + bytes_), length, type};
    bytes_ += DivideUp(length * BytesOf(type), kAlignment) * kAlignment;
    return sink;
  }
  HEARTH_FN Step Reserve(Team team) const {
    return kernels::Reserve<uint8_t>(team, frame_, kWorkRegion, bytes_);
  }

 private:
  static constexpr Index kAlignment = 256;

  Frame frame_;
  Index bytes_;
};

// In a Once: notes that a pass over `n` items has reached `end`.
HEARTH_FN inline void Advance(Frame frame, Index end, Index n) {
  frame.AdoptRejection();
  frame.progress().cursor = end == n ? 0 : end;
  if (end == n) ++frame.progress().phase;
}

HEARTH_FN inline Step Outcome(Frame frame, Index end, Index n) {
  if (frame.instruction().error != Error::kNone) return Step::kFailed;
  return end == n ? Step::kDone : Step::kMore;
}

// Calls chunk(begin, end) with the whole team, for the next of `n` items that each cost as much as
// moving `weight` words.
template <bool kIsLast = false, typename Chunk>
HEARTH_FN Step Pass(Team team, Frame frame, Index n, Index weight, Chunk chunk) {
  HEARTH_TRY(Suit(team, n * weight));
  const Index most = team.tuning().tiny ? Max(StreamChunk(team), n / 8) : StreamChunk(team);
  const Index begin = frame.progress().cursor;
  const Index end = Min(n, begin + DivideUp(most, weight));
  chunk(begin, end);
  if (kIsLast && end == n) return Step::kDone;
  team.Once([&] { Advance(frame, end, n); });
  return Outcome(frame, end, n);
}

// Calls f(first, burst) for bursts that cover `n` rows. Item k is row first + burst[k].
template <bool kIsLast = false, typename F>
HEARTH_FN Step RowPass(Team team, Frame frame, Index n, F f, Index weight = 1) {
  return Pass<kIsLast>(team, frame, n, weight, [&](Index begin, Index end) {
    ForEachBurst<Rows>(team, 0, static_cast<uint32_t>(end - begin),
                       [&](Rows burst) { f(begin, burst); });
  });
}

// Fills `out` with the words that f(first, burst) returns.
template <bool kIsLast = false, typename F>
HEARTH_FN Step FillPass(Team team, Frame frame, Sink out, F f, Index weight = 1) {
  return RowPass<kIsLast>(
      team, frame, out.size,
      [&](Index first, Rows burst) { out.Store(first, burst, f(first, burst)); }, weight);
}

// Fills `out` with f(row).
template <bool kIsLast = false, typename F>
HEARTH_FN Step FormulaPass(Team team, Frame frame, Sink out, F f, Index weight = 1) {
  return FillPass<kIsLast>(
      team, frame, out,
      [&](Index first, Rows burst) {
        RowWords words;
        burst.Each([&](uint32_t k) { words[k] = f(first + burst[k]); });
        return words;
      },
      weight);
}

// Zeroes a column of the workspace.
HEARTH_OUTLINED_FN inline Step ZeroPass(Team team, Frame frame, Sink out) {
  const Span<Quad> quads(static_cast<Quad*>(out.data),
                         DivideUp(out.size * BytesOf(out.type), sizeof(Quad)));
  return Pass(team, frame, quads.size(), 1, [&](Index begin, Index end) {
    ForEach(team, end - begin, [&](Index i) { quads[begin + i] = {}; });
  });
}

// Copies an operand's integers, which must be below `limit`, to a column of another type.
HEARTH_OUTLINED_FN inline Step BoundedCopyPass(Team team, Frame frame, int which, uint64_t limit,
                                               Sink out) {
  const Words in(frame, which);
  return FillPass(team, frame, out, [&](Index first, Rows burst) {
    const RowWords words = in.Load(first, burst);
    RejectIf(frame, Error::kOutOfRange, which, first, burst,
             [&](uint32_t k) { return in.Extend(words[k]) >= limit; });
    return words;
  });
}

// What a read from a place of its own, and a binary search, cost beside a read in a stream.
inline constexpr Index kScatteredWeight = 4;
inline constexpr Index kSearchWeight = 32;

}  // namespace hearth::kernels::vector
