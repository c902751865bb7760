// Interprets a nest's bytecode, and pauses anywhere that a loop goes round.
#include "kernels/combinators/scan.h"
#include "kernels/nest/lanes.h"

namespace hearth::kernels::nest {
namespace {

constexpr int kOfferRegion = kFirstScratch;
// The slots of lanes that are paused part of the way through.
constexpr int kPausedRegion = kFirstScratch + 1;

// Commands between two looks at the clock, each of which takes a barrier.
constexpr uint32_t kStint = 256;
constexpr uint32_t kTinyStint = 16;
// Long enough to repay saving the slots, and well within a slice.
constexpr uint64_t kNestStepNanos = 200'000;

struct Cursor {
  // The kSweep that it is in, and the command that is next. If that is kSweep too, the round has
  // yet to begin.
  uint32_t sweep;
  uint32_t next;
  // Each round has as many of the sweep's lanes as the team has room for.
  Index round;
  uint64_t counters[kCounters];
  uint32_t innermost;
  // It has passed a kFinish.
  bool finished;
};

struct NestState {
  bool started;
  Cursor cursor;
  // Where the first thread has got to, which has lanes in every round.
  Cursor reached;
};

// How a sweep's lanes are dealt out. Consecutive warps' go to different blocks.
struct Crew {
  HEARTH_FN Crew(Team team, const Head& sweep)
      : lanes(sweep.number),
        slots(sweep.which),
        threads(
            Min<uint32_t>(Team::kBlockThreads,
                          kArenaBytes / (Max(slots, 1) * kLaneGap * kThreadSlotBytes) * kLaneGap)),
        round_lanes(Index{team.blocks()} * threads * kThreadLanes),
        warp_first((Index{team.thread() / kLaneGap} * team.blocks() + team.block()) * kLaneGap *
                   kThreadLanes) {}

  HEARTH_FN bool HasWork(Team team, Index round) const {
    return team.thread() < threads && round * round_lanes + warp_first < lanes;
  }

  // Of this thread's, in the arena.
  HEARTH_FN uint32_t FirstPiece(Team team) const {
    return team.thread() / kLaneGap * kLaneGap * slots * kSlotPieces + team.thread() % kLaneGap;
  }

