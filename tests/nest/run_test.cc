// Nests in a daemon, against the same steps run in order by this processor.
#include <cstdlib>

#include "nest/arithmetic.h"
#include "tests/client/cpp/fixture.h"
#include "tests/nest/random_nest.h"

namespace hearth::nest::model {
namespace {

using client_test::Must;
using client_test::ReasonFor;
using ::testing::HasSubstr;

// Its parameter is whether the daemon's tuning is tiny.
class NestRunTest : public client_test::ConnectedTest, public ::testing::WithParamInterface<bool> {
 protected:
  NestRunTest() : ConnectedTest({.tiny = GetParam()}) {}

  static constexpr ResultRef kCall{1, 0};

  Results Call(const Trial& trial, const NestOptions& options = {}, bool writable = true) const {
    std::vector<NestStep> steps;
    steps.reserve(trial.steps.size());
    for (const Step& step : trial.steps) {
      steps.push_back({static_cast<NestOperation>(step.operation), static_cast<NestType>(step.type),
                       step.a, step.b, step.c, step.number,
                       step.when == kNoStep ? std::nullopt : std::optional(step.when)});
    }
    std::vector<NestMemory> memories;
    memories.reserve(trial.memories.size());
    for (const auto& bytes : trial.memories) memories.push_back({Operand(bytes), 0, writable});
    std::vector<NestArrayPlace> arrays;
    arrays.reserve(trial.arrays.size());
    for (const ArrayPlace& array : trial.arrays) {
      arrays.push_back({array.memory, array.start_bytes, array.bytes, array.first_offset});
    }
    Program program;
    program.NestCall(program.NestCreate(steps, Delivery::kDiscard), trial.parameters, memories,
                     arrays, options);
    return client.Run(program);
  }

  // Gives the way that it went, or kDeclined if it fails as it should.
  NestWay ExpectAsInOrder(Trial trial) const {
    const Results results = Call(trial);
    std::optional<std::vector<uint64_t>> expected = trial.RunInOrder();
    if (!expected) {
      EXPECT_THAT(std::string(results.status().message()), HasSubstr("requirement"));
      return NestWay::kDeclined;
    }
    std::vector<uint64_t> given = Must(results.Get<uint64_t>(kCall));
    given.resize(kMostResults);
    EXPECT_EQ(given, *expected);
    for (uint32_t memory = 0; memory < trial.memories.size(); ++memory) {
      const auto bytes = Must(results.View<uint8_t>({kCall.instruction, 1 + memory}));
      const auto [ours, theirs] = std::ranges::mismatch(bytes, trial.memories[memory]);
      EXPECT_TRUE(ours == bytes.end() && theirs == trial.memories[memory].end())
          << "memory " << memory << ", byte " << ours - bytes.begin();
    }
    return Must(results.Verdict(kCall)).way;
  }

  void ExpectRandomAsInOrder(uint64_t first_seed, uint64_t count, const Variety& variety) const {
    const char* const asked = std::getenv("HEARTH_TEST_NESTS");
    if (asked != nullptr) count = count * std::stoull(asked) / 1500;
    uint64_t parallel = 0;
    for (uint64_t seed = first_seed; seed < first_seed + count && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      parallel += ExpectAsInOrder(RandomTrial(seed, variety)) == NestWay::kParallel ? 1 : 0;
    }
    EXPECT_GT(parallel, count / 4);
  }

