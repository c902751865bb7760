// A shortest path for each row. Rows are sorted by source, and each group shares one search.
//
// A path is walked twice from its target, a few hops in each step: to count its vertices, and then
// to write them to the trails. At the end the trails are gathered in the order of the rows.
#include "kernels/combinators/search.h"
#include "kernels/graph/tree.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::graph {
namespace {

enum PathsPhase : uint32_t {
  kListRows,
  kSortRows,
  kFindGroupTree,
  kStartWalks,
  kCountHops,
  kWriteTrails,
  kPlacePaths,
  kGatherTrails,
};

// Hops in one step of a walk. Each waits for the last, so more would make the step too long.
constexpr uint32_t kHopsPerStep = 256;
// The part of a step's items that walk together: one for each thread of the GPU.
constexpr uint32_t kWalkersPart = 32;

struct PathsState {
  TreeState tree;
  Goals goals;
  // Among the sorted rows: those that are walking, and the end of their group.
  Index first;
  Index last;
  Index group_end;
  // The vertices of the trails that have their places.
  Index placed;
  // Items change these two.
  Index claimed;
  uint32_t unfinished;
};

struct Walk {
  Index trail;  // Where the path begins in the trails.
  Vertex at;
  // The vertices that have been counted, or are yet to be written.
  uint32_t count;
};

class PathFinder {
 public:
  HEARTH_FN PathFinder(Team team, Frame frame)
      : team_(team),
        frame_(frame),
        state_(frame.state<PathsState>()),
        phase_(frame.progress().phase),
        rows_(frame.rows()),
        walks_(frame.region<Walk>(kRequests).First(rows_)),
        order_(frame.region<uint64_t>(kRequests).Slice(2 * rows_, rows_)),
        starts_(frame.region<uint64_t>(kRequests).Slice(3 * rows_, rows_)) {}

  static constexpr Index kWordsPerRow = 4;

  HEARTH_FN Step Advance() const {
    switch (phase_) {
      case kListRows:
        return ListRows();
      case kSortRows:
        return SortPass(team_, frame_, order_, starts_, Less{}, [&] { BeginGroup(); });
      case kFindGroupTree:
        HEARTH_TRY(FindTree(team_, frame_, state_.tree, SourceAt(state_.first), state_.goals,
                            /*wants_parents=*/true));
        team_.Once([&] { BeginWalks(); });
        return Step::kDone;
      case kStartWalks:
        return StartWalks();
      case kCountHops:
      case kWriteTrails:
        return ContinueWalks();
      default:
        return PlacePaths();
    }
  }

  HEARTH_FN Step GatherTrails() const {
    const Index total = state_.placed;
    HEARTH_TRY(ReserveOutput(team_, frame_, 2, total));
    const Span<const Vertex> trails = frame_.region<Vertex>(kTrails);
    const Span<Vertex> vertices = frame_.output<Vertex>(2);
    return MapPass(
        team_, frame_, total,
        [&](Index i) {
          const Index row = PartitionPoint(rows_, [&](Index r) { return starts_[r] <= i; }) - 1;
          vertices[i] = trails[walks_[row].trail + i - starts_[row]];
        },
        [&] {
          frame_.SetLength(0, rows_);
          frame_.SetLength(1, rows_);
          frame_.SetLength(2, total);
        });
  }

 private:
  HEARTH_FN Vertex SourceAt(Index place) const { return static_cast<Vertex>(order_[place] >> 32); }
  HEARTH_FN Index RowAt(Index place) const { return static_cast<uint32_t>(order_[place]); }
  HEARTH_FN Vertex Target(Index row) const { return frame_.operand<Vertex>(1)[row]; }
  HEARTH_FN Span<uint64_t> counts() const { return frame_.output<uint64_t>(1); }

  HEARTH_FN Step ListRows() const {
    const Index vertices = frame_.parameters().shape;
    const Column<Vertex> sources = frame_.operand<Vertex>(0);
    return MapPass(
        team_, frame_, rows_,
        [&](Index row) {
          if (sources[row] >= vertices) frame_.Reject(Error::kOutOfRange, 0, row);
          if (Target(row) >= vertices) frame_.Reject(Error::kOutOfRange, 1, row);
          order_[row] = uint64_t{sources[row]} << 32 | row;
        },
        [&] {
          frame_.progress().report.total = rows_ * vertices;
          phase_ = kSortRows;
        });
  }

  // These two are for a Once. They go on from the rows before `last`.

