#include "nest/instance.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "nest/arithmetic.h"
#include "nest/reasoner.h"

namespace hearth::nest {
namespace {

std::string Decimal(Wide n) {
  return absl::StrCat(n < 0 ? "-" : "", static_cast<uint64_t>(Magnitude(n)));
}

absl::Status TooMuchWork() {
  return absl::ResourceExhaustedError("a call of a nest takes at most 2^50 steps");
}

// Goes through the steps once, with the parameters' values.
class Specializer {
 public:
  Specializer(Instance& instance, std::span<const uint64_t> parameters)
      : instance_(instance),
        nest_(*instance.definition),
        parameters_(parameters),
        is_flag_(nest_.size()),
        reasoner_(instance, is_flag_) {}

  absl::Status Run() {
    for (id_ = 0; id_ < nest_.size(); ++id_) {
      absl::Status status = Visit(nest_[id_], instance_.facts[id_]);
      if (reasoner_.exhausted()) {
        return absl::ResourceExhaustedError(
            "the nest's counts, offsets and conditions are too intricate to check");
      }
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

 private:
  using DomainId = Reasoner::DomainId;

  struct Scope {
    std::optional<uint32_t> loop;
    DomainId domain;
    bool certain;
  };

  absl::Status Visit(const Step& step, Fact& fact) {
    const Scope scope = scopes_.back();
    fact.source = id_;
    fact.loop = scope.loop;
    if (step.operation == Operation::kEnd) {
      instance_.loops[scope.loop.value_or(0)].end = id_;
      scopes_.pop_back();
      return absl::OkStatus();
    }
    DomainId domain = scope.domain;
    if (step.when != kNoStep && !reasoner_.Always(step.when, true, domain)) {
      fact.when = instance_.facts[step.when].source;
      domain = reasoner_.Assume(step.when, true, domain);
    }
    if (reasoner_[domain].empty()) return Skip();
    fact.live = true;
    fact.certain = scope.certain && fact.when == kNoStep;
    fact.is_statement = IsStatement(step);

    if (step.operation == Operation::kLoop) return Open(step, fact, domain);
    if (IsAccess(step.operation)) return AddAccess(step, fact, domain);
    if (step.operation == Operation::kRequire) return AddRequirement(step, fact, domain);
    if (step.operation == Operation::kConstant) fact.constant = step.number & MaskOf(step.type);
    if (step.operation == Operation::kParameter) {
      fact.constant = parameters_[step.number] & MaskOf(step.type);
    }
    if (IsArithmetic(step.operation)) Fold(step, fact);
    is_flag_[id_] = IsFlag(step, fact);
    return absl::OkStatus();
  }

  // Passes over a step that never runs, with its body if it is a loop.
  absl::Status Skip() {
    for (uint32_t open = 0;; ++id_) {
      instance_.facts[id_] = {.constant = 0, .source = id_};
      is_flag_[id_] = true;
      if (nest_[id_].operation == Operation::kLoop) ++open;
      if (nest_[id_].operation == Operation::kEnd) --open;
      if (open == 0) return absl::OkStatus();
    }
  }

  absl::Status NotAffine(const char* what) const {
    return absl::InvalidArgumentError(
        absl::StrCat("step ", id_, ": with these parameters its ", what,
                     " is not affine in the loops' counters. For a least, a greatest or a "
                     "remainder, try a condition"));
  }

  absl::Status Open(const Step& step, Fact& fact, DomainId domain) {
    const std::optional<Form> count = reasoner_.Exact(step.a, /*is_signed=*/true, domain);
    if (!count) return NotAffine("count");
    const Interval counts = reasoner_.RangeOf(*count, domain);
    if (counts.empty() || counts.high <= 0) return Skip();
    if (counts.high > kMostWork) return TooMuchWork();
    Loop loop{.step = id_, .count = *count, .most = static_cast<uint64_t>(counts.high)};
    if (fact.loop) loop.path = instance_.loops[*fact.loop].path;
    fact.place = static_cast<uint32_t>(instance_.loops.size());
    loop.path.push_back(fact.place);
    const DomainId body = reasoner_.Enter(domain, loop.depth(), *count, counts.high);
    if (reasoner_[body].empty()) return Skip();
    scopes_.push_back({fact.place, body, fact.certain && count->is_constant()});
    instance_.loops.push_back(std::move(loop));
    return absl::OkStatus();
  }

  absl::Status AddAccess(const Step& step, Fact& fact, DomainId domain) {
    const std::optional<Form> offset = reasoner_.Exact(step.a, /*is_signed=*/true, domain);
    if (!offset) return NotAffine("offset");
    const Interval range = reasoner_.RangeOf(*offset, domain);
    if (range.empty()) return Skip();
    fact.place = static_cast<uint32_t>(instance_.accesses.size());
    instance_.accesses.push_back({.step = id_,
                                  .array = static_cast<uint32_t>(step.number),
                                  .bytes = BytesOf(step.type),
                                  .stores = step.operation == Operation::kStore,
                                  .offset = *offset,
                                  .range = range,
                                  .box = reasoner_[domain].box(),
                                  .certain = fact.certain});
    return absl::OkStatus();
  }

  absl::Status AddRequirement(const Step& step, const Fact& fact, DomainId domain) {
    if (reasoner_.Always(step.a, true, domain)) return Skip();
    if (!fact.certain || !reasoner_.Always(step.a, false, domain)) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("step ", id_, ": its requirement is not met"));
  }

  const std::optional<uint64_t>& Constant(StepId step) const {
    return instance_.facts[step].constant;
  }

  void Fold(const Step& step, Fact& fact) {
    const int operands = OperandCount(step.operation);
    const std::optional<uint64_t> a = Constant(step.a);
    const std::optional<uint64_t> b = operands > 1 ? Constant(step.b) : 0;
    if (IsIntegerDivision(step)) {
      // An unknown dividend is taken to be the one that can overflow.
      const uint64_t least = MaskOf(step.type) / 2 + 1;
      fact.is_statement =
          !b || kernels::nest::Compute(DivisionTest(step.type), a.value_or(least), *b) == 0;
      if (fact.is_statement || fact.when != kNoStep) return;
    }
    std::optional<StepId> same;
    if (step.operation == Operation::kSelect) {
      if (a) same = *a != 0 ? step.b : step.c;
    } else if (a && b) {
      fact.constant = Evaluate(step, ValueType(nest_[step.a]), *a, *b, 0);
    } else if (KeepsBits(step)) {
      same = step.a;
    } else if (IsInteger(step.type) && operands == 2) {
      same = Absorb(step, step.a, step.b);
      if (!same && Commutes(step.operation)) same = Absorb(step, step.b, step.a);
    }
    if (!same) return;
    fact.constant = Constant(*same);
    fact.source = instance_.facts[*same].source;
  }

  bool KeepsBits(const Step& step) const {
    const Type from = ValueType(nest_[step.a]);
    return step.operation == Operation::kReinterpret ||
           (step.operation == Operation::kConvert && IsFloat(from) == IsFloat(step.type) &&
            BytesOf(from) == BytesOf(step.type));
  }

  static bool Commutes(Operation operation) {
    return operation == Operation::kAdd || operation == Operation::kMultiply ||
           operation == Operation::kAnd || operation == Operation::kOr ||
           operation == Operation::kXor;
  }

  // The operand that is the integer step's value, if `right` is a constant that makes one so.
  std::optional<StepId> Absorb(const Step& step, StepId left, StepId right) const {
    const bool zero = Constant(right) == 0;
    const bool one = Constant(right) == 1;
    switch (step.operation) {
      case Operation::kAnd:
        if (zero) return right;
        return one && is_flag_[left] ? std::optional(left) : std::nullopt;
      case Operation::kOr:
        if (one && is_flag_[left]) return right;
        [[fallthrough]];
      case Operation::kAdd:
      case Operation::kSubtract:
      case Operation::kXor:
        return zero ? std::optional(left) : std::nullopt;
      case Operation::kMultiply:
        if (zero) return right;
        return one ? std::optional(left) : std::nullopt;
      default:
        return std::nullopt;
    }
  }

  bool IsFlag(const Step& step, const Fact& fact) const {
    if (fact.constant) return *fact.constant <= 1;
    if (fact.source != id_) return is_flag_[fact.source];
    if (IsComparison(step.operation)) return true;
    if (!IsInteger(step.type)) return false;
    switch (step.operation) {
      case Operation::kAnd:
      case Operation::kOr:
      case Operation::kXor:
        return is_flag_[step.a] && is_flag_[step.b];
      case Operation::kSelect:
        return is_flag_[step.b] && is_flag_[step.c];
      case Operation::kConvert:
        return is_flag_[step.a] && IsInteger(ValueType(nest_[step.a]));
      default:
        return false;
    }
  }

  Instance& instance_;
  const Definition& nest_;
  std::span<const uint64_t> parameters_;
  std::vector<bool> is_flag_;
  Reasoner reasoner_;
  std::vector<Scope> scopes_{{std::nullopt, Reasoner::kEverywhere, true}};
  StepId id_ = 0;
};

absl::Status NumberPositions(Instance& instance) {
  Wide position = 0;
  for (StepId id = 0; id < instance.facts.size(); ++id) {
    Fact& fact = instance.facts[id];
    if (fact.live && !fact.constant && fact.source == id) {
      fact.position = static_cast<uint64_t>(position++);
    }
    if ((*instance.definition)[id].operation == Operation::kEnd && fact.loop) {
      Loop& loop = instance.loops[*fact.loop];
      loop.stride = static_cast<uint64_t>(position) - instance.facts[loop.step].position;
      position += Wide{loop.stride} * (loop.most - 1);
    }
    if (position > kMostWork) return TooMuchWork();
  }
  instance.work = static_cast<uint64_t>(position);
  return absl::OkStatus();
}

void DropOverwrittenResults(Instance& instance) {
  const Definition& nest = *instance.definition;
  for (StepId id = 0; id < nest.size(); ++id) {
    if (nest[id].operation != Operation::kResult || !instance.facts[id].certain) continue;
    uint64_t& settled = instance.results_settled_at[nest[id].number];
    settled = std::max(settled, instance.LastPosition(id));
  }
  for (StepId id = 0; id < nest.size(); ++id) {
    Fact& fact = instance.facts[id];
    if (nest[id].operation == Operation::kResult && fact.live &&
        instance.LastPosition(id) < instance.results_settled_at[nest[id].number]) {
      fact.live = fact.is_statement = false;
    }
  }
}

absl::Status CheckArray(const ArrayPlace& array, std::span<const MemoryShape> memories) {
  if (array.memory >= memories.size()) {
    return absl::OutOfRangeError(absl::StrCat("there is no memory ", array.memory));
  }
  const uint64_t bytes = memories[array.memory].bytes;
  if (Wide{array.start_bytes} + array.bytes <= bytes) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("an array of ", array.bytes, " bytes from byte ",
                                            array.start_bytes, " passes the end of memory ",
                                            array.memory, ", which has ", bytes));
}

}  // namespace

absl::StatusOr<Instance> Instance::Of(const Definition& definition,
                                      std::span<const uint64_t> parameters) {
  if (parameters.size() < definition.parameters()) {
    return absl::InvalidArgumentError(absl::StrCat("the nest takes ", definition.parameters(),
                                                   " parameters, but ", parameters.size(),
                                                   " are given"));
  }
  Instance instance{.definition = &definition, .facts = std::vector<Fact>(definition.size())};
  absl::Status status = Specializer(instance, parameters).Run();
  if (status.ok()) status = NumberPositions(instance);
  if (!status.ok()) return status;
  DropOverwrittenResults(instance);
  return instance;
}

absl::Status Instance::Place(std::span<const ArrayPlace> arrays,
                             std::span<const MemoryShape> memories) {
  for (Access& access : accesses) {
    const auto name = [&] {
      return absl::StrCat("step ", access.step, access.stores ? " stores to" : " loads from",
                          " array ", access.array);
    };
    if (access.array >= arrays.size()) {
      return absl::InvalidArgumentError(name() + ", which is not given");
    }
    const ArrayPlace& array = arrays[access.array];
    if (absl::Status status = CheckArray(array, memories); !status.ok()) return status;
    if (access.stores && !memories[array.memory].writable) {
      return absl::InvalidArgumentError(name() + ", whose memory is not writable");
    }
    const Wide first = static_cast<int64_t>(array.first_offset);
    const Interval touched{access.range.low - first, access.range.high + access.bytes - 1 - first};
    if (touched.low < 0 || touched.high >= array.bytes) {
      return absl::OutOfRangeError(absl::StrCat(name(), " at bytes ", Decimal(touched.low), " to ",
                                                Decimal(touched.high), ", and it has ",
                                                array.bytes));
    }
    const Wide shift = array.start_bytes - first;
    access.offset.constant += shift;
    access.range = {access.range.low + shift, access.range.high + shift};
    access.memory = array.memory;
  }
  return absl::OkStatus();
}

std::span<const uint32_t> Instance::PathOf(StepId step) const {
  const std::optional<uint32_t>& loop = facts[step].loop;
  return loop ? std::span(loops[*loop].path) : std::span<const uint32_t>();
}

uint64_t Instance::LastPosition(StepId step) const {
  uint64_t position = facts[step].position;
  for (const uint32_t loop : PathOf(step)) position += loops[loop].stride * (loops[loop].most - 1);
  return position;
}

}  // namespace hearth::nest
