#include "nest/reasoner.h"

#include <algorithm>

namespace hearth::nest {
namespace {

// What each takes of the effort, which bounds memory as well as time.
constexpr uint64_t kMemoEffort = 10;
constexpr uint64_t kDomainEffort = 50;
constexpr uint64_t kSlantedRangeEffort = 100;

Wide PeriodOf(Type type) { return Wide{MaskOf(type)} + 1; }

// The congruent form with the least numbers.
Form Wrap(Form form, Wide period) {
  const auto wrap = [&](Wide& n) { n = ((n + period / 2) & (period - 1)) - period / 2; };
  wrap(form.constant);
  std::ranges::for_each(form.coefficients, wrap);
  return form;
}

}  // namespace

Reasoner::DomainId Reasoner::Enter(DomainId domain, uint32_t depth, const Form& count, Wide most) {
  domains_.push_back(domains_[domain]);
  domains_.back().Extend(depth, most - 1);
  return Require(count - Form::Counter(depth) + -1, static_cast<DomainId>(domains_.size() - 1));
}

Reasoner::DomainId Reasoner::Require(const Form& form, DomainId domain) {
  if (domains_[domain].empty() || form.RangeIn(domains_[domain].box()).low >= 0) return domain;
  domains_.push_back(domains_[domain]);
  domains_.back().Require(form);
  effort_ += kDomainEffort + (domains_.back().is_box() ? 0 : kMostDepth * kSlantedRangeEffort);
  return static_cast<DomainId>(domains_.size() - 1);
}

Interval Reasoner::RangeOf(const Form& form, DomainId domain) {
  if (!domains_[domain].is_box()) effort_ += kSlantedRangeEffort;
  return domains_[domain].RangeOf(form);
}

std::optional<Form> Reasoner::Unwrap(Form form, Wide least, Wide period, DomainId domain) {
  const Box& box = domains_[domain].box();
  for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
    if (box[depth].low != box[depth].high) continue;
    form.constant += std::exchange(form.coefficients[depth], 0) * box[depth].low;
  }
  const auto turns = [&](Wide value) { return FloorDivide(value - least, period); };
  Interval range = form.RangeIn(box);
  if (turns(range.low) != turns(range.high)) range = RangeOf(form, domain);
  // Any form is right where there is no point.
  if (range.empty()) return Form{};
  if (turns(range.low) != turns(range.high)) return std::nullopt;
  return form + -turns(range.low) * period;
}

std::optional<Form> Reasoner::Exact(StepId step, bool is_signed, DomainId domain) {
  const std::optional<Form> form = Wrapped(step, domain);
  if (!form) return std::nullopt;
  const Wide period = PeriodOf(ValueType(StepAt(step)));
  return Unwrap(*form, is_signed ? -period / 2 : 0, period, domain);
}

std::optional<Form> Reasoner::Wrapped(StepId step, DomainId domain) {
  const Wide period = PeriodOf(ValueType(StepAt(step)));
  if (const auto& constant = FactOf(step).constant) return Wrap({*constant}, period);
  const StepId source = FactOf(step).source;
  if (const auto known = forms_.find({source, domain}); known != forms_.end()) return known->second;
  if (exhausted() || nesting_ == kMostNesting) return std::nullopt;
  effort_ += kMemoEffort;
  ++nesting_;
  std::optional<Form> form = Derive(source, domain);
  --nesting_;
  if (form) form = Wrap(*form, period);
  return forms_[{source, domain}] = form;
}

std::optional<Form> Reasoner::Derive(StepId id, DomainId domain) {
  const Step& step = StepAt(id);
  if (step.operation == Operation::kLoop) {
    return Form::Counter(instance_.loops[FactOf(id).place].depth());
  }
  if (!IsArithmetic(step.operation) || !IsInteger(step.type)) return std::nullopt;
  if (is_flag_[id]) {
    if (Always(id, true, domain)) return Form{1};
    if (Always(id, false, domain)) return Form{};
  }
  if (FactOf(id).when != kNoStep && !Always(FactOf(id).when, true, domain)) return std::nullopt;
  switch (step.operation) {
    case Operation::kConvert: {
      const Type from = ValueType(StepAt(step.a));
      if (!IsInteger(from)) return std::nullopt;
      return BytesOf(from) >= BytesOf(step.type) ? Wrapped(step.a, domain)
                                                 : Exact(step.a, IsSigned(from), domain);
    }
    case Operation::kSelect:
      if (Always(step.a, true, domain)) return Wrapped(step.b, domain);
      return Always(step.a, false, domain) ? Wrapped(step.c, domain) : std::nullopt;
    case Operation::kMin:
    case Operation::kMax:
      return Extreme(step, domain);
    case Operation::kDivide:
    case Operation::kRemainder:
    case Operation::kShiftRight:
      return Divide(step, domain);
    default:
      return OperandCount(step.operation) == 2 ? Combine(step, domain) : std::nullopt;
  }
}