  HEARTH_FN void BeginGroup() const {
    const Index first = state_.first = state_.last;
    frame_.progress().report.done = first * frame_.parameters().shape;
    phase_ = first == rows_ ? kPlacePaths : kFindGroupTree;
    if (first == rows_) return;
    const Vertex source = SourceAt(first);
    const Index size =
        PartitionPoint(rows_ - first, [&](Index i) { return SourceAt(first + i) == source; });
    state_.group_end = first + size;
    state_.tree.stage = TreeState::Stage::kStart;
    Goals& goals = state_.goals;
    goals.count = size <= Goals::kMost ? static_cast<uint32_t>(size) : 0;
    for (uint32_t i = 0; i < goals.count; ++i) goals.vertices[i] = Target(RowAt(first + i));
  }

  HEARTH_FN void BeginWalks() const {
    state_.first = state_.last;
    state_.last = Min(state_.group_end, state_.first + team_.tuning().step_items / kWalkersPart);
    phase_ = kStartWalks;
  }

  HEARTH_FN Step StartWalks() const {
    const Graph graph(frame_);
    const Index first = state_.first;
    return MapPass(
        team_, frame_, state_.last - first,
        [&](Index i) {
          const Index row = RowAt(first + i);
          const Vertex target = Target(row);
          const uint64_t distance = graph.distances[target];
          if (distance == kNoPath && IsTooFar(graph, frame_.header<Header>(), target)) {
            frame_.Reject(Error::kOverflow, 1, row);
          }
          frame_.output<uint64_t>(0)[row] = distance;
          counts()[row] = 0;
          walks_[row] = {0, distance == kNoPath ? kNoParent : target, 0};
        },
        [&] { phase_ = kCountHops; });
  }

  // Takes each walk some hops towards the source, past which is kNoParent.
  HEARTH_FN Step ContinueWalks() const {
    const bool writes = phase_ == kWriteTrails;
    if (writes) {
      // A result that is too large is refused long before its last path has been found.
      if (state_.placed > 2 * frame_.output<Vertex>(2).size()) {
        HEARTH_TRY(ReserveOutput(team_, frame_, 2, state_.placed));
      }
      HEARTH_TRY(Reserve<Vertex>(team_, frame_, kTrails, state_.placed));
    }
    const Span<const Vertex> parents = frame_.region<Vertex>(kParents);
    const Span<Vertex> trails = frame_.region<Vertex>(kTrails);
    const uint32_t hops = team_.tuning().tiny ? 4 : kHopsPerStep;
    const Index first = state_.first;
    const auto go_on = [&](Index i) {
      const Index row = RowAt(first + i);
      Walk walk = walks_[row];
      if (writes && walk.at == kNoParent && walk.count != 0) walk.at = Target(row);
      if (walk.at == kNoParent) return;
      for (uint32_t hop = 0; hop < hops && walk.at != kNoParent; ++hop) {
        walk.count = writes ? walk.count - 1 : walk.count + 1;
        if (writes) trails[walk.trail + walk.count] = walk.at;
        walk.at = parents[walk.at];
      }
      if (walk.at != kNoParent) {
        AtomicStore(state_.unfinished, 1);
      } else if (!writes) {
        counts()[row] = walk.count;
        walk.trail = AtomicAdd(state_.claimed, walk.count);
      }
      walks_[row] = walk;
    };
    return MapPass(team_, frame_, state_.last - first, go_on, [&] { EndWalkStep(writes); });
  }

  HEARTH_FN void EndWalkStep(bool wrote) const {
    if (state_.unfinished != 0) {
      state_.unfinished = 0;
    } else if (!wrote) {
      state_.placed = state_.claimed;
      phase_ = kWriteTrails;
    } else if (state_.last != state_.group_end) {
      BeginWalks();
    } else {
      BeginGroup();
    }
  }

  HEARTH_FN Step PlacePaths() const {
    return ScanPass(
        team_, frame_, rows_, [&](Index row) { return counts()[row]; },
        [&](Index row, Index start, Index /*count*/) { starts_[row] = start; },
        [&](Index /*total*/) { phase_ = kGatherTrails; });
  }

  Team team_;
  Frame frame_;
  PathsState& state_;
  uint32_t& phase_;
  Index rows_;
  Span<Walk> walks_;
  // Source and row, sorted.
  Span<uint64_t> order_;
  // Where each row's path begins in the result. Before that, the sort's spare.
  Span<uint64_t> starts_;
};

}  // namespace

HEARTH_FN Step PathsStep(Team team, Frame frame) {
  const Index rows = frame.rows();
  if (rows == 0) return Step::kDone;
  if (rows >> 32 != 0) return Fail(team, frame, Error::kTooLarge);
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  HEARTH_TRY(ReserveOutput(team, frame, 1, rows));
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kRequests, PathFinder::kWordsPerRow * rows));
  const PathFinder finder(team, frame);
  if (frame.progress().phase == kGatherTrails) return finder.GatherTrails();
  HEARTH_TRY(finder.Advance());
  return Step::kMore;
}

}  // namespace hearth::kernels::graph
