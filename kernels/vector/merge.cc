// The operations on columns that are sorted already: merge and search.
#include "kernels/combinators/merge.h"

#include "kernels/vector/order.h"
#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {
namespace {

// Entries are merged as an encoded key and its value, so that one merge serves every type.
struct KeyIsLess {
  HEARTH_FN bool operator()(const Quad& a, const Quad& b) const { return a.low < b.low; }
};

HEARTH_FN Span<Quad> TakeEntries(Workspace& work, Index count) {
  return {static_cast<Quad*>(work.Take(2 * count, Type::kU64).data), count};
}

// Makes one side's entries, and checks their order.
HEARTH_OUTLINED_FN Step PackSide(Team team, Frame frame, int side, Span<Quad> entries) {
  const Words keys(frame, side);
  const Words values(frame, HasOperand(frame, 2) ? 2 + side : side);
  const AnyOrder order(keys.type(), frame.immediate(0) != 0);
  return RowPass(team, frame, keys.size(), [&](Index first, Rows burst) {
    RowWords own = keys.Load(first, burst);
    const RowWords earlier =
        keys.Gather(burst, [&](uint32_t k) { return Max(first + burst[k], 1) - 1; });
    const RowWords carried = values.Load(first, burst);
    burst.Each([&](uint32_t k) {
      own[k] = order.Encode(own[k]);
      if (burst.Has(k)) entries[first + burst[k]] = {own[k], carried[k]};
    });
    RejectIf(frame, Error::kOutOfOrder, side, first, burst,
             [&](uint32_t k) { return own[k] < order.Encode(earlier[k]); });
  });
}

}  // namespace

HEARTH_FN Step MergeStep(Team team, Frame frame) {
  const Words a(frame, 0);
  const Index n = a.size() + Words(frame, 1).size();
  const bool paired = HasOperand(frame, 2);
  HEARTH_TRY(SizeOutput(team, frame, 0, n));
  if (paired) HEARTH_TRY(SizeOutput(team, frame, 1, n));
  Workspace work(frame);
  const Span<Quad> left = TakeEntries(work, a.size());
  const Span<Quad> right = TakeEntries(work, n - a.size());
  const Span<Quad> merged = TakeEntries(work, n);
  HEARTH_TRY(work.Reserve(team));

  const uint32_t& phase = frame.progress().phase;
  if (phase == 0) HEARTH_TRY(PackSide(team, frame, 0, left));
  if (phase == 1) HEARTH_TRY(PackSide(team, frame, 1, right));
  if (phase == 2) {
    HEARTH_TRY(Pass(team, frame, n, kScatteredWeight, [&](Index begin, Index end) {
      Merge(team, left, right, merged, begin, end, KeyIsLess{});
    }));
  }
  const AnyOrder order(a.type(), frame.immediate(0) != 0);
  const Sink keys = OutputOf(frame, 0, n, a.type());
  const Sink values = OutputOf(frame, 1, n, Words(frame, paired ? 2 : 0).type());
  return RowPass<kLastPass>(team, frame, n, [&](Index first, Rows burst) {
    RowWords own;
    RowWords carried;
    burst.Each([&](uint32_t k) {
      const Quad entry = merged[first + burst[k]];
      own[k] = order.Decode(entry.low);
      carried[k] = entry.high;
    });
    keys.Store(first, burst, own);
    if (paired) values.Store(first, burst, carried);
  });
}

HEARTH_FN Step SearchStep(Team team, Frame frame) {
  const Words keys(frame, 0);
  const Words sorted(frame, 1);
  const bool after_equal = frame.immediate(1) != 0;
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  const auto search = [&]<typename Word>(Word, Rows burst, RowWords& words) {
    const Order<Word> order(keys.type(), frame.immediate(0) != 0);
    burst.Each([&](uint32_t k) { words[k] = order.Encode(static_cast<Word>(words[k])); });
    words = PartitionPoints(burst, sorted.size(), [&](uint32_t k, Index row) {
      const Word met = order.Encode(sorted.as<Word>()[row]);
      return after_equal ? met <= words[k] : met < words[k];
    });
  };
  return FillPass<kLastPass>(
      team, frame, OutputOf(frame, 0, frame.rows(), Type::kU64),
      [&](Index first, Rows burst) {
        RowWords words = keys.Load(first, burst);
        if (keys.bytes() == sizeof(uint32_t)) {
          search(uint32_t{}, burst, words);
        } else {
          search(uint64_t{}, burst, words);
        }
        return words;
      },
      kSearchWeight);
}

}  // namespace hearth::kernels::vector
