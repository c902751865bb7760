#include "nest/definition.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "nest/arithmetic.h"

namespace hearth::nest {
namespace {

bool Agrees(Type wanted, Type given) {
  return wanted == given ||
         (IsInteger(wanted) && IsInteger(given) && BytesOf(wanted) == BytesOf(given));
}

bool TakesCondition(const Step& step) {
  return IsStatement(step) || step.operation == Operation::kLoop ||
         step.operation == Operation::kLoad || step.operation == Operation::kSet;
}

absl::Status Mistake(absl::string_view cause) { return absl::InvalidArgumentError(cause); }

absl::Status PastLimit(uint32_t most, absl::string_view what) {
  return absl::ResourceExhaustedError(absl::StrCat("a nest has at most ", most, " ", what));
}

}  // namespace

class Checker {
 public:
  explicit Checker(Definition& nest) : nest_(nest), notes_(nest.size()) {}

  absl::Status CheckAll() {
    for (id_ = 0; id_ < nest_.size(); ++id_) {
      const absl::Status status = CheckStep(nest_[id_]);
      if (!status.ok()) return {status.code(), absl::StrCat("step ", id_, ": ", status.message())};
    }
    if (open_.empty()) return absl::OkStatus();
    return Mistake(absl::StrCat("step ", open_.back(), ": the loop has no end"));
  }

 private:
  struct Note {
    bool in_ended_loop = false;
    // It depends on a load or a variable.
    bool is_data = false;
  };

  absl::Status CheckStep(const Step& step) {
    if (step.operation < Operation::kConstant || step.operation > Operation::kReinterpret) {
      return Mistake("it has no operation");
    }
    const bool typeless = step.operation == Operation::kLoop || step.operation == Operation::kEnd ||
                          step.operation == Operation::kRequire;
    if (step.type > Type::kF64 || (step.type == Type::kNone && !typeless)) {
      return Mistake("it has no type");
    }
    notes_[id_].is_data = step.operation == Operation::kLoad || step.operation == Operation::kGet;
    const std::array operands = {step.a, step.b, step.c};
    for (int which = 0; which < OperandCount(step.operation); ++which) {
      if (absl::Status status = CheckUse(operands[which]); !status.ok()) return status;
    }
    if (step.when != kNoStep) {
      if (!TakesCondition(step)) return Mistake("its operation takes no condition");
      if (absl::Status status = CheckUse(step.when); !status.ok()) return status;
      if (!IsInteger(TypeOf(step.when))) return Mistake("a condition must be an integer");
    }
    if (!OperandsSuit(step)) return Mistake("its operands' types, or its own, do not suit it");
    if (IsStatement(step) && ++statements_ > kMostStatements) {
      return PastLimit(kMostStatements, "statements");
    }
    return CheckNumber(step);
  }

  absl::Status CheckUse(StepId operand) {
    if (operand >= id_) return Mistake(absl::StrCat("step ", operand, " is not an earlier one"));
    if (TypeOf(operand) == Type::kNone) {
      return Mistake(absl::StrCat("step ", operand, " has no value"));
    }
    if (notes_[operand].in_ended_loop) {
      return Mistake(absl::StrCat("step ", operand,
                                  " is in a loop that has ended: hand its value on in a variable"));
    }
    notes_[id_].is_data |= notes_[operand].is_data;
    return absl::OkStatus();
  }

  bool OperandsSuit(const Step& step) const {
    const auto own = [&](StepId operand) { return Agrees(step.type, TypeOf(operand)); };
    const auto has_formula = [&] {
      return FormulaOf(step.operation, step.type, TypeOf(step.a)).has_value();
    };
    switch (step.operation) {
      case Operation::kConstant:
      case Operation::kParameter:
      case Operation::kEnd:
      case Operation::kGet:
        return true;
      case Operation::kLoop:
      case Operation::kLoad:
        return Agrees(Type::kI64, TypeOf(step.a));
      case Operation::kStore:
        return Agrees(Type::kI64, TypeOf(step.a)) && own(step.b);
      case Operation::kSet:
      case Operation::kResult:
        return own(step.a);
      case Operation::kRequire:
        return IsInteger(TypeOf(step.a));
      case Operation::kSelect:
        return IsInteger(TypeOf(step.a)) && own(step.b) && own(step.c);
      case Operation::kConvert:
      case Operation::kReinterpret:
        return has_formula();
      case Operation::kSquareRoot:
        return has_formula() && own(step.a);
      case Operation::kShiftLeft:
      case Operation::kShiftRight:
        return has_formula() && own(step.a) && IsInteger(TypeOf(step.b));
      default:
        return has_formula() && own(step.a) && own(step.b);
    }
  }

  // What the step counts towards, opens or closes.
  absl::Status CheckNumber(const Step& step) {
    switch (step.operation) {
      case Operation::kParameter:
        return Count(step, nest_.parameters_, kMostNumbered, "parameters");
      case Operation::kResult:
        return Count(step, nest_.results_, kMostResults, "results");
      case Operation::kLoad:
      case Operation::kStore:
        if (notes_[step.a].is_data) return Mistake("an offset depends on a load or a variable");
        if (++accesses_ > kMostAccesses) return PastLimit(kMostAccesses, "loads and stores");
        return Count(step, nest_.arrays_, kMostNumbered, "arrays");
      case Operation::kGet:
      case Operation::kSet:
        return CheckVariable(step);
      case Operation::kLoop:
        return Open(step);
      case Operation::kEnd:
        return Close();
      default:
        return absl::OkStatus();
    }
  }

  static absl::Status Count(const Step& step, uint32_t& count, uint32_t most, const char* what) {
    if (step.number >= most) return PastLimit(most, what);
    count = std::max(count, static_cast<uint32_t>(step.number + 1));
    return absl::OkStatus();
  }

  absl::Status CheckVariable(const Step& step) {
    if (step.number >= kMostNumbered) return PastLimit(kMostNumbered, "variables");
    Type& type = variables_[step.number];
    if (type == Type::kNone) type = step.type;
    if (Agrees(type, step.type)) return absl::OkStatus();
    return Mistake(absl::StrCat("variable ", step.number, " has had another type"));
  }

  absl::Status Open(const Step& step) {
    if (notes_[step.a].is_data) return Mistake("a loop's count depends on a load or a variable");
    if (open_.size() == kMostDepth) return PastLimit(kMostDepth, "loops within one another");
    if (++loops_ > kMostLoops) return PastLimit(kMostLoops, "loops");
    notes_[id_].is_data = false;
    open_.push_back(id_);
    return absl::OkStatus();
  }

  absl::Status Close() {
    if (open_.empty()) return Mistake("there is no loop to end");
    for (StepId inner = open_.back(); inner < id_; ++inner) notes_[inner].in_ended_loop = true;
    open_.pop_back();
    return absl::OkStatus();
  }

  Type TypeOf(StepId step) const { return ValueType(nest_[step]); }

  Definition& nest_;
  std::vector<Note> notes_;
  std::array<Type, kMostNumbered> variables_{};
  std::vector<StepId> open_;
  StepId id_ = 0;
  uint32_t loops_ = 0;
  uint32_t accesses_ = 0;
  uint32_t statements_ = 0;
};

absl::StatusOr<Definition> Definition::Check(std::vector<Step> steps) {
  if (steps.size() > kMostSteps) return PastLimit(kMostSteps, "steps");
  Definition nest;
  nest.steps_ = std::move(steps);
  if (absl::Status status = Checker(nest).CheckAll(); !status.ok()) return status;
  return nest;
}

}  // namespace hearth::nest
