#include "kernels/grid/scout.h"

#include <bit>

namespace hearth::kernels::grid {
namespace {

using heap::Frontier;

enum ScoutPhase : uint8_t {
  kTakeRow,
  kBegin,
  kClearTable,
  kExpand,
  kOutgrown,
  kWalkBack,
  kRetired
};

// The cells of a route that one thread finds between two looks at the clock.
constexpr Index kWalkCells = 32;
// In tests: the moves in a step, and the searches between two clearings of a table.
constexpr int kTinyMoves = 8;
constexpr uint64_t kTinySearches = 5;

class ScoutView {
 public:
  HEARTH_FN ScoutView(Team block, Frame frame, Scout& scout, Index which, Wanted wanted)
      : block_(block),
        frame_(frame),
        scout_(scout),
        map_(frame),
        metric_(frame.header<Metric>()),
        table_(frame, map_, which),
        leaves_(frame.state<Crew>().leaves),
        queue_(frame.region<Frontier::Item>(kQueuesRegion)
                   .Slice(which * QueueEntries(block, leaves_), QueueEntries(block, leaves_))),
        wanted_(wanted) {}

  // Does a bounded piece of work that ends with a barrier. False if there is none that it can do.
  HEARTH_FN bool Move() const {
    switch (scout_.phase) {
      case kExpand:
        Expand();
        return true;
      case kClearTable:
        ClearTable();
        return true;
      case kWalkBack:
        if (route().trail + route().cells > frame_.state<Crew>().trail_room) return false;
        block_.Once([&] { WalkBack(); });
        return true;
      case kTakeRow:
      case kBegin:
        block_.Once([&] { scout_.phase == kTakeRow ? TakeRow() : Begin(); });
        return true;
      default:
        return false;
    }
  }

 private:
  HEARTH_FN Crew& crew() const { return frame_.state<Crew>(); }
  HEARTH_FN Route& route() const { return frame_.region<Route>(kRoutesRegion)[scout_.row]; }
  HEARTH_FN uint32_t start() const { return frame_.operand<uint32_t>(kStartsOperand)[scout_.row]; }

  HEARTH_FN Frontier frontier() const {
    const Index width = RootWidth(block_);
    const Index room = Frontier::RootRoom(leaves_, width);
    return {scout_.queue,
            {queue_.Slice(3 * room, leaves_), queue_.First(room), queue_.Slice(room, room),
             queue_.Slice(2 * room, room)},
            width};
  }

  // The methods from here to Expand run in a Once.

  HEARTH_FN void TakeRow() const {
    scout_.row = AtomicAdd(crew().rows_taken, 1);
    scout_.phase = kRetired;
    if (scout_.row >= frame_.rows()) return;
    const uint32_t goal = frame_.operand<uint32_t>(kGoalsOperand)[scout_.row];
    const uint8_t terrain = map_[start()].terrain;
    scout_.goal = map_.PointOf(goal);
    scout_.best = kEndless;
    scout_.phase = kBegin;
    if (terrain == 0 || (terrain != map_[goal].terrain && wanted_ != Wanted::kLabels)) Conclude();
  }

  HEARTH_FN void Begin() const {
    const uint64_t rise = CostBound(map_, metric_);
    const uint64_t highest = block_.tuning().tiny ? kTinySearches * rise : kEndless;
    if (table_.datum() > highest - rise) {
      scout_.cursor = 0;
      scout_.phase = kClearTable;
      return;
    }
    scout_.datum = table_.datum() += rise;
    table_[start()] = scout_.datum;
    const Point from = map_.PointOf(start());
    const uint64_t estimate = metric_.Between(from, scout_.goal);
    scout_.best = estimate == 0 ? 0 : kEndless;
    scout_.leaves = leaves_;
    scout_.queue = {};
    frontier().Push({std::bit_cast<uint64_t>(from), estimate});
    frontier().EndRound();
    scout_.phase = kExpand;
  }

  HEARTH_FN void Conclude() const {
    route() = {scout_.best, 0, 0, 0};
    if (scout_.best == kEndless || wanted_ != Wanted::kCells) return EndRow();
    const Metric::Steps steps = frame_.header<Metric>().StepsIn(scout_.best);
    route().cells = scout_.cursor = steps.straights + steps.diagonals + 1;
    route().trail = AtomicAdd(crew().trail_claimed, scout_.cursor);
    scout_.walker = scout_.goal;
    scout_.phase = kWalkBack;
  }

  HEARTH_FN void EndRow() const {
    AtomicAdd(crew().rows_done, 1);
    scout_.phase = kTakeRow;
  }

