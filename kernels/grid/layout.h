// The memory of the searches for a batch of routes.
//
// A scout is a block that takes one row after another, with a table of labels and a queue of its
// own. The first table stays with the grid, so that a short search never pays for clearing one.
#pragma once

#include "kernels/grid/map.h"
#include "kernels/heap/frontier.h"

namespace hearth::kernels::grid {

inline constexpr int kStartsOperand = 0;
inline constexpr int kGoalsOperand = 1;
inline constexpr int kLengthsOnlyImmediate = 0;
// The blocks of the whole team, and the memory that scouts after the first may take.
inline constexpr int kBlocksImmediate = 1;
inline constexpr int kBudgetImmediate = 2;

inline constexpr int kFirstTableRegion = 2;
inline constexpr int kOtherTablesRegion = kFirstScratch;
inline constexpr int kQueuesRegion = kFirstScratch + 1;
inline constexpr int kScoutsRegion = kFirstScratch + 2;
inline constexpr int kRoutesRegion = kFirstScratch + 3;
// The cells of the routes, in the order that they were found.
inline constexpr int kTrailsRegion = kFirstScratch + 4;

enum class Wanted : uint8_t {
  kLengths,
  kCells,
  kLabels,  // Of the one search, which runs even if its goal is plainly out of reach.
};

struct Route {
  uint64_t cost;
  Index cells;
  // Where they begin among the trails, and in the output.
  Index trail;
  Index place;
};

// A cell's label is its table's datum less the cost of the best way to it that is known. Each
// search raises the datum by more than any cost, which puts every older label below every new one.
// Zeros are a table that has had no search.
class Table {
 public:
  HEARTH_FN static Index Words(const Map& map) { return DivideUp(map.size() + 1, 2) * 2; }

  HEARTH_FN Table(Frame frame, const Map& map, Index scout)
      : words_(frame.region<uint64_t>(scout == 0 ? kFirstTableRegion : kOtherTablesRegion)
                   .Slice(scout == 0 ? 0 : (scout - 1) * Words(map), Words(map))) {}

  HEARTH_FN uint64_t& datum() const { return words_[words_.size() - 1]; }
  HEARTH_FN uint64_t& operator[](Index cell) const { return words_[cell]; }

 private:
  Span<uint64_t> words_;
};

// By how much each search raises the datum.
HEARTH_FN inline uint64_t CostBound(const Map& map, const Metric& metric) {
  return (map.size() + 1) * metric.diagonal;
}

// What a scout keeps between steps. Zeros are one with no row.
struct alignas(Quad) Scout {
  heap::Frontier::State queue;
  uint32_t phase;
  Index row;
  Point goal;
  uint64_t datum;
  // Items lower this: the cost of the best route so far.
  uint64_t best;
  // The room that its queue had when the search began.
  Index leaves;
  // How much of the table is cleared, or how many of the route's cells are yet to be written.
  Index cursor;
  Point walker;
};

// The state of the instruction.
struct Crew {
  // Scouts change these four at any time.
  Index rows_taken;
  Index rows_done;
  Index trail_claimed;
  uint32_t overflows;

  Index trail_room;
  Index scouts;
  Index scouts_wanted;
  Index most_scouts;
  // The room in each queue.
  Index leaves;
  // Spent on searching.
  uint64_t nanos;
  // The length of the output of cells.
  Index cells;
};

// The entries that a queue's root is refilled with. More make fewer rounds, and more labels to
// correct. A GPU's round takes as long with a few as with one for each thread, and a CPU's
// refill as long as a hundred visits.
HEARTH_FN inline Index RootWidth(Team team) {
  if (team.tuning().tiny) return 2;
  return Team::kBlockThreads > 1 ? 256 : 128;
}

HEARTH_FN inline Index QueueEntries(Team team, Index leaves) {
  return leaves + 3 * heap::Frontier::RootRoom(leaves, RootWidth(team));
}

}  // namespace hearth::kernels::grid
