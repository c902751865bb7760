#include "nest/sweep_writer.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

#include "nest/arithmetic.h"

namespace hearth::nest {
namespace {

// The bytes that a GPU fetches at once. Lanes that are further apart than this share nothing.
constexpr Wide kSectorBytes = 32;

// A register, or else a number. As a condition, the number 0 stands for none.
struct Value {
  Register name = kNoRegister;
  uint64_t number = 0;

  bool is_register() const { return name != kNoRegister; }
};

// base + number + stride times the innermost counter.
struct Address {
  Value base;
  uint64_t number = 0;
  uint64_t stride = 0;
};

// The first is that whose counter differs between neighbouring lanes.
std::vector<uint32_t> LaneOrder(const Instance& instance, const Stage& sweep) {
  std::vector<double> spread(instance.loops.size());
  for (size_t place = 0; place < instance.accesses.size(); ++place) {
    if (!sweep.slice.accesses[place]) continue;
    const Access& access = instance.accesses[place];
    const std::span<const uint32_t> path = instance.PathOf(access.step);
    double runs = 1;
    for (const uint32_t loop : path) runs *= static_cast<double>(instance.loops[loop].most);
    for (size_t depth = 0; depth < path.size(); ++depth) {
      const Wide apart = std::min(Magnitude(access.offset.coefficients[depth]), kSectorBytes);
      spread[path[depth]] += runs * static_cast<double>(apart);
    }
  }
  std::vector<uint32_t> order(sweep.parallel.rbegin(), sweep.parallel.rend());
  std::ranges::stable_sort(order, {}, [&](uint32_t loop) { return spread[loop]; });
  return order;
}

bool ReadsA(Code code) {
  return code != Code::kCounter && code != Code::kLane && code < Code::kLoop;
}
bool ReadsB(Code code) {
  return code <= Code::kScale || (code >= Code::kStore1 && code < Code::kRequire);
}

class SweepWriter {
 public:
  SweepWriter(const Instance& instance, const Stage& sweep, LoopSet sequential,
              std::span<const Window> memories)
      : instance_(instance),
        nest_(*instance.definition),
        slice_(sweep.slice),
        memories_(memories),
        fixed_(sequential),
        loops_(instance.loops.size()),
        values_(nest_.size()) {
    uint64_t divisor = 1;
    for (const uint32_t loop : LaneOrder(instance, sweep)) {
      fixed_.set(loop);
      loops_[loop].lane_divisor = std::exchange(divisor, divisor * instance.loops[loop].most);
    }
    for (const uint32_t loop : sweep.last_round_only) {
      fixed_.set(loop);
      const uint64_t last = instance.loops[loop].most - 1;
      loops_[loop].lane_counter =
          Compute(CodeOf(Formula::kCopy), last > UINT32_MAX, {.number = last});
    }
    variables_.fill(kNoRegister);
  }

  Listing Write() && {
    for (StepId id = 0; id < nest_.size(); ++id) {
      const Fact& fact = instance_.facts[id];
      if (slice_.steps[id]) WriteStep(id, nest_[id], fact);
      if (nest_[id].operation == Operation::kEnd && fact.loop) Close(*fact.loop);
    }
    // Registers keep what their loops' last rounds left, so this is done once and not in each.
    for (const auto& [id, value] : last_offers_) {
      Emit({{.code = Code::kLastOffer,
             .which = static_cast<uint8_t>(nest_[id].number),
             .number = instance_.LastPosition(id)}},
           {}, value);
    }
    return {std::move(scopes_.front().lines), std::move(wide_)};
  }

 private:
  // A register, a loop, and the coefficient of its counter.
  using SumKey = std::tuple<Register, uint32_t, uint64_t>;

  // The sweep's own lines, or those of a loop that its lanes go round.
  struct Scope {
    uint32_t loop = 0;
    std::vector<Line> lines;
    std::map<SumKey, Value> sums;
  };

