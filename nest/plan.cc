#include "nest/plan.h"

#include <algorithm>
#include <utility>

#include "nest/dependence.h"

namespace hearth::nest {
namespace {

using Statements = std::vector<const Slice*>;

Slice Join(const Statements& statements) {
  Slice all;
  for (const Slice* slice : statements) all.Add(*slice);
  return all;
}

double Sum(const std::vector<Stage>& stages) {
  double nanos = 0;
  for (const Stage& stage : stages) nanos += stage.nanos;
  return nanos;
}

// What a slice's steps take, in one round of each loop and, last, outside them all.
std::vector<double> NanosByLoop(const Instance& instance, const Slice& slice, const Costs& costs) {
  std::vector<double> nanos(instance.loops.size() + 1);
  for (StepId id = 0; id < instance.facts.size(); ++id) {
    const Operation operation = (*instance.definition)[id].operation;
    // The rest seldom take a command of their own.
    const bool counts = IsAccess(operation) || operation == Operation::kRequire ||
                        (IsArithmetic(operation) && operation != Operation::kConvert);
    if (!slice.steps[id] || !counts) continue;
    nanos[instance.facts[id].loop.value_or(instance.loops.size())] +=
        IsAccess(operation) ? costs.access_nanos : costs.step_nanos;
  }
  return nanos;
}

// What one lane takes, if it runs just one round of the `fixed` loops.
double LaneNanos(const Instance& instance, const std::vector<double>& by_loop, LoopSet fixed) {
  double total = by_loop.back();
  for (size_t place = 0; place < instance.loops.size(); ++place) {
    double nanos = by_loop[place];
    for (const uint32_t loop : instance.loops[place].path) {
      if (!fixed[loop]) nanos *= static_cast<double>(instance.loops[loop].most);
    }
    total += nanos;
  }
  return total;
}

// Every method's `outer` is how many of the outermost loops round its statements are sequential
// stages. It plans one round of them.
class Planner {
 public:
  Planner(const Instance& instance, const Costs& costs, bool fuse)
      : instance_(instance), costs_(costs), fuse_(fuse), test_(instance) {}

  std::vector<Stage> Distribute(const Statements& statements, uint32_t outer) {
    std::vector<Stage> stages;
    for (const Statements& component : Components(statements, outer)) {
      Stage stage = Choose(component, outer);
      if (fuse_ && !stages.empty() && !stages.back().loop && !stage.loop) {
        Slice both = stages.back().slice;
        both.Add(stage.slice);
        Stage fused = Sweep(std::move(both), outer);
        // Saving a barrier is not worth a verdict that no loop is parallel.
        const bool hides_loops =
            fused.parallel.empty() && !(stages.back().parallel.empty() && stage.parallel.empty());
        if (!hides_loops && fused.nanos <= stages.back().nanos + stage.nanos) {
          stages.back() = std::move(fused);
          continue;
        }
      }
      stages.push_back(std::move(stage));
    }
    return stages;
  }

  // What keeps the loop at `depth` from being parallel, within one round of the `fixed` ones.
  std::optional<Obstacle> FindObstacle(const Slice& slice, uint32_t depth, LoopSet fixed) {
    const uint32_t loop = slice.path[depth];
    if (slice.carrying[loop])
      return Obstacle{Obstacle::Cause::kVariable, instance_.loops[loop].step};
    return FindConflict(slice, depth, fixed, /*between_rounds=*/true);
  }

 private:
  std::vector<const Access*> AccessesOf(const Slice& slice) const {
    std::vector<const Access*> accesses;
    for (size_t place = 0; place < instance_.accesses.size(); ++place) {
      if (slice.accesses[place]) accesses.push_back(&instance_.accesses[place]);
    }
    return accesses;
  }

  // A load from outside the loop is made again for each of its rounds, so no store may meet it.
  std::optional<Obstacle> FindConflict(const Slice& slice, uint32_t depth, LoopSet fixed,
                                       bool between_rounds) {
    const std::vector<const Access*> accesses = AccessesOf(slice);
    for (const Access* store : accesses) {
      if (!store->stores) continue;
      for (const Access* other : accesses) {
        const uint32_t shared = test_.SharedDepth(*store, *other);
        Directions directions{};
        for (uint32_t level = 0; level < std::min(shared, depth); ++level) {
          if (fixed[slice.path[level]]) directions[level] = Direction::kSame;
        }
        const auto meets = [&](Direction direction) {
          directions[depth] = direction;
          return test_.MayConflict(*store, *other, directions);
        };
        if (shared <= depth ? meets(Direction::kAny)
                            : between_rounds && (meets(Direction::kLess) ||
                                                 (!other->stores && meets(Direction::kGreater)))) {
          return Obstacle{Obstacle::Cause::kAccesses, instance_.loops[slice.path[depth]].step,
                          store->step, other->step};
        }
      }
    }
    return std::nullopt;
  }

  static LoopSet Outermost(const Slice& slice, uint32_t count) {
    LoopSet loops;
    for (uint32_t depth = 0; depth < count; ++depth) loops.set(slice.path[depth]);
    return loops;
  }