  std::string Refusal(const Trial& trial, bool writable = true) const {
    const Results results = Call(trial, {}, writable);
    return ReasonFor(results) + ": " + std::string(results.status().message());
  }
};

INSTANTIATE_TEST_SUITE_P(Tunings, NestRunTest, ::testing::Bool(),
                         [](const auto& tiny) { return tiny.param ? "Tiny" : "Normal"; });

TEST_P(NestRunTest, RandomNestsGiveTheBitsOfTheSequentialLoop) {
  ExpectRandomAsInOrder(GetParam() ? 0 : 1'000'000, GetParam() ? 300 : 700, {.rounds = 150});
}

TEST_P(NestRunTest, RandomNestsOfManyRoundsDoToo) {
  ExpectRandomAsInOrder(GetParam() ? 2'000'000 : 3'000'000, GetParam() ? 15 : 40, {.rounds = 6000});
}

TEST_P(NestRunTest, RandomNestsWithATimeLoopDoToo) {
  ExpectRandomAsInOrder(GetParam() ? 4'000'000 : 5'000'000, GetParam() ? 20 : 200,
                        {.rounds = 12, .time_loop = true});
}

// For each pair of awkward values, stores the operation's result.
Trial EveryPair(Operation operation, Type type, Type from) {
  const std::vector<uint64_t> values = AwkwardValues(from);
  const uint64_t count = values.size();
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  Trial trial{.arrays = {{0, 0, 8 * count}, {1, 0, 8 * count * count}},
              .memories = {{bytes, bytes + 8 * count}, std::vector<uint8_t>(8 * count * count)}};
  const auto times = [&](StepId step, uint64_t factor) {
    return trial.Add({Operation::kMultiply, Type::kI64, step, trial.Constant(Type::kI64, factor)});
  };
  const StepId i = trial.Add({Operation::kLoop, {}, trial.Constant(Type::kI64, count)});
  const StepId j = trial.Add({Operation::kLoop, {}, trial.Constant(Type::kI64, count)});
  const StepId a = trial.Add({Operation::kLoad, from, times(i, 8)});
  const StepId b = trial.Add({Operation::kLoad, from, times(j, 8)});
  Step step{operation, type, a, b};
  if (IsIntegerDivision(step)) {
    const StepId above = trial.Add({Operation::kAdd, type, b, trial.Constant(type, 1)});
    const Type whole = BytesOf(type) == 8 ? Type::kU64 : Type::kU32;
    step.when = trial.Add({Operation::kLess, whole, trial.Constant(type, 1), above});
  }
  const StepId value = trial.Add(step);
  const StepId row = times(i, 8 * count);
  const StepId offset = trial.Add({Operation::kAdd, Type::kI64, row, times(j, 8)});
  trial.Add({Operation::kStore, ValueType(step), offset, value, 0, 1});
  trial.Add({Operation::kEnd});
  trial.Add({Operation::kEnd});
  return trial;
}

TEST_P(NestRunTest, EveryOperationGivesThisProcessorsBitsOnAwkwardValues) {
  int tried = 0;
  for (int number = static_cast<int>(Operation::kAdd);
       number <= static_cast<int>(Operation::kReinterpret); ++number) {
    const auto operation = static_cast<Operation>(number);
    for (int pair = 0; pair < 100; ++pair) {
      const auto type = static_cast<Type>(1 + pair / 10);
      const auto from = static_cast<Type>(1 + pair % 10);
      if ((operation < Operation::kConvert && from != type) || !FormulaOf(operation, type, from)) {
        continue;
      }
      SCOPED_TRACE(::testing::Message() << "operation " << number << ", types " << pair);
      EXPECT_EQ(ExpectAsInOrder(EveryPair(operation, type, from)), NestWay::kParallel);
      ++tried;
    }
  }
  EXPECT_EQ(tried, 196);
}

// Stores a[i] / b[i] over a[i], for four of each.
Trial Quotients(std::vector<int32_t> numbers) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(numbers.data());
  Trial trial{.arrays = {{0, 0, 16}, {0, 16, 16}}, .memories = {{bytes, bytes + 32}}};
  const StepId i = trial.Add({Operation::kLoop, {}, trial.Constant(Type::kI64, 4)});
  const StepId at = trial.Add({Operation::kMultiply, Type::kI64, i, trial.Constant(Type::kI64, 4)});
  const StepId a = trial.Add({Operation::kLoad, Type::kI32, at, 0, 0, 0});
  const StepId b = trial.Add({Operation::kLoad, Type::kI32, at, 0, 0, 1});
  trial.Add({Operation::kStore, Type::kI32, at, trial.Add({Operation::kDivide, Type::kI32, a, b})});
  trial.Add({Operation::kEnd});
  return trial;
}

TEST_P(NestRunTest, ADivisionThatWouldTrapFailsTheCall) {
  EXPECT_EQ(ExpectAsInOrder(Quotients({9, 8, INT32_MIN, -7, 3, -1, 1, 2})), NestWay::kParallel);
  EXPECT_THAT(Refusal(Quotients({9, 8, 7, 6, 3, 0, 1, 2})), HasSubstr("step 6 divides by 0"));
  EXPECT_THAT(Refusal(Quotients({9, INT32_MIN, 7, 6, 3, -1, 1, 2})), HasSubstr("INVALID_ARGUMENT"));
}

TEST_P(NestRunTest, AnAccessThatIsNotProvedInBoundsIsRefused) {
  const auto with = [&](auto change) {
    Trial trial = Quotients({1, 1, 1, 1, 1, 1, 1, 1});
    change(trial);
    return Refusal(trial);
  };
  EXPECT_THAT(with([](Trial& t) { t.arrays[0].bytes = 15; }),
              HasSubstr("step 4 loads from array 0 at bytes 0 to 15, and it has 15"));
  EXPECT_THAT(with([](Trial& t) { t.arrays[1].first_offset = 1; }), HasSubstr("bytes -1 to 14"));
  EXPECT_THAT(with([](Trial& t) { t.arrays[1].start_bytes = 17; }), HasSubstr("passes the end"));
  EXPECT_THAT(with([](Trial& t) { t.arrays[1].start_bytes = -8; }), HasSubstr("passes the end"));
  EXPECT_THAT(with([](Trial& t) { t.arrays[1].memory = 1; }), HasSubstr("OUT_OF_RANGE"));
  EXPECT_THAT(with([](Trial& t) { t.arrays.pop_back(); }),
              HasSubstr("array 1, which is not given"));
  EXPECT_THAT(with([](Trial& t) { t.steps[0].number = 5; }), HasSubstr("OUT_OF_RANGE"));
  EXPECT_THAT(with([](Trial& t) { t.memories.resize(33); }), HasSubstr("LIMIT_EXCEEDED"));
  EXPECT_THAT(Refusal(Quotients(std::vector(8, 1)), false), HasSubstr("not writable"));
}

TEST_P(NestRunTest, AMalformedNestIsRefusedWithItsStep) {
  const auto with = [&](StepId id, Step step) {
    Trial trial = Quotients({1, 1, 1, 1, 1, 1, 1, 1});
    trial.steps.resize(std::max<size_t>(trial.steps.size(), id + 1));
    trial.steps[id] = step;
    return Refusal(trial);
  };
  using enum Operation;
  EXPECT_THAT(with(6, {}), HasSubstr("step 6: it has no operation"));
  EXPECT_THAT(with(6, {kAdd, {}, 4, 5}), HasSubstr("step 6: it has no type"));
  EXPECT_THAT(with(6, {kAdd, Type::kI32, 4, 6}), HasSubstr("step 6 is not an earlier one"));
  EXPECT_THAT(with(6, {kAdd, Type::kI32, 4, 3}), HasSubstr("do not suit it"));
  EXPECT_THAT(with(6, {kAdd, Type::kI32, 4, 5, 0, 0, 4}), HasSubstr("takes no condition"));
  EXPECT_THAT(with(6, {kGet, Type::kI32, 0, 0, 0, 256}), HasSubstr("at most 256 variables"));
  EXPECT_THAT(with(3, {kGet, Type::kI64}), HasSubstr("an offset depends on a load or a variable"));
  EXPECT_THAT(with(3, {kMultiply, Type::kI64, 1, 1}), HasSubstr("its offset is not affine"));
  EXPECT_THAT(with(0, {kGet, Type::kI64}), HasSubstr("count depends on a load"));
  EXPECT_THAT(with(0, {kParameter, Type::kI64}), HasSubstr("takes 1 parameters, but 0"));
  EXPECT_THAT(with(8, {kRequire, {}, 7}), HasSubstr("step 7 has no value"));
  EXPECT_THAT(with(8, {kRequire, {}, 6}), HasSubstr("step 1: the loop has no end"));
  EXPECT_THAT(with(9, {kRequire, {}, 6}), HasSubstr("in a loop that has ended"));
  EXPECT_THAT(with(9, {kEnd}), HasSubstr("there is no loop to end"));
  EXPECT_THAT(with(kMostSteps, {}), HasSubstr("at most 4096 steps"));
}

}  // namespace
}  // namespace hearth::nest::model