  struct LoopNotes {
    // 0 unless it is parallel.
    uint64_t lane_divisor = 0;
    Value lane_counter;
    size_t scope = 0;
    // Whether this round is one that the nest would run.
    Value inside;
  };

  Register NewRegister(bool wide) {
    wide_.push_back(wide);
    return static_cast<Register>(wide_.size() - 1);
  }

  void Emit(Command command, Value a = {}, Value b = {}, Value c = {}, Register to = kNoRegister) {
    EmitIn(scopes_.back(), command, a, b, c, to);
  }

  void EmitIn(Scope& scope, Command command, Value a, Value b, Value c, Register to) {
    const Code code = command.head.code;
    bool has_room = code <= Code::kSelect;
    for (const auto& [value, place] :
         {std::pair(&a, &command.head.a), std::pair(&b, &command.head.b)}) {
      if (value->is_register()) continue;
      if (value->number == 0) {
        const bool is_read = place == &command.head.a ? ReadsA(code) : ReadsB(code);
        if (is_read) *place = kernels::nest::kZero;
      } else if (std::exchange(has_room, false)) {
        *place = kernels::nest::kNumber;
        command.head.number = value->number;
      } else {
        const Register copy = NewRegister(value->number > UINT32_MAX);
        EmitIn(scope, {{CodeOf(Formula::kCopy)}}, *value, {}, {}, copy);
        *value = {copy};
      }
    }
    scope.lines.push_back({command, a.name, b.name, c.name, to});
  }

  Value Compute(Code code, bool wide, Value a, Value b = {}, Value c = {}) {
    const Register to = NewRegister(wide);
    Emit({{code}}, a, b, c, to);
    return {to};
  }

  Value Both(Value a, Value b) {
    if (!a.is_register() || !b.is_register()) return a.is_register() ? a : b;
    return Compute(CodeOf(Formula::kBoth), false, a, b);
  }

  uint8_t CounterOf(uint32_t place) const {
    return static_cast<uint8_t>(instance_.loops[place].depth() + (fixed_[place] ? 0 : kMostDepth));
  }

  Value Counter(uint32_t place, Scope& scope) {
    const Loop& loop = instance_.loops[place];
    LoopNotes& notes = loops_[place];
    if (notes.lane_counter.is_register()) return notes.lane_counter;
    const Register to = NewRegister(loop.most > UINT32_MAX);
    if (notes.lane_divisor == 0) {
      EmitIn(scope, {{Code::kCounter, CounterOf(place)}}, {}, {}, {}, to);
      return {to};
    }
    EmitIn(scopes_.front(), {{.code = Code::kLane, .number = notes.lane_divisor}, loop.most}, {},
           {}, {}, to);
    return notes.lane_counter = {to};
  }

  Value ValueOf(StepId step) {
    const Fact& fact = instance_.facts[step];
    if (fact.constant) return {.number = *fact.constant};
    if (nest_[fact.source].operation != Operation::kLoop) return values_[fact.source];
    return Counter(instance_.facts[fact.source].place, scopes_.back());
  }

  Value Condition(const Fact& fact) {
    const Value inside = fact.loop ? loops_[*fact.loop].inside : Value{};
    return fact.when == kNoStep ? inside : Both(inside, ValueOf(fact.when));
  }

  // Each term is added in the outermost scope that knows it. It is made to start from 0, so that
  // the sum seldom needs two slots.
  Address AddressOf(const Form& form, std::span<const uint32_t> path) {
    std::vector<uint32_t> terms(path.begin(), path.end());
    std::ranges::stable_sort(terms, {}, [&](uint32_t loop) { return loops_[loop].scope; });
    Address address{.number = static_cast<uint64_t>(form.constant)};
    Wide greatest = 0;
    for (const uint32_t place : terms) {
      const Loop& loop = instance_.loops[place];
      const Wide coefficient = form.coefficients[loop.depth()];
      if (coefficient == 0 || loop.most == 1) continue;
      const auto factor = static_cast<uint64_t>(coefficient);
      if (loops_[place].scope != 0 && loops_[place].scope == scopes_.size() - 1) {
        address.stride = factor;
        continue;
      }
      const Wide span = Magnitude(coefficient) * (loop.most - 1);
      const auto lift = static_cast<uint64_t>(coefficient < 0 ? span : 0);
      greatest += span;
      address.number -= lift;
      Scope& scope = scopes_[loops_[place].scope];
      Value& sum = scope.sums[{address.base.name, place, factor}];
      if (!sum.is_register()) {
        const Value counter = Counter(place, scope);
        sum = {NewRegister(greatest > UINT32_MAX)};
        EmitIn(scope, {{.code = Code::kScale, .number = factor}, lift}, address.base, counter, {},
               sum.name);
      }
      address.base = sum;
    }
    return address;
  }

