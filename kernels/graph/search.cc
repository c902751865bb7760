#include "kernels/graph/search.h"

#include "kernels/graph/expand.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::graph {
namespace {

using heap::Frontier;
using Entry = Frontier::Item;
using Stage = Search::Stage;

// A refill takes this part of a step's items on the grid. On a block it takes this part of the
// block's limit, or an entry for each thread. Wider ones make for fewer rounds, and more labels to
// correct.
constexpr uint32_t kGridWidthPart = 128;
constexpr uint32_t kBlockWidthPart = 16;
// The pushes that one bound allows, in widths. Fewer make for more refills, and less wasted work.
constexpr Index kAllowedWidths = 32;
// A search leaves the grid after this many narrow rounds, however many entries wait in its leaves.
// With fewer it would leave each time that its root runs out.
constexpr uint32_t kPatientRounds = 64;
// The cost of expanding an entry, in ordinary items.
constexpr uint32_t kEntryWeight = 8;

HEARTH_FN uint32_t Width(const Tuning& tuning, bool on_grid, Index vertices) {
  if (tuning.tiny) return on_grid ? 8 : 4;
  const uint32_t width = on_grid ? tuning.step_items / kGridWidthPart
                                 : Max(tuning.block_items / kBlockWidthPart, Team::kBlockThreads);
  return static_cast<uint32_t>(Min<Index>(width, vertices));
}

// The most entries that are not stale: one for each piece.
HEARTH_FN Index MostLive(Frame frame) {
  return frame.parameters().shape + frame.header<Header>().arcs / kPieceArcs;
}

HEARTH_FN Frontier::Memory FrontierMemory(Frame frame) {
  const Span<Entry> even = frame.region<Entry>(kEvenRoot);
  const Span<Entry> odd = frame.region<Entry>(kOddRoot);
  const Span<Entry> spare = frame.region<Entry>(kSpareRoot);
  const Index room = Min(Min(even.size(), odd.size()), spare.size());
  return {frame.region<Entry>(kLeaves), even.First(room), odd.First(room), spare.First(room)};
}

HEARTH_FN Step ReserveRoots(Team team, Frame frame, Index leaves, Index width) {
  for (int region = kEvenRoot; region <= kSpareRoot; ++region) {
    HEARTH_TRY(Reserve<Entry>(team, frame, region, Frontier::RootRoom(leaves, width)));
  }
  return Step::kDone;
}

HEARTH_OUTLINED_FN Step BeginSearch(Team team, Frame frame, Search& search) {
  const Index vertices = frame.parameters().shape;
  // Few searches queue more than this, and have to ask again.
  const Index leaves = Min(vertices, frame.header<Header>().arcs / 4 + 1);
  const bool counts_zeros = search.measure == Measure::kZeros;
  if (counts_zeros) HEARTH_TRY(Reserve<uint64_t>(team, frame, kZeroCounts, vertices));
  HEARTH_TRY(Reserve<Entry>(team, frame, kLeaves, leaves));
  const uint32_t width = Width(team.tuning(), false, vertices);
  HEARTH_TRY(ReserveRoots(team, frame, leaves, Max(width, Width(team.tuning(), true, vertices))));
  const Span<uint64_t> labels = Expander(frame, search).labels();
  return StreamPass(
      team, frame, vertices, [&](Index vertex) { labels[vertex] = kNoPath; },
      [&] {
        labels[search.source] = 0;
        if (!counts_zeros) ++frame.progress().report.done;
        search.width = width;
        search.allowance = kAllowedWidths * width;
        search.stage = Stage::kRounds;
        const Frontier frontier(search.queue, FrontierMemory(frame), width);
        frontier.Push(Expander::MakeEntry(0, search.source));
        frontier.EndRound();
      });
}

// In a Once: ends the search if the queue is empty, or the goals are final.
HEARTH_OUTLINED_FN void EndIfAnswered(Frame frame, Search& search) {
  const Frontier frontier(search.queue, FrontierMemory(frame), search.width);
  const uint64_t floor = frontier.empty() ? kNoPath : frontier.floor();
  if (floor != kNoPath && !search.goals.AreBelow(Graph(frame).distances, floor)) return;
  search.stage = Stage::kOver;
  if (search.measure != Measure::kDistance) return;
  auto& header = frame.header<Header>();
  header.source = search.source;
  header.known_below = floor;
  header.overflowed = floor == kNoPath && search.overflowed != 0;
}

// One step of a refill.
HEARTH_OUTLINED_FN Step PrepareRoot(Team team, Frame frame, Search& search) {
  const Frontier frontier(search.queue, FrontierMemory(frame), search.width);
  HEARTH_TRY(ReserveRoots(team, frame, frontier.size(), search.width));
  frontier.Prepare(team);
  return Step::kDone;
}

// Drops the stale leaves, which a graph can be made to pile up without limit.
HEARTH_OUTLINED_FN Step PruneLeaves(Team team, Frame frame, Search& search) {
  HEARTH_TRY(Reserve<Entry>(team, frame, kLiveLeaves, MostLive(frame)));
  const Frontier frontier(search.queue, FrontierMemory(frame), search.width);
  const Span<Entry> leaves = frontier.leaves();
  const Span<Entry> live = frame.region<Entry>(kLiveLeaves);
  const Span<uint64_t> labels = Expander(frame, search).labels();
  if (search.stage == Stage::kPrune) {
    HEARTH_TRY(CompactPass(
        team, frame, leaves.size(),
        [&](Index i) { return leaves[i].key == labels[Expander::VertexOf(leaves[i])]; },
        [&](Index i, Index position) { live[position] = leaves[i]; },
        [&](Index count) {
          search.live_leaves = count;
          search.stage = Stage::kRestore;
        }));
  }
  return MapPass(
      team, frame, search.live_leaves, [&](Index i) { leaves[i] = live[i]; },
      [&] {
        frontier.KeepLeaves(search.live_leaves);
        search.stage = Stage::kRounds;
        EndIfAnswered(frame, search);
      });
}

// The loop of rounds, with what stays the same for a step.
class Rounds {
 public:
  HEARTH_FN Rounds(Team team, Frame frame, Search& search)
      : team_(team),
        frame_(frame),
        search_(InDeviceMemory(&search)),
        expander_(frame, search),
        memory_(FrontierMemory(frame)),
        most_pushes_(Expander::MostPushes(frame.header<Header>())),
        most_leaves_(2 * MostLive(frame)),
        block_width_(Width(team.tuning(), false, frame.parameters().shape)),
        grid_width_(Width(team.tuning(), true, frame.parameters().shape)) {}

