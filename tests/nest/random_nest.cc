#include "tests/nest/random_nest.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace hearth::nest::model {
namespace {

constexpr uint32_t kArrays = 4;
constexpr std::array kDataTypes = {Type::kI32, Type::kU32, Type::kI64, Type::kF32, Type::kF64};
constexpr std::array kStoredTypes = {Type::kU8,  Type::kI16, Type::kI32, Type::kI32,
                                     Type::kI64, Type::kF32, Type::kF32, Type::kF64};

class Generator {
 public:
  Generator(uint64_t seed, const Variety& variety) : random_(seed), variety_(variety) {
    for (Type& type : array_types_) type = Pick(kStoredTypes);
  }

  Trial Make() && {
    Block(variety_.time_loop ? 2 : 3);
    if (variety_.time_loop) TimeLoop();
    const uint32_t memories = 1 + Below(kArrays);
    trial_.memories.resize(memories);
    for (uint32_t array = 0; array < kArrays; ++array) {
      const auto [low, high] = reach_[array];
      const uint32_t memory = Below(memories);
      const uint64_t start = Chance(10) ? Below(20) : 8 * Below(Chance(50) ? 3 : 100);
      trial_.arrays.push_back(
          {memory, start, static_cast<uint64_t>(high - low), static_cast<uint64_t>(low)});
      std::vector<uint8_t>& bytes = trial_.memories[memory];
      bytes.resize(std::max<size_t>(bytes.size(), start + high - low));
    }
    for (std::vector<uint8_t>& bytes : trial_.memories) {
      for (uint8_t& byte : bytes) byte = Chance(20) ? 0 : random_();
    }
    return std::move(trial_);
  }

 private:
  struct OpenLoop {
    StepId step;
    int64_t most;
    bool is_time = false;
  };

  uint32_t Below(uint64_t bound) { return random_() % bound; }
  bool Chance(uint32_t percent) { return Below(100) < percent; }
  int64_t Between(int64_t low, int64_t high) { return low + Below(high - low + 1); }
  template <typename List>
  List::value_type Pick(const List& list) {
    return list[Below(list.size())];
  }

  StepId Apply(Operation operation, Type type, StepId a, StepId b = 0, StepId c = 0) {
    return trial_.Add({operation, type, a, b, c});
  }

  StepId Number(Type type, int64_t number) {
    if (Chance(70) || trial_.parameters.size() == kMostNumbered) {
      return trial_.Constant(type, number);
    }
    trial_.parameters.push_back(number);
    return trial_.Add(
        {.operation = Operation::kParameter, .type = type, .number = trial_.parameters.size() - 1});
  }

  // In 32 bits or 64, as compilers have it.
  StepId Affine(int64_t constant, const std::vector<int64_t>& coefficients) {
    const Type type = Chance(30) ? Type::kI32 : Type::kI64;
    StepId sum = Number(type, constant);
    for (size_t depth = 0; depth < coefficients.size(); ++depth) {
      if (coefficients[depth] == 0) continue;
      const StepId counter = Apply(Operation::kConvert, type, open_[depth].step);
      const StepId term =
          Apply(Operation::kMultiply, type, counter, Number(type, coefficients[depth]));
      sum = Apply(Operation::kAdd, type, sum, term);
    }
    return Apply(Operation::kConvert, Type::kI64, sum);
  }

  // Mostly rows one after another, which are often independent; sometimes anything.
  StepId Offset(uint32_t array, uint32_t bytes) {
    std::vector<int64_t> coefficients(open_.size());
    int64_t stride = int64_t{bytes} * (array % 2 + 1);
    for (size_t depth = open_.size(); depth-- > 0;) {
      if (open_[depth].is_time && Chance(85)) continue;
      coefficients[depth] = Chance(12) ? Between(-4, 4) * (Chance(90) ? bytes : 1) : stride;
      if (array == 0 || Chance(4)) coefficients[depth] = -coefficients[depth];
      stride *= open_[depth].most;
    }
    const int64_t constant = Chance(65) ? 0 : Between(-3, 3) * (Chance(70) ? bytes : stride / 4);
    int64_t low = constant;
    int64_t high = constant + bytes;
    for (size_t depth = 0; depth < open_.size(); ++depth) {
      (coefficients[depth] < 0 ? low : high) += coefficients[depth] * (open_[depth].most - 1);
    }
    reach_[array] = {std::min(reach_[array].first, low), std::max(reach_[array].second, high)};
    return Affine(constant, coefficients);
  }