std::optional<Form> Reasoner::Combine(const Step& step, DomainId domain) {
  const std::optional<Form> first = Wrapped(step.a, domain);
  const std::optional<Form> second = first ? Wrapped(step.b, domain) : std::nullopt;
  if (!first || !second) return std::nullopt;
  Form a = *first;
  Form b = *second;
  if (step.operation == Operation::kAdd) return a + b;
  if (step.operation == Operation::kSubtract) return a - b;
  if (a.is_constant() && step.operation != Operation::kShiftLeft) std::swap(a, b);
  if (!b.is_constant()) return std::nullopt;

  const uint64_t all = MaskOf(step.type);
  const uint64_t bits = static_cast<uint64_t>(b.constant) & all;
  // The low bits that no counter changes.
  uint64_t varying = 0;
  for (const Wide coefficient : a.coefficients) varying |= static_cast<uint64_t>(coefficient);
  const uint64_t fixed = (varying - 1) & ~varying;
  const uint64_t low = static_cast<uint64_t>(a.constant) & fixed;
  switch (step.operation) {
    case Operation::kMultiply:
      return a * b.constant;
    case Operation::kShiftLeft:
      return a * (Wide{1} << (bits & (8 * BytesOf(step.type) - 1)));
    case Operation::kOr:
      return (bits & ~fixed) == 0 ? std::optional(a + Wide{bits & ~low}) : std::nullopt;
    case Operation::kXor:
      return bits == all ? std::optional(a * -1 + -1) : std::nullopt;
    case Operation::kAnd: {
      if ((bits & ~fixed) == 0) return Form{low & bits};
      // Those apart, the mask must be a run of bits from the lowest.
      const Wide period = Wide{(bits | fixed) & all} + 1;
      if ((period & (period - 1)) != 0) return std::nullopt;
      return Unwrap(Wrap(a + -Wide{low & ~bits}, period), 0, period, domain);
    }
    default:
      return std::nullopt;
  }
}

std::optional<Form> Reasoner::Divide(const Step& step, DomainId domain) {
  const bool shifts = step.operation == Operation::kShiftRight;
  const std::optional<Form> a = Exact(step.a, IsSigned(step.type), domain);
  const std::optional<Form> b = Exact(step.b, IsSigned(step.type), domain);
  if (!a || !b || !b->is_constant()) return std::nullopt;
  const Wide divisor =
      shifts ? Wide{1} << (b->constant & (8 * BytesOf(step.type) - 1)) : Magnitude(b->constant);
  if (divisor == 0) return std::nullopt;

  Form quotient;
  for (uint32_t depth = 0; depth < kMostDepth; ++depth) {
    if (a->coefficients[depth] % divisor != 0) return std::nullopt;
    quotient.coefficients[depth] = a->coefficients[depth] / divisor;
  }
  quotient.constant = FloorDivide(a->constant, divisor);
  if (!shifts && a->constant % divisor != 0) {
    const Interval range = RangeOf(*a, domain);
    if (range.low < 0 && range.high >= 0) return std::nullopt;
    if (range.low < 0) ++quotient.constant;
  }
  if (step.operation == Operation::kRemainder) return *a - quotient * divisor;
  return !shifts && b->constant < 0 ? quotient * -1 : quotient;
}

std::optional<Form> Reasoner::Extreme(const Step& step, DomainId domain) {
  const std::optional<Form> a = Exact(step.a, IsSigned(step.type), domain);
  const std::optional<Form> b = Exact(step.b, IsSigned(step.type), domain);
  if (!a || !b) return std::nullopt;
  const Interval lead = RangeOf(step.operation == Operation::kMax ? *a - *b : *b - *a, domain);
  if (lead.low >= 0) return a;
  return lead.high <= 0 ? b : std::nullopt;
}

