#include "kernels/knapsack/search.h"

#include "kernels/knapsack/fold_pass.h"

namespace hearth::kernels::knapsack {
namespace {

enum BranchPhase : uint8_t { kChooseTurn, kSiftNodes, kWriteNodes };

// Turns that are tested at once for being fixed: one for each thread of a GPU's block.
constexpr Index kTurnsAtOnce = kCudaBlockThreads;

// Whether `sum` makes the goal if its weight is brought to the capacity at the rate of `rate`.
HEARTH_FN bool Reaches(Item sum, Item target, Item rate) {
  const Item lead = sum - target;
  return __int128_t{static_cast<int64_t>(lead.profit)} * static_cast<int64_t>(rate.weight) >=
         __int128_t{static_cast<int64_t>(lead.weight)} * static_cast<int64_t>(rate.profit);
}

// What the items whose turn is still to come can do for a node.
class Outlook {
 public:
  HEARTH_FN Outlook(const Turns& turns, const Search& search)
      : target_{search.capacity, search.goal} {
    const Ranking& ranking = turns.ranking();
    const Turns::Core core = turns.CoreOf(search.turn + 1);
    const Turns::Core all = turns.CoreOf(search.turns);
    if (core.end < all.end) richest_out_ = ranking[core.end];
    if (core.begin > all.begin) poorest_in_ = ranking[core.begin - 1];
    most_gained_ = ranking.profits[all.end] - ranking.profits[core.end];
    most_shed_ = ranking.weights[core.begin] - ranking.weights[all.begin];
  }

  HEARTH_FN bool Improves(Item sum) const {
    return sum.weight <= target_.weight && sum.profit >= target_.profit;
  }
  HEARTH_FN bool MayImprove(Item sum) const {
    return sum.weight <= target_.weight + most_shed_ &&
           sum.profit + most_gained_ >= target_.profit &&
           Reaches(sum, target_, sum.weight <= target_.weight ? richest_out_ : poorest_in_);
  }

 private:
  Item target_;
  Item richest_out_{1, 0};
  Item poorest_in_{1, 0};
  uint64_t most_gained_;
  uint64_t most_shed_;
};

// One thread's part of a merge.
struct Stretch {
  // How many nodes of the merge before it are unchanged ones.
  Index unchanged_before;
  // A bit for each of its nodes.
  uint64_t changed;
  uint64_t kept;
};

// A branching merges the queue with a copy in which each node reverses one item. The copy is never
// written. Both runs rise in profit, so the running maximum at any place is that of the two nodes
// before it, and each stretch can be sifted alone. Of two equal nodes the unchanged one is kept.
class Branching {
 public:
  HEARTH_FN Branching(Team team, Frame frame, const Search& search)
      : nodes_(frame.region<Node>(NodesRegion(search.branchings)).First(search.nodes)),
        change_(Turns(frame).Change(search.turn)),
        length_(team.tuning().tiny ? 4 : kStretchLength) {}

  HEARTH_FN Items stretches() const { return {DivideUp(2 * nodes_.size(), length_), length_ / 4}; }

  HEARTH_FN Node Changed(Index i) const {
    return {nodes_[i].sum + change_, nodes_[i].history << 1 | 1};
  }

  // Raises `improving` to one past each node that improves on the incumbent when it is changed.
  HEARTH_FN Stretch Sift(Index which, const Outlook& outlook, Index& improving) const {
    const Index n = nodes_.size();
    const Index first = which * length_;
    const Index low = first > n ? first - n : 0;
    Index a = low + PartitionPoint(Min(first, n) - low, [&](Index i) {
                return !Precedes(Changed(first - 1 - low - i).sum, nodes_[low + i].sum);
              });
    Index b = first - a;
    uint64_t undominated =
        Max(a == 0 ? 0 : nodes_[a - 1].sum.profit + 1, b == 0 ? 0 : Changed(b - 1).sum.profit + 1);
    Stretch stretch{a, 0, 0};
    Index last_improving = 0;
    const Index length = Min(length_, 2 * n - first);
    for (Index k = 0; k < length; ++k) {
      const Item unchanged = nodes_[Min(a, n - 1)].sum;
      const Item changed = Changed(Min(b, n - 1)).sum;
      const bool changes = a == n || (b < n && Precedes(changed, unchanged));
      const Item sum = changes ? changed : unchanged;
      a += changes ? 0 : 1;
      b += changes ? 1 : 0;
      stretch.changed |= uint64_t{changes} << k;
      if (sum.profit < undominated) continue;
      undominated = sum.profit + 1;
      stretch.kept |= uint64_t{outlook.MayImprove(sum)} << k;
      if (outlook.Improves(sum)) last_improving = b;
    }
    if (last_improving != 0) AtomicMax(improving, last_improving);
    return stretch;
  }

  HEARTH_FN void Write(Index which, Stretch stretch, Span<Node> out, Index place) const {
    Index a = stretch.unchanged_before;
    Index b = which * length_ - a;
    for (; stretch.kept != 0; stretch.kept >>= 1, stretch.changed >>= 1) {
      const uint64_t changes = stretch.changed & 1;
      if ((stretch.kept & 1) != 0) {
        const Node node = nodes_[changes != 0 ? b : a];
        out[place++] = {changes != 0 ? node.sum + change_ : node.sum, node.history << 1 | changes};
      }
      a += 1 - changes;
      b += changes;
    }
  }