  // Does a part of a round, or of a refill, with one barrier. Done when it has.
  HEARTH_FN Step Advance() {
    // Read together, before any branch, these cost one wait.
    const Frontier frontier(search_.queue, memory_, search_.width);
    const Index size = frontier.size();
    const auto batch = static_cast<uint32_t>(frontier.batch().size());
    const uint32_t begin = search_.expanded;
    const uint32_t pushed = search_.pushed;
    const bool narrow = search_.narrow_rounds >= kPatientRounds;
    if (search_.stage != Stage::kRounds) return Step::kMore;

    HEARTH_TRY(Fit(team_, narrow && batch != 0 ? batch : size));
    if (batch == 0) return PrepareRoot(team_, frame_, search_);
    const Tuning& tuning = team_.tuning();
    const uint32_t end = Min(
        batch, begin + (team_.is_grid() ? tuning.step_items / kEntryWeight : tuning.block_items));
    const Index room = frontier.leaves().size() + pushed + (end - begin) * most_pushes_;
    if (room > memory_.leaves.size()) return Reserve<Entry>(team_, frame_, kLeaves, room);

    reached_ += expander_.Expand(team_, frontier, begin, end);
    team_.Once([&] {
      if (end == batch) return EndRound(frontier, batch);
      search_.expanded = end;
      search_.pushed = frontier.pushed();
    });
    return Step::kDone;
  }

  // With the whole team, when the step ends.
  HEARTH_FN void Report() const {
    const uint32_t reached = BlockScan(team_, reached_, 0U, Plus{}).total;
    if (team_.thread() == 0 && reached != 0 && search_.measure == Measure::kDistance) {
      AtomicAdd(frame_.progress().report.done, reached);
    }
  }

 private:
  // In a Once. The whole team waits, so it reads what it needs before it writes.
  HEARTH_FN void EndRound(const Frontier& ended, uint32_t ended_batch) const {
    const Index spent = search_.spent + ended.pushed();
    const Index allowance = search_.allowance;
    const uint32_t narrow_rounds = search_.narrow_rounds;
    ended.EndRound();
    const Frontier frontier(search_.queue, memory_, block_width_);
    const Span<const Entry> batch = frontier.batch();
    const Index leaves = frontier.leaves().size();
    const uint32_t limit = team_.tuning().block_items;
    const uint32_t width = team_.is_grid() || frontier.size() > limit ? grid_width_ : block_width_;
    const bool narrow = !team_.is_grid() || ended_batch <= Min(limit, width) / 8;
    search_.expanded = search_.pushed = 0;
    search_.width = width;
    search_.narrow_rounds = narrow ? Min(narrow_rounds + 1, kPatientRounds) : 0;
    search_.spent = spent;
    if (leaves > most_leaves_) search_.stage = Stage::kPrune;
    if (frontier.ready() && spent <= allowance) return;

    search_.spent = 0;
    search_.allowance = Max(kAllowedWidths * width, leaves);
    if (!frontier.ready()) return EndIfAnswered(frame_, search_);
    // So much work under one bound may be the same labels falling again and again. A key from the
    // batch cuts off about half of it. No result depends on the choice.
    frontier.Narrow(batch[team_.now() / 32 % batch.size()].key);
  }

  Team team_;
  Frame frame_;
  Search& search_;
  Expander expander_;
  Frontier::Memory memory_;
  Index most_pushes_;
  Index most_leaves_;
  uint32_t block_width_;
  uint32_t grid_width_;
  uint32_t reached_ = 0;
};

HEARTH_OUTLINED_FN Step RunRounds(Team team, Frame frame, Search& search) {
  const uint64_t started = team.now();
  Rounds rounds(team, frame, search);
  Step step = Step::kDone;
  do {
    step = rounds.Advance();
  } while (step == Step::kDone && !StepIsOver(team, started));
  rounds.Report();
  return step == Step::kDone ? Step::kMore : step;
}

}  // namespace

HEARTH_OUTLINED_FN Step RunSearch(Team team, Frame frame, Search& search) {
  if (search.stage == Stage::kClear) HEARTH_TRY(BeginSearch(team, frame, search));
  if (search.stage == Stage::kPrune || search.stage == Stage::kRestore) {
    HEARTH_TRY(PruneLeaves(team, frame, search));
  }
  return search.stage == Stage::kOver ? Step::kDone : RunRounds(team, frame, search);
}

}  // namespace hearth::kernels::graph
