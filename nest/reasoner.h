// What follows from a nest's integer arithmetic within a domain of its counters: which values are
// affine there, though they are computed with wrap-round, and where a condition can hold.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "nest/instance.h"

namespace hearth::nest {

class Reasoner {
 public:
  using DomainId = uint32_t;
  // That of steps in no loop.
  static constexpr DomainId kEverywhere = 0;

  // It reads the facts of the steps that it is asked about, and of earlier ones.
  Reasoner(const Instance& instance, const std::vector<bool>& is_flag)
      : instance_(instance), is_flag_(is_flag), domains_(1) {}

  const Domain& operator[](DomainId domain) const { return domains_[domain]; }
  // It has done so much that it now knows nothing of what it is asked.
  bool exhausted() const { return effort_ > kMostEffort; }

  // That of the body of a loop.
  DomainId Enter(DomainId domain, uint32_t depth, const Form& count, Wide most);
  // It has every point of `domain` at which the condition is as `holds` says.
  DomainId Assume(StepId condition, bool holds, DomainId domain);
  bool Always(StepId condition, bool holds, DomainId domain) {
    return domains_[Assume(condition, !holds, domain)].empty();
  }
  // An integer step's value, read with or without a sign.
  std::optional<Form> Exact(StepId step, bool is_signed, DomainId domain);
  Interval RangeOf(const Form& form, DomainId domain);

 private:
  // A second or so at worst, and a thousand times what a stencil needs.
  static constexpr uint64_t kMostEffort = 1'000'000;
  // Of the recursion through operands.
  static constexpr uint32_t kMostNesting = 200;

  // These are right modulo 2 to the power of the step's width.
  std::optional<Form> Wrapped(StepId step, DomainId domain);
  std::optional<Form> Derive(StepId id, DomainId domain);
  std::optional<Form> Combine(const Step& step, DomainId domain);
  std::optional<Form> Divide(const Step& step, DomainId domain);
  std::optional<Form> Extreme(const Step& step, DomainId domain);
  // The one value from `least` to just under `least + period` that the form is congruent to.
  std::optional<Form> Unwrap(Form form, Wide least, Wide period, DomainId domain);

  DomainId Narrow(StepId id, bool holds, DomainId domain);
  DomainId AssumeLogic(const Step& step, bool holds, DomainId domain);
  DomainId AssumeComparison(const Step& step, bool holds, DomainId domain);
  DomainId AssumeZero(std::optional<Form> form, Type type, bool zero, DomainId domain);
  DomainId Require(const Form& form, DomainId domain);

  const Fact& FactOf(StepId step) const { return instance_.facts[step]; }
  const Step& StepAt(StepId step) const { return (*instance_.definition)[step]; }

  const Instance& instance_;
  // Of each step: its value is 0 or 1.
  const std::vector<bool>& is_flag_;
  std::deque<Domain> domains_;
  absl::flat_hash_map<std::pair<StepId, DomainId>, std::optional<Form>> forms_;
  absl::flat_hash_map<std::tuple<StepId, bool, DomainId>, DomainId> assumed_;
  uint64_t effort_ = 0;
  uint32_t nesting_ = 0;
};

}  // namespace hearth::nest