  Index lanes;
  uint32_t slots;
  uint32_t threads;
  Index round_lanes;
  Index warp_first;
};

HEARTH_FN Span<const Command> CommandsOf(Frame frame) {
  const Operand& code = frame.instruction().operands[0];
  return {static_cast<const Command*>(code.data), code.length / sizeof(Command)};
}

// nvcc would read a Head by parts, and keep each in a register of its own.
HEARTH_FN Quad Fetch(const Command& command) { return reinterpret_cast<const Quad&>(command.head); }

HEARTH_FN Index TeamThreads(Team team) { return Index{team.blocks()} * Team::kBlockThreads; }
HEARTH_FN uint32_t StintOf(Team team) { return team.tuning().tiny ? kTinyStint : kStint; }

// In a Once: follows the commands between sweeps, to the next sweep or to the kHalt.
HEARTH_FN void SeekSweep(Span<const Command> commands, Cursor& cursor) {
  uint32_t next = cursor.next;
  for (;; ++next) {
    const Head head = commands[next].head;
    if (head.code == Code::kLoop) {
      cursor.counters[head.which] = 0;
    } else if (head.code != Code::kNext) {
      break;
    } else if (++cursor.counters[head.which] < head.number) {
      next = static_cast<uint32_t>(commands[next].extent) - 1;
    }
  }
  cursor.sweep = cursor.next = next;
  cursor.round = 0;
  cursor.finished = false;
}

// Runs this thread's lanes for a stint or two, and no further than the end of the sweep. Only in a
// lane that is longer than a stint does it stop part of the way through a round.
HEARTH_OUTLINED_FN void RunStint(Team team, Frame frame) {
  NestState& state = frame.state<NestState>();
  const Span<const Command> commands = CommandsOf(frame);
  const uint32_t sweep = state.cursor.sweep;
  const Crew crew(team, commands[sweep].head);
  Index round = state.cursor.round;
  if (!crew.HasWork(team, round)) return;

  const Index own = Index{team.block()} * Team::kBlockThreads + team.thread();
  const uint32_t stint = StintOf(team);
  uint64_t counters[kCounters];
  for (uint32_t which = 0; which < kCounters; ++which) {
    counters[which] = state.cursor.counters[which];
  }
  // This stands in for its element of `counters`.
  uint32_t innermost = state.cursor.innermost;
  uint64_t counter = counters[innermost];
  uint32_t next = Max(state.cursor.next, sweep + 1);
  uint32_t run = 0;
  uint32_t run_before_round = 0;
  bool finished = false;
  bool within = true;

  Lanes lanes(team.arena<Piece>() + crew.FirstPiece(team));
  const auto begin_round = [&] {
    lanes.Begin(round * crew.round_lanes + crew.warp_first + team.thread() % kLaneGap, crew.lanes);
  };
  begin_round();
  Quad upcoming = Fetch(commands[next]);
  for (bool going = true; going;) {
    const Command& command = commands[next];
    const Decoded head(upcoming);
    upcoming = Fetch(commands[++next]);
    ++run;
    if (head.code < static_cast<uint32_t>(Code::kLoop)) {
      const auto addend = [&] { return head.number + command.stride * counter; };
      lanes.Fetch(head);
      switch (head.code) {
#define HEARTH_CASE(name, T, value)         \
  case static_cast<uint8_t>(Formula::name): \
    lanes.Apply<Formula::name>();           \
    break;
        HEARTH_NEST_FORMULAS(HEARTH_CASE)
#undef HEARTH_CASE
#define HEARTH_CASE(name, ...)           \
  case static_cast<uint8_t>(Code::name): \
    __VA_ARGS__;                         \
    break
        HEARTH_CASE(kSelect, lanes.Select());
        HEARTH_CASE(kScale, lanes.Scale(head.number, command.stride));
        HEARTH_CASE(kCounter, lanes.Fill(head.which == innermost ? counter : counters[head.which]));
        HEARTH_CASE(kLane, lanes.Number(head.number, command.stride));
        HEARTH_CASE(kLoad1, within &= lanes.Load<uint8_t>(command, addend()));
        HEARTH_CASE(kLoad2, within &= lanes.Load<uint16_t>(command, addend()));
        HEARTH_CASE(kLoad4, within &= lanes.Load<uint32_t>(command, addend()));
        HEARTH_CASE(kLoad8, within &= lanes.Load<uint64_t>(command, addend()));
        HEARTH_CASE(kLoadBytes, within &= lanes.Load<uint8_t>(command, addend(), head.which));
        HEARTH_CASE(kStore1, within &= lanes.Store<uint8_t>(command, addend()));
        HEARTH_CASE(kStore2, within &= lanes.Store<uint16_t>(command, addend()));
        HEARTH_CASE(kStore4, within &= lanes.Store<uint32_t>(command, addend()));
        HEARTH_CASE(kStore8, within &= lanes.Store<uint64_t>(command, addend()));
        HEARTH_CASE(kStoreBytes, within &= lanes.Store<uint8_t>(command, addend(), head.which));
        HEARTH_CASE(kRequire, if (!lanes.AllHold()) frame.Reject(Error::kUnmet, 0, head.number));
#undef HEARTH_CASE
        default:
          lanes.MakeOffer(addend(), command.extent, head.Is(Code::kLastOffer),
                          frame.region<Offer>(kOfferRegion)[head.which * TeamThreads(team) + own]);
      }
      lanes.Keep(head.to);
    } else if (head.Is(Code::kNext)) {
      if (++counter < head.number) {
        next = static_cast<uint32_t>(command.extent);
        upcoming = Fetch(commands[next]);
        going = run - run_before_round <= stint;
      } else {
        innermost = static_cast<uint32_t>(command.stride);
        counter = counters[innermost];
      }
    } else if (head.Is(Code::kLoop)) {
      counters[innermost] = counter;
      innermost = head.which;
      counter = 0;
    } else {
      finished = !crew.HasWork(team, ++round);
      going = !finished && run <= stint;
      if (!finished) next = going ? sweep + 1 : sweep;
      upcoming = Fetch(commands[next]);
      run_before_round = run;
      begin_round();
    }
  }
  if (!within) frame.Reject(Error::kOutOfRange, 0, sweep);
  if (own != 0) return;
  counters[innermost] = counter;
  state.reached = {sweep, next, round, {}, innermost, finished};
  for (uint32_t which = 0; which < kCounters; ++which) {
    state.reached.counters[which] = counters[which];
  }
}

// The arena is another job's between steps.
HEARTH_FN void MoveSlots(Team team, Frame frame, bool saving) {
  const Cursor& cursor = frame.state<NestState>().cursor;
  if (cursor.next == cursor.sweep) return;
  const Crew crew(team, CommandsOf(frame)[cursor.sweep].head);
  if (!crew.HasWork(team, cursor.round)) return;
  Piece* const arena = team.arena<Piece>();
  const Span<Piece> saved =
      frame.region<Piece>(kPausedRegion).From(team.block() * (kArenaBytes / sizeof(Piece)));
  for (uint32_t piece = 0; piece < crew.slots * kSlotPieces; ++piece) {
    const uint32_t i = crew.FirstPiece(team) + piece * kLaneGap;
    if (saving) {
      saved[i] = arena[i];
    } else {
      arena[i] = saved[i];
    }
  }
}

HEARTH_FN Step StartNest(Team team, Frame frame) {
  const Index offers = frame.immediate(kResultCount) * TeamThreads(team);
  HEARTH_TRY(ReserveOutput(team, frame, 0, frame.immediate(kResultCount)));
  HEARTH_TRY(ReserveRaw<Offer>(team, frame, kOfferRegion, offers));
  if (frame.immediate(kLongestLane) > StintOf(team)) {
    HEARTH_TRY(ReserveRaw<uint8_t>(team, frame, kPausedRegion, Index{team.blocks()} * kArenaBytes));
  }
  const Span<Offer> held = frame.region<Offer>(kOfferRegion);
  ForEach(team, offers, [&](Index i) { held[i] = {0, 0}; });
  team.Once([&] {
    NestState& state = frame.state<NestState>();
    state.started = true;
    SeekSweep(CommandsOf(frame), state.cursor);
  });
  return Step::kDone;
}

HEARTH_FN void ChooseResults(Team team, Frame frame) {
  const Index results = frame.immediate(kResultCount);
  for (Index result = 0; result < results; ++result) {
    const Span<Offer> held = frame.region<Offer>(kOfferRegion).From(result * TeamThreads(team));
    const Offer latest = Fold(
        team, TeamThreads(team), Offer{0, 0}, [&](Index i) { return held[i]; },
        [](Offer a, Offer b) { return a.after < b.after ? b : a; });
    ForEach(team, 1, [&](Index) { frame.output<uint64_t>(0)[result] = latest.value; });
  }
  team.Once([&] { frame.SetLength(0, results); });
}

}  // namespace

HEARTH_FN Step RunStep(Team team, Frame frame) {
  // The team decides which thread has which lanes, so it is the same in every step.
  const bool wants_grid = frame.immediate(kMostLanes) > Index{Team::kBlockThreads} * kThreadLanes;
  if (wants_grid != team.is_grid()) return wants_grid ? Step::kNeedsGrid : Step::kNeedsBlock;
  NestState& state = frame.state<NestState>();
  if (!state.started) HEARTH_TRY(StartNest(team, frame));

  const Span<const Command> commands = CommandsOf(frame);
  const uint64_t began = team.now();
  MoveSlots(team, frame, /*saving=*/false);
  while (commands[state.cursor.sweep].head.code != Code::kHalt) {
    RunStint(team, frame);
    team.Once([&] {
      state.cursor = state.reached;
      if (state.cursor.finished) SeekSweep(commands, state.cursor);
    });
    if (team.tuning().tiny || team.now() - began > kNestStepNanos) {
      MoveSlots(team, frame, /*saving=*/true);
      return Step::kMore;
    }
  }
  ChooseResults(team, frame);
  return Step::kDone;
}

}  // namespace hearth::kernels::nest
