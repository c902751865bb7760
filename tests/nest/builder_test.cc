// Nests as a program writes and calls them.
#include <cmath>
#include <numeric>
#include <random>

#include "tests/client/cpp/ways.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class NestTest : public EveryWayTest {
 protected:
  Nest Make(const std::function<void(NestBuilder&)>& write) const {
    NestBuilder builder;
    write(builder);
    return Must(Nest::Create(client, builder));
  }

  // to[i] = from[i] + 1
  Nest Increment() const {
    return Make([](NestBuilder& nest) {
      const auto to = nest.NewArray<int32_t>();
      const auto from = nest.NewArray<int32_t>();
      nest.For(0, nest.NewParameter<int64_t>(), [&](NestIndex i) { to.Store(i, from[i] + 1); });
    });
  }
};

INSTANTIATE_TEST_SUITE_P(Ways, NestTest, EveryWay(), WayName);

std::vector<float> RandomFloats(size_t count) {
  std::mt19937 random(count);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

void WriteProduct(NestBuilder& nest) {
  const auto c = nest.NewArray<float>();
  const auto a = nest.NewArray<float>();
  const auto b = nest.NewArray<float>();
  const NestIndex n = nest.NewParameter<int64_t>();
  nest.For(0, n, [&](NestIndex i) {
    nest.For(0, n, [&](NestIndex j) {
      const auto sum = nest.NewVariable<float>(0);
      nest.For(0, n, [&](NestIndex k) { sum.Set(sum.Get() + a[i * n + k] * b[k * n + j]); });
      c.Store(i * n + j, sum.Get());
    });
  });
}

TEST_P(NestTest, AProductHasTheLoopsBitsOnVectorsBuffersAndPlainMemory) {
  const Nest product = Make(WriteProduct);
  for (const size_t n : {1, 7, 200}) {
    const std::vector<float> a = RandomFloats(n * n);
    const std::vector<float> b = RandomFloats(n * n + 1);
    std::vector<float> expected(n * n);
    for (size_t cell = 0; cell < n * n; ++cell) {
      for (size_t k = 0; k < n; ++k) expected[cell] += a[cell / n * n + k] * b[k * n + cell % n];
    }
    const auto resident_a = Must(Vector<float>::Upload(client, a));
    const auto resident_c = Must(Vector<float>::Create(client, n * n));
    const Buffer<float> shared_b = Must(client.NewBuffer<float>(b.size()));
    const Buffer<float> shared_c = Must(client.NewBuffer<float>(n * n));
    std::ranges::copy(b, shared_b.begin());
    std::vector<float> c(n * n);

    const NestOutcome outcome = Must(product.Call({resident_c, resident_a, shared_b}, {n}));
    EXPECT_EQ(outcome.verdict().way, NestWay::kParallel);
    EXPECT_THAT(outcome.verdict().parts.at(0).parallel_loops, SizeIs(2));
    Must(product.Call({shared_c, a, shared_b}, {n}));
    Must(product.Call({c, resident_a, b}, {n}));
    EXPECT_EQ(Must(resident_c.Read()), expected);
    EXPECT_TRUE(std::ranges::equal(shared_c, expected));
    EXPECT_EQ(c, expected);
  }
}

TEST_P(NestTest, EachCallIsCheckedWithItsOwnAddresses) {
  const Nest increment = Increment();
  const auto vector = Must(Vector<int32_t>::Create(client, 6));
  const auto way = [&](NestArgument to, NestArgument from) {
    return Must(increment.Call({to, from}, {3})).verdict();
  };
  EXPECT_EQ(way({vector, 3, 3}, {vector, 0, 3}).way, NestWay::kParallel);
  EXPECT_EQ(way(vector, vector).way, NestWay::kParallel);
  EXPECT_THAT(Must(vector.Read()), ElementsAre(1, 1, 1, 1, 1, 1));
  const NestVerdict verdict = way({vector, 2, 3}, {vector, 1, 3});
  EXPECT_EQ(verdict.way, NestWay::kSequential);
  EXPECT_THAT(verdict.reason, HasSubstr("may meet"));
  EXPECT_THAT(Must(vector.Read()), ElementsAre(1, 1, 2, 3, 4, 1));

  std::vector<int32_t> plain(5);
  EXPECT_EQ(way(absl::MakeSpan(plain).subspan(1), plain).way, NestWay::kSequential);
  EXPECT_THAT(plain, ElementsAre(0, 1, 2, 3, 0));
}

TEST_P(NestTest, OneRecurrenceLeavesTheOtherStatementsParallel) {
  const Nest nest = Make([](NestBuilder& nest) {
    const auto sums = nest.NewArray<int64_t>();
    const auto squares = nest.NewArray<int64_t>();
    nest.For(1, 1000, [&](NestIndex i) {
      sums.Store(i, sums[i - 1] + i);
      auto value = sums[i] * sums[i];
      for (int64_t mix = 1; mix <= 8; ++mix) value = value ^ mix;
      squares.Store(i, value);
    });
  });
  std::vector<int64_t> sums(1000);
  std::vector<int64_t> squares(1000);
  const NestVerdict verdict = Must(nest.Call({sums, squares})).verdict();
  ASSERT_THAT(verdict.parts, SizeIs(2));
  EXPECT_THAT(verdict.parts[0].parallel_loops, IsEmpty());
  EXPECT_THAT(verdict.parts[1].parallel_loops, SizeIs(1));
  EXPECT_EQ(squares[999], (int64_t{499500} * 499500) ^ 8);
}

TEST_P(NestTest, ASequentialLoopGoesRoundParallelOnes) {
  constexpr int64_t kCells = 300'000;
  const Nest heat = Make([](NestBuilder& nest) {
    const auto now = nest.NewArray<float>();
    const auto next = nest.NewArray<float>();
    nest.For(0, 5, [&](NestIndex) {
      nest.For(0, kCells, [&](NestIndex i) {
        nest.If((i > 0) & (i < kCells - 1),
                [&] { next.Store(i, (now[i - 1] + now[i + 1]) * 0.5F); });
      });
      nest.For(0, kCells, [&](NestIndex i) { now.Store(i, -Sqrt(Abs(next[i]))); });
    });
  });
  std::vector<float> now = RandomFloats(kCells);
  std::vector<float> next(kCells);
  std::vector<float> expected = now;
  for (int round = 0; round < 5; ++round) {
    for (int64_t i = 1; i < kCells - 1; ++i) next[i] = (expected[i - 1] + expected[i + 1]) * 0.5F;
    for (int64_t i = 0; i < kCells; ++i) expected[i] = -std::sqrt(std::abs(next[i]));
  }
  const NestOutcome outcome = Must(heat.Call({now, next}));
  for (const NestVerdict::Part& part : outcome.verdict().parts) {
    EXPECT_THAT(part.parallel_loops, SizeIs(1));
  }
  EXPECT_TRUE(now == expected);
}

TEST_P(NestTest, ALoopThatEachLaneRepeatsLeavesTheLoopRoundItsSweepAlone) {
  constexpr int64_t kWidth = 40'000;
  const Nest nest = Make([](NestBuilder& nest) {
    const auto rows = nest.NewArray<int64_t>();
    const auto sum = nest.NewVariable<int64_t>(0);
    nest.For(0, 3, [&](NestIndex i) {
      nest.For(0, 3, [&](NestIndex j) { sum.Set(sum.Get() + i * 3 + j); });
    });
    nest.For(0, 8, [&](NestIndex t) {
      nest.For(0, kWidth - 1, [&](NestIndex i) {
        rows.Store((t + 1) * kWidth + i, rows[t * kWidth + i + 1] + sum.Get());
      });
    });
  });
  std::vector<int64_t> rows(9 * kWidth);
  EXPECT_EQ(Must(nest.Call({rows})).verdict().way, NestWay::kParallel);
  for (int64_t t = 0; t <= 8; ++t) EXPECT_EQ(rows[t * kWidth], 36 * t);
}

TEST_P(NestTest, StatementsThatNeedTooManyValuesTogetherRunApart) {
  constexpr int64_t kValues = 60;
  const Nest nest = Make([](NestBuilder& nest) {
    const auto to = nest.NewArray<double>();
    const auto from = nest.NewArray<double>();
    nest.For(0, 10, [&](NestIndex i) {
      std::vector<NestExpression<double>> values;
      values.reserve(kValues);
      for (int64_t k = 0; k < kValues; ++k) values.push_back(from[i * kValues + k]);
      for (int64_t k = 0; k < kValues; ++k) to.Store(i * kValues + k, values[k]);
    });
  });
  std::vector<double> from(10 * kValues);
  std::iota(from.begin(), from.end(), 1);
  std::vector<double> to(from.size());
  Must(nest.Call({to, from}));
  EXPECT_EQ(to, from);
}

TEST_P(NestTest, AResultIsTheLastThatWasGivenAndKeepsItsLoopParallel) {
  const Nest last_above = Make([](NestBuilder& nest) {
    const auto values = nest.NewArray<uint8_t>();
    const auto floor = nest.NewParameter<uint8_t>().As<int32_t>();
    nest.For(0, nest.NewParameter<int64_t>(), [&](NestIndex i) {
      nest.If(values[i].As<int32_t>() > floor, [&] { nest.AddResult(i); });
    });
  });
  std::vector<uint8_t> values(1'000'000);
  values[17] = values[654'321] = 9;
  values[900'000] = 3;
  const NestOutcome outcome = Must(last_above.Call({values}, {3, values.size()}));
  EXPECT_EQ(outcome.verdict().way, NestWay::kParallel);
  EXPECT_EQ(Must(outcome.result<int64_t>(0)), 654'321);
  EXPECT_EQ(ReasonFor(outcome.result<double>(0)), "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(outcome.result<int64_t>(1)), "INVALID_ARGUMENT");
  EXPECT_EQ(Must(Must(last_above.Call({values}, {9, values.size()})).result<int64_t>(0)), 0);
}

TEST_P(NestTest, ACallThatCannotPayIsDeclinedAndChangesNothing) {
  const Nest increment = Increment();
  constexpr size_t kLength = 1 << 20;
  const auto vector = Must(Vector<int32_t>::Create(client, kLength + 1));
  const auto call = [&](uint64_t shift, NestOptions options) {
    return Must(increment.Call({{vector, shift, kLength}, vector}, {kLength}, options)).verdict();
  };
  const NestVerdict early = call(0, {.budget = absl::Microseconds(1)});
  EXPECT_EQ(early.way, NestWay::kDeclined);
  EXPECT_THAT(early.reason, HasSubstr("even if every loop were parallel"));
  EXPECT_THAT(early.parts, IsEmpty());

  const NestVerdict parallel = call(0, {.check_only = true});
  EXPECT_EQ(parallel.way, NestWay::kParallel);
  EXPECT_LE(early.estimate, parallel.estimate);
  const NestVerdict checked = call(1, {.budget = parallel.estimate});
  EXPECT_EQ(checked.way, NestWay::kDeclined);
  EXPECT_THAT(checked.reason, HasSubstr("may meet"));
  EXPECT_EQ(Must(vector.Reduce()), 0);
  EXPECT_EQ(call(0, {.budget = parallel.estimate}).way, NestWay::kParallel);
  EXPECT_EQ(Must(vector.Reduce()), kLength);
}

TEST_P(NestTest, ALongCallSharesTheDeviceAndStopsWithNothingChanged) {
  const Nest endless = Make([](NestBuilder& nest) {
    const auto cells = nest.NewArray<uint32_t>();
    nest.For(0, 4096, [&](NestIndex i) {
      nest.For(0, int64_t{1} << 33, [&](NestIndex) { cells.Store(i, cells[i] + 1); });
    });
  });
  const auto cells = Must(Vector<uint32_t>::Create(client, 4096));
  Cancellation stop;
  std::string ending;
  std::thread caller(
      [&] { ending = ReasonFor(endless.Call({cells}, {}, {}, {.cancellation = &stop})); });
  EXPECT_TRUE(Eventually([&] { return !ActivityOf(client).jobs.empty(); }));
  std::vector<int32_t> others(5000);
  EXPECT_EQ(ReasonFor(Increment().Call({others, others}, {others.size()})), "OK");
  EXPECT_EQ(others.back(), 1);
  stop.Cancel();
  caller.join();
  EXPECT_EQ(ending, "CANCELLED");
  EXPECT_EQ(Must(cells.Reduce()), 0);
}

TEST_P(NestTest, ManyArraysComeBackByAnyWay) {
  constexpr size_t kArrays = 12;
  constexpr int64_t kLength = 30'000;
  const Nest fill = Make([](NestBuilder& nest) {
    for (size_t which = 0; which < kArrays; ++which) {
      const auto array = nest.NewArray<int16_t>();
      nest.For(0, kLength, [&](NestIndex i) { array.Store(i, (i - which).As<int16_t>()); });
    }
  });
  std::vector arrays(kArrays, std::vector<int16_t>(kLength));
  Must(fill.Call({arrays.begin(), arrays.end()}));
  for (size_t which = 0; which < kArrays; ++which) {
    std::vector<int16_t> expected(kLength);
    std::iota(expected.begin(), expected.end(), -which);
    EXPECT_TRUE(arrays[which] == expected) << which;
  }
}

TEST_P(NestTest, MistakenArgumentsAreRefused) {
  const Nest increment = Increment();
  std::vector<int32_t> good(4);
  const std::vector<int32_t> fixed(4);
  std::vector<float> floats(4);
  EXPECT_EQ(ReasonFor(increment.Call({good, fixed}, {4.0})), "OK");
  EXPECT_EQ(ReasonFor(increment.Call({fixed, good}, {4})), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(increment.Call({good, floats}, {4})), "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(increment.Call({good}, {4})), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(increment.Call({good, good}, {2.5})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(increment.Call({good, good}, {UINT64_MAX})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(increment.Call({good, good}, {5})), "OUT_OF_RANGE");
  EXPECT_THAT(good, ElementsAre(1, 1, 1, 1));
  EXPECT_EQ(ReasonFor(increment.Bind("nest")), "WRONG_TYPE");
  EXPECT_EQ(Must(increment.Progress()).total, 0);

  const auto vector = Must(Vector<int32_t>::Create(client, 5));
  Must(vector.Bind("twice"));
  const auto again = Must(Vector<int32_t>::Open(client, "twice"));
  EXPECT_EQ(ReasonFor(increment.Call({{vector, 1, 4}, again}, {4})), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(increment.Call({{vector, 3, 2}, {again, 0, 3}}, {2})), "OK");

  const auto with_number = [&](auto value, auto number) {
    NestBuilder builder;
    builder.AddResult(number * builder.Constant(value) * number);
    return ReasonFor(Nest::Create(client, builder));
  };
  EXPECT_EQ(with_number(1, 2.0), "OK");
  EXPECT_EQ(with_number(1, 0.5), "INVALID_ARGUMENT");
  EXPECT_EQ(with_number(1U, -1), "INVALID_ARGUMENT");
  EXPECT_EQ(with_number(1.0F, 0.5), "OK");
  EXPECT_EQ(with_number(1.0F, 0.1), "INVALID_ARGUMENT");

  NestBuilder one;
  NestBuilder other;
  one.AddResult(one.Constant(1) + other.Constant(2));
  EXPECT_EQ(ReasonFor(Nest::Create(client, one)), "INVALID_ARGUMENT");
}

TEST_P(NestTest, AnAtomicProgramMayCallANestOnANamedVector) {
  const Nest increment = Increment();
  Must(Must(Vector<int32_t>::Create(client, 3)).Bind("counts"));
  Program program;
  program.SetAtomic();
  const NestMemory memory{.values = Operand(VectorSlice{"counts"}), .writable = true};
  const NestArrayPlace whole{.bytes = 12};
  const ResultRef call = program.NestCall(increment, {3}, {memory}, {whole, whole});
  EXPECT_THAT(Must(client.Run(program).Get<int32_t>({call.instruction, 1})), ElementsAre(1, 1, 1));

  const Nest endless = Make([](NestBuilder& nest) {
    const auto sum = nest.NewVariable<int64_t>(0);
    nest.For(0, int64_t{1} << 40, [&](NestIndex i) { sum.Set(sum.Get() + i); });
    nest.AddResult(sum.Get());
  });
  program.NestCall(endless, {}, {}, {});
  EXPECT_EQ(ReasonFor(client.Run(program)), "LIMIT_EXCEEDED");
}

}  // namespace
}  // namespace hearth::client_test