 private:
  // A longer stretch spreads the cost of finding its start, and keeps fewer threads busy.
  static constexpr Index kStretchLength = Team::kBlockThreads > 1 ? 8 : 64;

  HEARTH_FN static bool Precedes(Item a, Item b) {
    return a.weight < b.weight || (a.weight == b.weight && a.profit > b.profit);
  }

  Span<const Node> nodes_;
  Item change_;
  Index length_;
};

HEARTH_FN void Improve(Solver& solver, const Incumbent& incumbent, uint64_t profit) {
  solver.search.incumbent = incumbent;
  solver.search.goal = profit + solver.divisors.profit;
}

// An item is fixed if reversing it loses too much even at the break item's rate.
HEARTH_FN void ChooseTurn(Team team, Frame frame, Solver& solver) {
  Search& search = solver.search;
  const Turns turns(frame);
  const Item greedy = turns.greedy();
  const Item rate = turns.ranking()[solver.break_rank];
  const Item target{search.capacity, search.goal};
  const Index first = search.turn;
  const Index end = Min(search.turns, first + kTurnsAtOnce);
  // Every block finds the same, which spares the grid a barrier.
  const Index turn = Fold(
      team.Block(), end - first, end,
      [&](Index i) {
        return Reaches(greedy + turns.Change(first + i), target, rate) ? first + i : end;
      },
      [](Index a, Index b) { return Min(a, b); });
  team.Once([&] {
    search.turn = turn;
    if (turn != end) solver.branch_phase = kSiftNodes;
  });
}

}  // namespace

HEARTH_FN void BeginSearch(Frame frame, uint64_t capacity, uint64_t goal, uint64_t upper,
                           Index turns) {
  auto& solver = frame.state<Solver>();
  solver.search = {.capacity = capacity, .goal = goal, .upper = upper, .turns = turns, .nodes = 1};
  const Node greedy{Turns(frame).greedy(), 0};
  frame.region<Node>(NodesRegion(0))[0] = greedy;
  if (greedy.sum.weight <= capacity && greedy.sum.profit >= goal) {
    Improve(solver, {greedy, 0, false, 0}, greedy.sum.profit);
  }
}

HEARTH_FN Step Branch(Team team, Frame frame) {
  auto& solver = frame.state<Solver>();
  Search& search = solver.search;
  if (solver.branch_phase == kChooseTurn) ChooseTurn(team, frame, solver);
  if (solver.branch_phase == kChooseTurn) return Step::kDone;

  const Branching branching(team, frame, search);
  const int next_region = NodesRegion(search.branchings + 1);
  HEARTH_TRY(Reserve<Stretch>(team, frame, kStretchesRegion, branching.stretches().count));
  HEARTH_TRY(Reserve<Node>(team, frame, next_region, 2 * search.nodes));
  const Span<Stretch> stretches = frame.region<Stretch>(kStretchesRegion);
  if (solver.branch_phase == kSiftNodes) {
    const Outlook outlook(Turns(frame), search);
    HEARTH_TRY(MapPass(
        team, frame, branching.stretches(),
        [&](Index i) { stretches[i] = branching.Sift(i, outlook, search.improving); },
        [&] { solver.branch_phase = kWriteNodes; }));
  }
  const Span<Node> next = frame.region<Node>(next_region);
  return ScanPass(
      team, frame, branching.stretches(), [&](Index i) { return BitCount(stretches[i].kept); },
      [&](Index i, Index place, Index /*count*/) { branching.Write(i, stretches[i], next, place); },
      [&](Index kept) {
        Tables(frame).branched()[search.branchings++] = static_cast<uint32_t>(search.turn++);
        if (search.improving != 0) {
          const Node best = branching.Changed(search.improving - 1);
          Improve(solver, {best, search.branchings, false, 0}, best.sum.profit);
        }
        search.improving = 0;
        search.work += search.nodes;
        search.nodes = kept;
        solver.branch_phase = kChooseTurn;
      });
}

HEARTH_FN Step Pair(Team team, Frame frame) {
  constexpr Index kSearchWeight = 4;
  auto& solver = frame.state<Solver>();
  Search& search = solver.search;
  const Turns turns(frame);
  const Span<const Node> nodes = frame.region<Node>(NodesRegion(search.branchings));
  const auto fitting = [&, count = search.nodes, capacity = search.capacity](Item change) {
    return PartitionPoint(count,
                          [&](Index i) { return (nodes[i].sum + change).weight <= capacity; });
  };
  const Index first = search.turn;
  return FoldPass(
      team, frame, {search.turns - first, kSearchWeight}, search.pair,
      [&](Index i) -> Item {
        const Item change = turns.Change(first + i);
        const Index count = fitting(change);
        return {~(first + i), count == 0 ? 0 : (nodes[count - 1].sum + change).profit};
      },
      [](Item a, Item b) {
        return a.profit > b.profit || (a.profit == b.profit && a.weight > b.weight) ? a : b;
      },
      [&] {
        if (search.pair.profit != 0 && search.pair.profit >= search.goal) {
          const Index turn = ~search.pair.weight;
          const Node node = nodes[fitting(turns.Change(turn)) - 1];
          Improve(solver, {node, search.branchings, true, turn}, search.pair.profit);
        }
        search.pair = {};
        search.work_when_paired = search.work;
      });
}

}  // namespace hearth::kernels::knapsack