  HEARTH_FN void WalkBack() const {
    const Span<uint32_t> trail =
        frame_.region<uint32_t>(kTrailsRegion).Slice(route().trail, route().cells);
    Point at = scout_.walker;
    Index left = scout_.cursor;
    for (const Index end = left - Min(left, kWalkCells); left != end;) {
      const uint32_t cell = trail[--left] = map_.CellAt(at);
      const uint32_t steps = map_[cell].steps;
      const uint64_t label = table_[cell];
      int back = 0;
      HEARTH_UNROLL
      for (int direction = kDirections - 1; direction >= 0; --direction) {
        const bool allowed = (steps >> direction & 1) != 0;
        const uint64_t theirs = table_[allowed ? map_.CellAt(Toward(at, direction)) : cell];
        if (theirs == label + metric_.OfStep(direction)) back = direction;
      }
      at = Toward(at, back);
    }
    scout_.walker = at;
    scout_.cursor = left;
    if (left == 0) EndRow();
  }

  HEARTH_FN void Expand() const {
    const Frontier queue = frontier();
    if (!queue.ready()) return queue.Prepare(block_);
    const Span<const Frontier::Item> batch = queue.batch();
    ForEach(block_, batch.size(), [&](Index i) { Visit(queue, batch[i]); });
    block_.Once([&] {
      queue.EndRound();
      if (queue.overflowed()) {
        AtomicAdd(crew().overflows, 1);
        scout_.phase = kOutgrown;
      } else if (queue.empty() || queue.floor() > scout_.best) {
        Conclude();
      }
    });
  }

  // All the steps' atomics are in flight before the first is waited for.
  HEARTH_FN void Visit(const Frontier& queue, Frontier::Item entry) const {
    const auto from = std::bit_cast<Point>(entry.payload);
    const Point goal = scout_.goal;
    const uint64_t cost = entry.key - metric_.Between(from, goal);
    const uint64_t label = scout_.datum - cost;
    const uint32_t cell = map_.CellAt(from);
    const uint32_t allowed = map_[cell].steps;
    const bool stale = AtomicLoad(table_[cell]) != label || entry.key > AtomicLoad(scout_.best);
    const uint32_t steps = stale ? 0 : allowed;

    uint64_t before[kDirections];
    HEARTH_UNROLL
    for (int direction = 0; direction < kDirections; ++direction) {
      before[direction] = kEndless;
      if ((steps >> direction & 1) == 0) continue;
      before[direction] = AtomicMax(table_[map_.CellAt(Toward(from, direction))],
                                    label - metric_.OfStep(direction));
    }
    uint32_t improved = 0;
    HEARTH_UNROLL
    for (int direction = 0; direction < kDirections; ++direction) {
      improved |= uint32_t{before[direction] < label - metric_.OfStep(direction)} << direction;
    }
    while (improved != 0) {
      const int direction = BitWidth(improved) - 1;
      improved ^= 1U << direction;
      const Point to = Toward(from, direction);
      const uint64_t estimate = metric_.Between(to, goal);
      const uint64_t key = cost + metric_.OfStep(direction) + estimate;
      if (estimate == 0) AtomicMin(scout_.best, key);
      queue.Push({std::bit_cast<uint64_t>(to), key});
    }
  }

  // The datum goes last, so a table that a cancel leaves half cleared is cleared again.
  HEARTH_FN void ClearTable() const {
    const Index begin = scout_.cursor;
    const Index end = Min(map_.size(), begin + StreamChunk(block_));
    ForEach(block_, end - begin, [&](Index i) { table_[begin + i] = 0; });
    block_.Once([&] {
      scout_.cursor = end;
      if (end != map_.size()) return;
      table_.datum() = 0;
      scout_.phase = kBegin;
    });
  }

  Team block_;
  Frame frame_;
  Scout& scout_;
  Map map_;
  Metric metric_;
  Table table_;
  Index leaves_;
  Span<Frontier::Item> queue_;
  Wanted wanted_;
};

}  // namespace

HEARTH_FN void RunScout(Team block, Frame frame, Index which, Wanted wanted, uint64_t nanos) {
  Scout& kept = frame.region<Scout>(kScoutsRegion)[which];
  // While it works it lies at the end of the arena, which its queue does not overwrite.
  Scout& scout = block.arena<Scout>()[kArenaBytes / sizeof(Scout) - 1];
  block.Once([&] {
    scout = kept;
    // When the queues grow they are laid out anew, and lose their entries.
    const bool searching = scout.phase == kExpand || scout.phase == kOutgrown;
    if (searching && scout.leaves != frame.state<Crew>().leaves) scout.phase = kBegin;
  });
  const ScoutView view(block, frame, scout, which, wanted);
  const uint64_t deadline = block.now() + nanos;
  for (int moves = 1; view.Move(); ++moves) {
    if (block.tuning().tiny ? moves == kTinyMoves : block.now() > deadline) break;
  }
  block.Once([&] { kept = scout; });
}

}  // namespace hearth::kernels::grid