  Value CountOf(const Loop& loop) {
    const Address count = AddressOf(loop.count, std::span(loop.path).first(loop.depth()));
    const Value counter =
        count.stride == 0 ? Value{} : Counter(scopes_.back().loop, scopes_.back());
    const Register sum = NewRegister(true);
    Emit({{.code = Code::kScale, .number = count.stride}, count.number}, count.base, counter, {},
         sum);
    return {sum};
  }

  void Open(const Fact& fact) {
    const Loop& loop = instance_.loops[fact.place];
    Value inside = Condition(fact);
    const Value count = loop.count.is_constant() ? Value{} : CountOf(loop);
    if (!fixed_[fact.place]) {
      loops_[fact.place].scope = scopes_.size();
      scopes_.push_back({.loop = fact.place});
    }
    if (count.is_register()) {
      const Value counter = Counter(fact.place, scopes_.back());
      inside = Both(inside, Compute(CodeOf(Formula::kLessI64), false, counter, count));
    }
    loops_[fact.place].inside = inside;
  }

  void Close(uint32_t place) {
    if (loops_[place].scope == 0) return;
    const Loop& loop = instance_.loops[place];
    const std::vector<Line> body = std::move(scopes_.back().lines);
    scopes_.pop_back();
    const uint8_t own = CounterOf(place);
    const uint8_t outer = scopes_.size() > 1 ? CounterOf(scopes_.back().loop) : own;
    Emit({{Code::kLoop, own}});
    scopes_.back().lines.insert(scopes_.back().lines.end(), body.begin(), body.end());
    Emit({{.code = Code::kNext, .which = own, .number = loop.most}, outer});
  }

  void WriteAccess(StepId id, const Step& step, const Fact& fact) {
    const Access& access = instance_.accesses[fact.place];
    const Window memory = memories_[access.memory];
    uint64_t spread =
        reinterpret_cast<uintptr_t>(memory.data) + static_cast<uint64_t>(access.offset.constant);
    for (const Wide coefficient : access.offset.coefficients) {
      spread |= static_cast<uint64_t>(coefficient);
    }
    const int kind = spread % access.bytes == 0 ? std::countr_zero(access.bytes) : 4;
    const Address address = AddressOf(access.offset, instance_.PathOf(id));
    const Value condition = Condition(fact);
    if (!access.stores) values_[id] = {NewRegister(access.bytes == 8)};
    Emit({.head = {.code = static_cast<Code>(
                       static_cast<int>(access.stores ? Code::kStore1 : Code::kLoad1) + kind),
                   .which = static_cast<uint8_t>(access.bytes),
                   .number = address.number},
          .stride = address.stride,
          .extent = memory.bytes - access.bytes + 1,
          .data = reinterpret_cast<uint8_t*>(memory.data)},
         address.base, access.stores ? ValueOf(step.b) : Value{}, condition, values_[id].name);
  }

  // `read` is whether what it has held may matter.
  Register Variable(const Step& step, bool read) {
    Register& name = variables_[step.number];
    if (name != kNoRegister) return name;
    name = NewRegister(BytesOf(step.type) == 8);
    if (read) EmitIn(scopes_.front(), {{CodeOf(Formula::kCopy)}}, {}, {}, {}, name);
    return name;
  }