Reasoner::DomainId Reasoner::Assume(StepId condition, bool holds, DomainId domain) {
  if (domains_[domain].empty()) return domain;
  if (const auto& constant = FactOf(condition).constant) {
    return (*constant != 0) == holds ? domain : Require({-1}, domain);
  }
  const StepId source = FactOf(condition).source;
  const std::tuple key(source, holds, domain);
  if (const auto known = assumed_.find(key); known != assumed_.end()) return known->second;
  if (exhausted() || nesting_ == kMostNesting) return domain;
  effort_ += kMemoEffort;
  ++nesting_;
  const DomainId narrowed = Narrow(source, holds, domain);
  --nesting_;
  return assumed_[key] = narrowed;
}

Reasoner::DomainId Reasoner::Narrow(StepId id, bool holds, DomainId domain) {
  const Step& step = StepAt(id);
  if (step.operation != Operation::kLoop && !IsInteger(step.type)) return domain;
  if (IsComparison(step.operation)) return AssumeComparison(step, holds, domain);
  if (step.operation == Operation::kOr || is_flag_[id]) return AssumeLogic(step, holds, domain);
  return AssumeZero(Wrapped(id, domain), ValueType(step), !holds, domain);
}

Reasoner::DomainId Reasoner::AssumeLogic(const Step& step, bool holds, DomainId domain) {
  switch (step.operation) {
    case Operation::kConvert:
      return Assume(step.a, holds, domain);
    case Operation::kXor:
      if (FactOf(step.a).constant == 1) return Assume(step.b, !holds, domain);
      return FactOf(step.b).constant == 1 ? Assume(step.a, !holds, domain) : domain;
    case Operation::kSelect:
      if (Always(step.a, true, domain)) return Assume(step.b, holds, domain);
      return Always(step.a, false, domain) ? Assume(step.c, holds, domain) : domain;
    case Operation::kAnd:
    case Operation::kOr:
      break;
    default:
      return domain;
  }
  const bool conjunction = step.operation == Operation::kAnd;
  if (holds == conjunction) return Assume(step.b, holds, Assume(step.a, holds, domain));
  if (conjunction && !(is_flag_[step.a] && is_flag_[step.b])) return domain;
  // One or the other is as `holds` says. That is a polyhedron if one of them never is.
  const DomainId by_first = Assume(step.a, holds, domain);
  const DomainId by_second = Assume(step.b, holds, Assume(step.a, !holds, domain));
  if (domains_[by_first].empty()) return by_second;
  return domains_[by_second].empty() ? by_first : domain;
}

Reasoner::DomainId Reasoner::AssumeComparison(const Step& step, bool holds, DomainId domain) {
  if (step.operation == Operation::kEqual || step.operation == Operation::kNotEqual) {
    const bool equal = holds == (step.operation == Operation::kEqual);
    if (FactOf(step.b).constant == 0) return Assume(step.a, !equal, domain);
    const std::optional<Form> a = Wrapped(step.a, domain);
    const std::optional<Form> b = Wrapped(step.b, domain);
    return a && b ? AssumeZero(*a - *b, step.type, equal, domain) : domain;
  }
  const std::optional<Form> a = Exact(step.a, IsSigned(step.type), domain);
  const std::optional<Form> b = Exact(step.b, IsSigned(step.type), domain);
  if (!a || !b) return domain;
  const Form slack = *b - *a + (step.operation == Operation::kLess ? -1 : 0);
  return Require(holds ? slack : slack * -1 + -1, domain);
}

Reasoner::DomainId Reasoner::AssumeZero(std::optional<Form> form, Type type, bool zero,
                                        DomainId domain) {
  const Wide period = PeriodOf(type);
  if (form) form = Unwrap(Wrap(*form, period), -period / 2, period, domain);
  if (!form) return domain;
  if (zero) return Require(*form * -1, Require(*form, domain));
  const Interval range = RangeOf(*form, domain);
  if (range.low == 0) return Require(*form + -1, domain);
  return range.high == 0 ? Require(*form * -1 + -1, domain) : domain;
}

}  // namespace hearth::nest
