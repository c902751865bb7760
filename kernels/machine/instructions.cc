// The machine's own instructions. A resident kernel blocks the driver's copies and fills, so they
// are instructions too. Their addresses come from the host, never from a client, and it does not
// cancel them.
#include <bit>

#include "kernels/machine/pass.h"

namespace hearth::kernels::machine {
namespace {

template <typename Word>
HEARTH_FN Step CopyWords(Team team, Frame frame) {
  const Index words = frame.immediate(2) / sizeof(Word);
  const Span<Word> to(std::bit_cast<Word*>(frame.immediate(0)), words);
  const Span<const Word> from(std::bit_cast<const Word*>(frame.immediate(1)), words);
  return StreamPass(team, frame, words, [&](Index i) { to[i] = LoadFromHost(from[i]); }, [] {});
}

}  // namespace

HEARTH_FN Step InitStep(Team team, Frame frame) {
  if (!team.is_grid()) return Step::kNeedsGrid;
  // Each block counts itself, which shows that the grid's barrier works before any client comes.
  auto& blocks = frame.state<uint64_t>();
  if (team.thread() == 0) AtomicAdd(blocks, 1);
  team.Once([&] { frame.SetValue(0, blocks); });
  return Step::kDone;
}

HEARTH_FN Step CopyStep(Team team, Frame frame) {
  const uint64_t alignment = frame.immediate(0) | frame.immediate(1) | frame.immediate(2);
  if (alignment % sizeof(Quad) == 0) return CopyWords<Quad>(team, frame);
  if (alignment % sizeof(uint32_t) == 0) return CopyWords<uint32_t>(team, frame);
  return CopyWords<uint8_t>(team, frame);
}

HEARTH_FN Step ClearStep(Team team, Frame frame) {
  const Span<Quad> to(std::bit_cast<Quad*>(frame.immediate(0)),
                      DivideUp(frame.immediate(1), sizeof(Quad)));
  return ClearPass(team, frame, to, [] {});
}

}  // namespace hearth::kernels::machine