  void WriteSet(const Step& step, const Fact& fact) {
    const Value condition = Condition(fact);
    const Register name = Variable(step, condition.is_register());
    if (condition.is_register()) {
      Emit({{Code::kSelect}}, ValueOf(step.a), {name}, condition, name);
    } else {
      Emit({{CodeOf(Formula::kCopy)}}, ValueOf(step.a), {}, {}, name);
    }
  }

  void WriteResult(StepId id, const Step& step, const Fact& fact) {
    if (fact.certain) {
      last_offers_.emplace_back(id, ValueOf(step.a));
      return;
    }
    Form position{fact.position};
    const std::span<const uint32_t> path = instance_.PathOf(id);
    for (size_t depth = 0; depth < path.size(); ++depth) {
      position.coefficients[depth] = instance_.loops[path[depth]].stride;
    }
    const Address address = AddressOf(position, path);
    const Value condition = Condition(fact);
    Emit({{.code = Code::kOffer,
           .which = static_cast<uint8_t>(step.number),
           .number = address.number},
          address.stride,
          instance_.results_settled_at[step.number]},
         address.base, ValueOf(step.a), condition);
  }

  void WriteRequirement(StepId id, const Fact& fact, Value holds) {
    Emit({{.code = Code::kRequire, .number = id}}, holds, {}, Condition(fact));
  }

  Value WriteArithmetic(StepId id, const Step& step, const Fact& fact) {
    const bool wide = BytesOf(ValueType(step)) == 8;
    const Value a = ValueOf(step.a);
    Value b = OperandCount(step.operation) > 1 ? ValueOf(step.b) : Value{};
    if (step.operation == Operation::kSelect) {
      return Compute(Code::kSelect, wide, b, ValueOf(step.c), a);
    }
    if (std::ranges::binary_search(slice_.statements, id)) {
      WriteRequirement(id, fact, Compute(CodeOf(DivisionTest(step.type)), false, a, b));
    }
    const Type from = ValueType(nest_[step.a]);
    const Formula formula = FormulaOf(step.operation, step.type, from).value_or(Formula::kCount);
    if (step.operation == Operation::kConvert) b = {.number = MaskOf(step.type)};
    // Values have zeros above them already.
    if (formula == Formula::kAnd && BytesOf(step.type) > BytesOf(from)) return a;
    const Value value = Compute(CodeOf(formula), wide, a, b);
    if (fact.when == kNoStep) return value;
    return Compute(Code::kSelect, wide, value, {}, ValueOf(fact.when));
  }

  void WriteStep(StepId id, const Step& step, const Fact& fact) {
    switch (step.operation) {
      case Operation::kLoop:
        return Open(fact);
      case Operation::kLoad:
      case Operation::kStore:
        return WriteAccess(id, step, fact);
      case Operation::kGet:
        values_[id] =
            Compute(CodeOf(Formula::kCopy), BytesOf(step.type) == 8, {Variable(step, true)});
        return;
      case Operation::kSet:
        return WriteSet(step, fact);
      case Operation::kResult:
        return WriteResult(id, step, fact);
      case Operation::kRequire:
        return WriteRequirement(id, fact, ValueOf(step.a));
      default:
        values_[id] = WriteArithmetic(id, step, fact);
    }
  }

  const Instance& instance_;
  const Definition& nest_;
  const Slice& slice_;
  std::span<const Window> memories_;
  // A lane runs just one round of these.
  LoopSet fixed_;
  std::vector<LoopNotes> loops_;
  std::vector<Value> values_;
  std::array<Register, kMostNumbered> variables_{};
  std::vector<std::pair<StepId, Value>> last_offers_;
  std::vector<Scope> scopes_{1};
  std::vector<bool> wide_;
};

}  // namespace

Listing WriteSweep(const Instance& instance, const Stage& sweep, LoopSet sequential,
                   std::span<const Window> memories) {
  return SweepWriter(instance, sweep, sequential, memories).Write();
}

}  // namespace hearth::nest
