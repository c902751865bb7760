// What a call's parameters are taken to imply of integer arithmetic, against doing that arithmetic.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "tests/nest/random_nest.h"

namespace hearth::nest::model {
namespace {

// A load whose offset and condition are any arithmetic on two counters.
class ArithmeticNest {
 public:
  explicit ArithmeticNest(uint64_t seed) : random_(seed) {
    const StepId outer = Loop(trial.Constant(Type::kI64, 1 + random_() % 6));
    const StepId count = trial.Constant(Type::kI64, random_() % 6);
    Loop(random_() % 2 == 0 ? count : trial.Add({Operation::kSubtract, Type::kI64, outer, count}));
    const StepId when = random_() % 2 == 0 ? Value(AnyType(), 3) : kNoStep;
    load = trial.Add({.operation = Operation::kLoad,
                      .type = Type::kU8,
                      .a = Value(Type::kI64, 3),
                      .when = when});
    trial.Add({Operation::kEnd});
    trial.Add({Operation::kEnd});
  }

  Trial trial;
  StepId load;

 private:
  StepId Loop(StepId count) {
    return loops_.emplace_back(trial.Add({.operation = Operation::kLoop, .a = count}));
  }

  Type AnyType() { return static_cast<Type>(static_cast<int>(Type::kI32) + random_() % 4); }

  StepId Number(Type type) {
    constexpr std::array<int64_t, 16> kNumbers = {0,
                                                  1,
                                                  1,
                                                  2,
                                                  3,
                                                  4,
                                                  7,
                                                  8,
                                                  -1,
                                                  -2,
                                                  -4,
                                                  255,
                                                  INT32_MAX - 2,
                                                  INT32_MIN,
                                                  UINT32_MAX,
                                                  INT64_MAX - 2};
    return trial.Constant(type, kNumbers[random_() % kNumbers.size()]);
  }

  StepId Value(Type type, int height) {
    const uint64_t kind = random_() % 16;
    if (height == 0 || kind == 0) {
      return trial.Add({Operation::kConvert, type, loops_[random_() % 2]});
    }
    if (kind <= 2) {
      const auto between = static_cast<Type>(1 + random_() % 8);
      const StepId value = trial.Add({Operation::kConvert, between, Value(AnyType(), height - 1)});
      return trial.Add({Operation::kConvert, type, value});
    }
    const Type own = kind <= 5 ? AnyType() : type;
    const StepId a = Value(own, height - 1);
    const StepId b = random_() % 3 == 0 ? Value(own, height - 1) : Number(own);
    if (kind <= 5) {
      const auto test = static_cast<Operation>(static_cast<int>(Operation::kEqual) + random_() % 4);
      return trial.Add({Operation::kConvert, type, trial.Add({test, own, a, b})});
    }
    if (kind == 6) return trial.Add({Operation::kSelect, type, Value(AnyType(), height - 1), a, b});
    const auto operation = static_cast<Operation>(static_cast<int>(Operation::kAdd) +
                                                  random_() % (kind <= 9 ? 3 : 13));
    return random_() % 4 == 0 ? trial.Add({operation, type, b, a})
                              : trial.Add({operation, type, a, b});
  }

  std::mt19937_64 random_;
  std::vector<StepId> loops_;
};

void ExpectAsProved(const Instance& instance, const Touch& touch) {
  ASSERT_TRUE(instance.facts[touch.step].live);
  const Access& access = instance.accesses.front();
  Box point{};
  for (size_t depth = 0; depth < touch.counters.size(); ++depth) {
    const int64_t counter = touch.counters[depth];
    point[depth] = {counter, counter};
    EXPECT_TRUE(access.box[depth].low <= counter && counter <= access.box[depth].high);
  }
  EXPECT_TRUE(access.offset.RangeIn(point).low == touch.offset);
  EXPECT_TRUE(access.range.low <= touch.offset && touch.offset <= access.range.high);
}

TEST(NestReasonerTest, AnOffsetThatIsCalledAffineIsWhatItsArithmeticGives) {
  int affine = 0;
  int refused = 0;
  for (uint64_t seed = 0; seed < 60'000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const ArithmeticNest nest(seed);
    const Definition definition = Definition::Check(nest.trial.steps).value();
    const absl::StatusOr<Instance> instance = Instance::Of(definition, {});
    ++(instance.ok() ? affine : refused);
    if (!instance.ok()) continue;
    const auto touches = [&](const std::vector<Step>& steps) {
      int count = 0;
      std::byte byte{};
      const auto locate = [&](const Touch& touch) {
        ExpectAsProved(*instance, touch);
        ++count;
        return &byte;
      };
      return model::Run(steps, {}, locate) ? count : -1;
    };
    // A condition that is said always to hold can be left out.
    std::vector<Step> trimmed = nest.trial.steps;
    const Fact& fact = instance->facts[nest.load];
    if (fact.live && fact.when == kNoStep) trimmed[nest.load].when = kNoStep;
    EXPECT_EQ(touches(trimmed), touches(nest.trial.steps));
  }
  EXPECT_GT(affine, 30'000);
  EXPECT_GT(refused, 3000);
}

}  // namespace
}  // namespace hearth::nest::model