  // More parallel loops can cost more, since each lane repeats the steps from outside them.
  Stage Sweep(Slice slice, uint32_t outer) {
    const std::vector<double> by_loop = NanosByLoop(instance_, slice, costs_);
    LoopSet fixed = Outermost(slice, outer);
    double lanes = 1;
    const auto nanos = [&] {
      return costs_.barrier_nanos +
             costs_.Share(lanes / costs_.lanes()) * LaneNanos(instance_, by_loop, fixed);
    };
    const bool only_results = std::ranges::all_of(slice.statements, [&](StepId statement) {
      return (*instance_.definition)[statement].operation == Operation::kResult &&
             instance_.facts[statement].certain;
    });
    std::vector<uint32_t> last_round_only;
    for (uint32_t depth = outer; depth < slice.path.size() && only_results; ++depth) {
      if (slice.carrying[slice.path[depth]]) continue;
      last_round_only.push_back(slice.path[depth]);
      fixed.set(slice.path[depth]);
    }
    Stage best{.last_round_only = std::move(last_round_only), .nanos = nanos()};
    std::vector<uint32_t> parallel;
    for (uint32_t depth = outer; depth < slice.path.size() && !only_results; ++depth) {
      if (FindObstacle(slice, depth, fixed)) continue;
      const uint32_t loop = slice.path[depth];
      parallel.push_back(loop);
      fixed.set(loop);
      lanes *= static_cast<double>(instance_.loops[loop].most);
      if (nanos() <= best.nanos * kSlackForParallel)
        best = {.parallel = parallel, .nanos = nanos()};
    }
    best.slice = std::move(slice);
    return best;
  }

  Stage Choose(const Statements& component, uint32_t outer) {
    Stage sweep = Sweep(Join(component), outer);
    const Slice& slice = sweep.slice;
    if (outer == slice.path.size() || slice.carrying[slice.path[outer]] ||
        sweep.parallel.size() + sweep.last_round_only.size() == slice.path.size() - outer ||
        FindConflict(slice, outer, Outermost(slice, outer), /*between_rounds=*/false)) {
      return sweep;
    }
    const uint32_t loop = slice.path[outer];
    Stage rounds{.slice = slice, .loop = loop, .body = Distribute(component, outer + 1)};
    rounds.nanos = static_cast<double>(instance_.loops[loop].most) * Sum(rounds.body);
    return rounds.nanos < sweep.nanos ? std::move(rounds) : std::move(sweep);
  }

  using StatementSet = std::bitset<kMostStatements>;

  // For each statement, itself and all that must wait for it.
  std::vector<StatementSet> Followers(const Statements& statements, uint32_t outer) {
    const size_t accesses = instance_.accesses.size();
    std::vector<StatementSet> users(accesses);
    for (size_t i = 0; i < statements.size(); ++i) {
      for (size_t place = 0; place < accesses; ++place) {
        users[place][i] = statements[i]->accesses[place];
      }
    }
    std::vector<StatementSet> followers(statements.size());
    for (size_t first = 0; first < accesses; ++first) {
      StatementSet later;
      for (size_t second = 0; second < accesses && users[first].any(); ++second) {
        if ((users[second] & ~later).any() &&
            test_.MayPrecede(instance_.accesses[first], instance_.accesses[second], outer)) {
          later |= users[second];
        }
      }
      for (size_t i = 0; i < statements.size(); ++i) {
        if (users[first][i]) followers[i] |= later;
      }
    }
    for (size_t via = 0; via < statements.size(); ++via) {
      followers[via].set(via);
      for (StatementSet& set : followers) {
        if (set[via]) set |= followers[via];
      }
    }
    return followers;
  }

  // In an order that their dependences allow, and otherwise in their own.
  std::vector<Statements> Components(const Statements& statements, uint32_t outer) {
    if (statements.size() == 1) return {statements};
    const std::vector<StatementSet> followers = Followers(statements, outer);
    std::vector<StatementSet> leaders(statements.size());
    for (size_t i = 0; i < statements.size(); ++i) {
      for (size_t j = 0; j < statements.size(); ++j) leaders[j][i] = followers[i][j];
    }
    std::vector<Statements> components;
    for (StatementSet done; done.count() < statements.size();) {
      size_t next = 0;
      while (done[next] || (leaders[next] & ~followers[next] & ~done).any()) ++next;
      Statements& component = components.emplace_back();
      for (size_t i = 0; i < statements.size(); ++i) {
        if (!leaders[next][i] || !followers[next][i]) continue;
        component.push_back(statements[i]);
        done.set(i);
      }
    }
    return components;
  }

  // Lanes along an inner loop read neighbouring bytes, which the costs do not see.
  static constexpr double kSlackForParallel = 1.5;

  const Instance& instance_;
  const Costs& costs_;
  bool fuse_;
  DependenceTest test_;
};

}  // namespace

double LeastNanos(const Instance& instance, const std::vector<Slice>& slices, const Costs& costs) {
  Slice all;
  for (const Slice& slice : slices) {
    // A result may need only its last round.
    const Operation operation = (*instance.definition)[slice.statements.front()].operation;
    if (operation != Operation::kResult) all.Add(slice);
  }
  return LaneNanos(instance, NanosByLoop(instance, all, costs), {}) / costs.lanes();
}

Plan MakePlan(const Instance& instance, const std::vector<Slice>& slices, const Costs& costs,
              bool fuse) {
  Statements statements;
  for (const Slice& slice : slices) statements.push_back(&slice);
  Planner planner(instance, costs, fuse);
  Plan plan{.stages = planner.Distribute(statements, 0)};
  if (plan.stages.empty()) return plan;

  const Stage& dearest = *std::ranges::max_element(plan.stages, {}, &Stage::nanos);
  if (dearest.slice.path.empty()) return plan;
  plan.obstacle = planner.FindObstacle(dearest.slice, 0, {});
  if (!plan.obstacle && dearest.parallel.empty() && dearest.last_round_only.empty()) {
    plan.obstacle = {Obstacle::Cause::kRepeatedWork, instance.loops[dearest.slice.path[0]].step};
  }
  return plan;
}

}  // namespace hearth::nest
