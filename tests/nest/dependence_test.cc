// The check, against every pair of accesses that a nest really makes.
#include "nest/dependence.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <set>

#include "tests/nest/random_nest.h"

namespace hearth::nest::model {
namespace {

struct Visit {
  StepId step;
  bool stores;
  std::vector<StepId> loops;
  std::vector<int64_t> counters;
};

struct Truth {
  // Loops with two rounds, in one round of those outside, that touch a byte and do not both load
  // it.
  std::set<StepId> dependent;
  std::set<StepId> went_round;
  // Steps whose accesses conflict, the earlier access first.
  std::set<std::pair<StepId, StepId>> precedes;
  std::map<StepId, std::pair<int64_t, int64_t>> ranges;
};

void NoteConflict(const Visit& earlier, const Visit& later, Truth& truth) {
  truth.precedes.emplace(earlier.step, later.step);
  for (size_t depth = 0; depth < std::min(earlier.loops.size(), later.loops.size()); ++depth) {
    if (earlier.loops[depth] != later.loops[depth]) return;
    if (earlier.counters[depth] == later.counters[depth]) continue;
    truth.dependent.insert(later.loops[depth]);
    return;
  }
}

Truth Enumerate(Trial trial) {
  Truth truth;
  std::map<std::pair<uint32_t, int64_t>, std::vector<Visit>> visits;
  trial.RunInOrder([&](const Touch& touch, uint32_t memory, int64_t first) {
    const Visit visit{touch.step,
                      touch.stores,
                      {touch.loops.begin(), touch.loops.end()},
                      {touch.counters.begin(), touch.counters.end()}};
    for (size_t depth = 0; depth < visit.loops.size(); ++depth) {
      if (visit.stores && visit.counters[depth] > 0) truth.went_round.insert(visit.loops[depth]);
    }
    auto& range = truth.ranges.try_emplace(touch.step, first, first).first->second;
    range = {std::min(range.first, first), std::max(range.second, first)};
    for (int64_t byte = first; byte < first + touch.bytes; ++byte) {
      std::vector<Visit>& before = visits[{memory, byte}];
      for (const Visit& earlier : before) {
        if (earlier.stores || visit.stores) NoteConflict(earlier, visit, truth);
      }
      before.push_back(visit);
    }
  });
  return truth;
}

bool MayCarry(const Instance& instance, uint32_t loop) {
  const uint32_t depth = instance.loops[loop].depth();
  Directions directions{};
  std::fill_n(directions.begin(), depth, Direction::kSame);
  directions[depth] = Direction::kLess;
  const auto inside = [&](const Access& access) {
    return std::ranges::count(instance.PathOf(access.step), loop) != 0;
  };
  DependenceTest test(instance);
  for (const Access& first : instance.accesses) {
    for (const Access& second : instance.accesses) {
      if (inside(first) && inside(second) && test.MayConflict(first, second, directions))
        return true;
    }
  }
  return false;
}

struct Tally {
  int dependent = 0;
  int independent = 0;
  int missed = 0;
};

void Compare(const Instance& instance, const Truth& truth, Tally& tally) {
  for (uint32_t loop = 0; loop < instance.loops.size(); ++loop) {
    const StepId step = instance.loops[loop].step;
    const bool may_carry = MayCarry(instance, loop);
    if (truth.dependent.contains(step)) {
      ++tally.dependent;
      EXPECT_TRUE(may_carry) << "the loop at step " << step;
    } else if (truth.went_round.contains(step)) {
      ++tally.independent;
      tally.missed += may_carry ? 1 : 0;
    }
  }
  for (const auto& [step, range] : truth.ranges) {
    ASSERT_TRUE(instance.facts[step].live) << "step " << step;
    const Interval proved = instance.accesses[instance.facts[step].place].range;
    EXPECT_TRUE(proved.low <= range.first && range.second <= proved.high) << "step " << step;
  }
  DependenceTest test(instance);
  for (const auto& [first, second] : truth.precedes) {
    EXPECT_TRUE(test.MayPrecede(instance.accesses[instance.facts[first].place],
                                instance.accesses[instance.facts[second].place], 0))
        << "steps " << first << " and " << second;
  }
}

// HEARTH_TEST_NESTS asks for more.
Tally CompareOnRandomNests(const Variety& variety) {
  const char* const asked = std::getenv("HEARTH_TEST_NESTS");
  const uint64_t nests = asked != nullptr ? std::stoull(asked) : 1500;
  Tally tally;
  for (uint64_t seed = 0; seed < nests && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial = RandomTrial(seed, variety);
    const Definition definition = Definition::Check(trial.steps).value();
    Instance instance = Instance::Of(definition, trial.parameters).value();
    EXPECT_EQ(instance.Place(trial.arrays, trial.Shapes()), absl::OkStatus());
    // One that fails stops early, and so would seem independent.
    if (Trial(trial).RunInOrder()) Compare(instance, Enumerate(trial), tally);
  }
  std::cout << nests << " nests: " << tally.dependent << " dependent loops, " << tally.independent
            << " independent, of which the check missed " << tally.missed << "\n";
  EXPECT_GT(tally.dependent, nests / 4);
  EXPECT_GT(tally.independent, nests / 4);
  return tally;
}

TEST(NestDependenceTest, NoDependentLoopIsCalledParallelAndFewOthersAreMissed) {
  const Tally tally =
      CompareOnRandomNests({.rounds = 120, .variables = false, .conditions = false});
  EXPECT_LT(tally.missed, tally.independent / 20);
}

TEST(NestDependenceTest, NoDependentLoopIsCalledParallelUnderConditions) {
  CompareOnRandomNests({.rounds = 120});
}

// A store of one byte at `factor` times each counter of two loops.
absl::StatusOr<Instance> Strided(std::optional<Definition>& definition, Type type, uint64_t rounds,
                                 uint64_t outer_factor, uint64_t inner_factor) {
  Trial trial;
  StepId offset = trial.Constant(type, 0);
  for (const uint64_t factor : {outer_factor, inner_factor}) {
    const StepId loop =
        trial.Add({.operation = Operation::kLoop, .a = trial.Constant(Type::kI64, rounds)});
    const StepId counter = trial.Add({Operation::kConvert, type, loop});
    const StepId term =
        trial.Add({Operation::kMultiply, type, counter, trial.Constant(type, factor)});
    offset = trial.Add({Operation::kAdd, type, offset, term});
  }
  offset = trial.Add({Operation::kConvert, Type::kI64, offset});
  trial.Add({Operation::kStore, Type::kU8, offset, trial.Constant(Type::kU8, 1)});
  trial.Add({Operation::kEnd});
  trial.Add({Operation::kEnd});
  return Instance::Of(definition.emplace(Definition::Check(trial.steps).value()), {});
}

TEST(NestDependenceTest, OffsetsNearTheEndsOfTheirTypeAreJudgedExactly) {
  std::optional<Definition> nest;
  constexpr uint64_t kRounds = 1 << 20;
  constexpr uint64_t kHuge = uint64_t{1} << 42;
  EXPECT_FALSE(MayCarry(Strided(nest, Type::kI64, kRounds, kHuge, 1).value(), 0));
  EXPECT_FALSE(MayCarry(Strided(nest, Type::kI64, kRounds, -kHuge, 3).value(), 0));
  EXPECT_TRUE(MayCarry(Strided(nest, Type::kI64, kRounds, kHuge, -(kHuge / 4)).value(), 0));

  // These wrap round, so that rounds meet although no equation over the integers says so.
  const auto refusal = [&](auto... arguments) {
    return std::string(Strided(nest, arguments...).status().message());
  };
  EXPECT_THAT(refusal(Type::kI64, 5, uint64_t{1} << 62, 1), ::testing::HasSubstr("not affine"));
  EXPECT_THAT(refusal(Type::kI32, 65537, 65536, 1), ::testing::HasSubstr("not affine"));
  EXPECT_THAT(refusal(Type::kI32, 32769, 65536, 1), ::testing::HasSubstr("not affine"));
  EXPECT_EQ(refusal(Type::kI32, 32768, 65536, 1), "");
  EXPECT_EQ(refusal(Type::kU32, 65536, 65536, 1), "");
  EXPECT_THAT(refusal(Type::kI64, uint64_t{1} << 26, 0, 0), ::testing::HasSubstr("2^50"));
}

}  // namespace
}  // namespace hearth::nest::model