  StepId Convert(StepId value, Type to) {
    const Type from = ValueType(trial_.steps[value]);
    if (IsFloat(from) != IsFloat(to)) {
      value = Apply(Operation::kConvert, Chance(50) ? Type::kI32 : Type::kI64, value);
    }
    return Apply(Operation::kConvert, to, value);
  }

  StepId Flag() {
    if (!open_.empty() && Chance(50)) {
      std::vector<int64_t> coefficients(open_.size());
      for (int64_t& coefficient : coefficients) coefficient = Between(-1, 1);
      const StepId left = Affine(Between(-3, 3), coefficients);
      const StepId flag = Apply(Comparison(), Type::kI64, left, Number(Type::kI64, Between(0, 3)));
      if (Chance(70)) return flag;
      const auto joint = std::array{Operation::kAnd, Operation::kOr, Operation::kXor};
      return Apply(Pick(joint), Type::kU32, flag, Chance(70) ? Flag() : Number(Type::kU32, 1));
    }
    const Type type = Pick(kDataTypes);
    const StepId left = Value(type, 0);
    return Apply(Comparison(), type, left, Value(type, 0));
  }

  Operation Comparison() {
    return static_cast<Operation>(static_cast<uint32_t>(Operation::kEqual) + Below(4));
  }
  StepId When() { return variety_.conditions && Chance(15) ? Flag() : kNoStep; }

  StepId Leaf(Type type) {
    const uint32_t kind = Below(100);
    if (kind < 20 && !values_.empty()) return Convert(Pick(values_), type);
    if (kind < 35 && variety_.variables && !variables_.empty()) {
      const uint32_t number = Below(variables_.size());
      return Convert(
          trial_.Add({.operation = Operation::kGet, .type = variables_[number], .number = number}),
          type);
    }
    if (kind < 45 && !open_.empty()) return Convert(Pick(open_).step, type);
    if (kind < 55 || accesses_ > 40) return trial_.Constant(type, Pick(AwkwardValues(type)));
    ++accesses_;
    const uint32_t array = Below(kArrays);
    const Type stored = array_types_[array];
    const StepId offset = Offset(array, BytesOf(stored));
    const StepId when = variety_.conditions && Chance(8) ? Flag() : kNoStep;
    return Convert(trial_.Add({Operation::kLoad, stored, offset, 0, 0, array, when}), type);
  }

  StepId Value(Type type, int height) {
    if (height == 0 || Chance(25)) return Leaf(type);
    const StepId a = Value(type, height - 1);
    const StepId b = Value(type, height - 1);
    StepId value = 0;
    if (Chance(15)) {
      value = Apply(Operation::kSelect, type, Flag(), a, b);
    } else if (IsInteger(type) && Chance(10)) {
      const StepId when = Apply(Operation::kLess, type, Number(type, 0), b);
      value = trial_.Add({Chance(50) ? Operation::kDivide : Operation::kRemainder, type, a, b, 0, 0,
                          Chance(98) ? when : kNoStep});
    } else {
      const auto common = std::array{Operation::kAdd, Operation::kSubtract, Operation::kMultiply,
                                     Operation::kMin, Operation::kMax};
      value = Apply(IsInteger(type) && Chance(30) ? Operation::kXor : Pick(common), type, a, b);
    }
    values_.push_back(value);
    return value;
  }

  void Store() {
    ++accesses_;
    const uint32_t array = Below(kArrays);
    const Type type = array_types_[array];
    const StepId value = Convert(Value(Pick(kDataTypes), 2), type);
    const StepId offset = Offset(array, BytesOf(type));
    trial_.Add({Operation::kStore, type, offset, value, 0, array, When()});
  }

  void Set() {
    const bool fresh = variables_.empty() || Chance(40);
    const Type type = fresh ? Pick(kDataTypes) : Pick(variables_);
    const StepId value = Value(type, 2);
    if (fresh) variables_.push_back(type);
    const size_t number =
        fresh ? variables_.size() - 1 : std::ranges::find(variables_, type) - variables_.begin();
    trial_.Add({Operation::kSet, type, value, 0, 0, number, When()});
  }

  void Loop(int levels) {
    int64_t rounds = 1;
    for (const OpenLoop& loop : open_) rounds *= loop.most;
    const int64_t room = std::max<int64_t>(variety_.rounds / rounds, 2);
    int64_t most = Between(1, Chance(40) ? room : std::min<int64_t>(room, 7));
    std::vector<int64_t> slope(open_.size());
    const int64_t constant = Chance(3) ? Between(-2, 0) : most;
    if (!open_.empty() && Chance(25)) {
      const size_t depth = Below(open_.size());
      slope[depth] = Chance(50) || open_[depth].most > room ? -1 : 1;
      if (slope[depth] > 0) most += open_[depth].most - 1;
    }
    const StepId count = Affine(constant, slope);
    const StepId when = When();
    open_.push_back({trial_.Add({.operation = Operation::kLoop, .a = count, .when = when}), most});
    const size_t visible = values_.size();
    Block(levels - 1);
    values_.resize(visible);
    open_.pop_back();
    trial_.Add({Operation::kEnd});
  }

  void TimeLoop() {
    const auto open = [&](int64_t count, bool is_time) {
      const StepId step = trial_.Add({Operation::kLoop, {}, Number(Type::kI64, count)});
      open_.push_back({step, count, is_time});
    };
    const auto close = [&] {
      open_.pop_back();
      values_.clear();
      trial_.Add({Operation::kEnd});
    };
    open(Between(2, 4), true);
    for (uint32_t sweeps = 1 + Below(3); sweeps > 0; --sweeps) {
      open(Between(300, 3000), false);
      Store();
      close();
    }
    close();
  }

  void Block(int levels) {
    for (uint32_t items = 1 + Below(Chance(50) ? 1 : 4); items > 0; --items) {
      if (trial_.steps.size() > kMostSteps / 2) return;
      const uint32_t kind = Below(100);
      if (levels > 0 && Chance(open_.empty() ? 90 : 50)) {
        Loop(levels);
      } else if (kind < 25 && variety_.variables) {
        Set();
        ++items;
      } else if (kind < 40) {
        const Type type = Pick(kDataTypes);
        const StepId value = Value(type, 1);
        trial_.Add({Operation::kResult, type, value, 0, 0, Below(3), When()});
      } else {
        Store();
      }
    }
  }

  std::mt19937_64 random_;
  Variety variety_;
  Trial trial_;
  std::array<Type, kArrays> array_types_{};
  std::array<std::pair<int64_t, int64_t>, kArrays> reach_{};
  std::vector<OpenLoop> open_;
  // Those that a step here may use.
  std::vector<StepId> values_;
  std::vector<Type> variables_;
  uint32_t accesses_ = 0;
};

}  // namespace

std::optional<std::vector<uint64_t>> Trial::RunInOrder(
    const std::function<void(const Touch&, uint32_t, int64_t)>& watch) {
  return Run(steps, parameters, [&](const Touch& touch) -> std::byte* {
    const ArrayPlace& array = arrays[touch.array];
    const uint64_t within = touch.offset - array.first_offset;
    if (within > array.bytes || touch.bytes > array.bytes - within) return nullptr;
    if (watch) watch(touch, array.memory, static_cast<int64_t>(array.start_bytes + within));
    return reinterpret_cast<std::byte*>(&memories[array.memory][array.start_bytes + within]);
  });
}

std::vector<MemoryShape> Trial::Shapes() const {
  std::vector<MemoryShape> shapes;
  shapes.reserve(memories.size());
  for (const std::vector<uint8_t>& bytes : memories) shapes.push_back({bytes.size(), true});
  return shapes;
}

Trial RandomTrial(uint64_t seed, const Variety& variety) { return Generator(seed, variety).Make(); }

std::vector<uint64_t> AwkwardValues(Type type) {
  const uint64_t all = MaskOf(type);
  const uint64_t sign = all / 2 + 1;
  std::vector<uint64_t> values = {0, 1, 2, 7, 31, 32, 65, sign - 1, 0x0123456789abcdef & all};
  const uint64_t quiet = uint64_t{1} << (BytesOf(type) == 8 ? 51 : 22);
  for (const double number : {1.0, 0.1, 3.5, 16777217.0, 2147483647.5, 2147483648.0, 0x1p63, 1e-40,
                              3e38, 1e308, __builtin_inf()}) {
    if (BytesOf(type) == 8) values.push_back(std::bit_cast<uint64_t>(number));
    if (BytesOf(type) == 4) values.push_back(std::bit_cast<uint32_t>(static_cast<float>(number)));
  }
  if (BytesOf(type) >= 4) {
    values.insert(values.end(), {values.back() | 5, values.back() | quiet | quiet >> 2});
  }
  for (const uint64_t value : std::vector(values)) {
    values.insert(values.end(), {value ^ sign, -value & all});
  }
  return values;
}

}  // namespace hearth::nest::model
