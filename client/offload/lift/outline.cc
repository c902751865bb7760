// A trace's loops and accesses, for people. It leaves out changes of width.
#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/offload/lift/rewriter.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {
namespace {

// An expression is cut short after so many parts.
constexpr int kMostPartsShown = 40;

std::string RegisterName(Value entry, bool is_low) {
  const auto number = static_cast<uint8_t>(entry->number);
  switch (static_cast<Parameter::Source>(entry->number >> 8)) {
    case Parameter::Source::kGeneral:
      return ZydisRegisterGetString(
          ZydisRegisterEncode(is_low ? ZYDIS_REGCLASS_GPR32 : ZYDIS_REGCLASS_GPR64, number));
    case Parameter::Source::kLoadBias:
      return "base";
    case Parameter::Source::kThreadPointer:
      return "fs";
    default:
      return absl::StrCat("xmm", number);
  }
}

// The sign between its operands, or else the name of a function.
std::pair<const char*, bool> SymbolOf(Value value, bool negated) {
  switch (value->operation) {
    case Operation::kAdd:
      return {" + ", true};
    case Operation::kSubtract:
      return {" - ", true};
    case Operation::kMultiply:
      return {"*", true};
    case Operation::kDivide:
      return {"/", true};
    case Operation::kRemainder:
      return {" % ", true};
    case Operation::kAnd:
      return {" & ", true};
    case Operation::kOr:
      return {" | ", true};
    case Operation::kXor:
      return {" ^ ", true};
    case Operation::kShiftLeft:
      return {" << ", true};
    case Operation::kShiftRight:
      return {" >> ", true};
    case Operation::kEqual:
      return {negated ? " != " : " == ", true};
    case Operation::kLess:
      return {negated ? " >= " : " < ", true};
    case Operation::kLessOrEqual:
      return {negated ? " > " : " <= ", true};
    case Operation::kMin:
      return {"min", false};
    case Operation::kMax:
      return {"max", false};
    case Operation::kSquareRoot:
      return {"sqrt", false};
    default:
      return {"high", false};
  }
}

class Outliner {
 public:
  std::vector<std::string> Describe(const std::vector<Effect>& effects) {
    std::vector<std::string> lines;
    for (const Effect& effect : effects) {
      const std::string indent(2 * counters_.size(), ' ');
      if (effect.action == Action::kEnd) counters_.pop_back();
      if (effect.action == Action::kLoop) {
        counters_.push_back(effect.subject);
        lines.push_back(absl::StrCat(indent, "for ", Whole(effect.subject), " < ",
                                     Whole(effect.value), Condition(effect.when)));
      } else if (effect.action == Action::kStore ||
                 (effect.action == Action::kLoad && effect.subject->kind == Kind::kLoad)) {
        const uint32_t bytes = nest::BytesOf(effect.type);
        lines.push_back(absl::StrCat(indent, effect.action == Action::kLoad ? "load " : "store ",
                                     bytes, bytes == 1 ? " byte at " : " bytes at ",
                                     Whole(effect.address), Condition(effect.when)));
      }
    }
    return lines;
  }

 private:
  std::string Whole(Value value) {
    parts_ = 0;
    return Text(value, /*enclosed=*/false);
  }

  std::string Condition(Value when) {
    if (when->Is(1)) return "";
    return (when->traits & kFromData) != 0 ? ", if the data say so"
                                           : absl::StrCat(", if ", Whole(when));
  }

  static Value WithoutWidth(Value value) {
    while (value->kind == Kind::kPair || value->Is(Operation::kConvert) ||
           (value->kind == Kind::kLow && value->a->kind != Kind::kEntry)) {
      value = value->a;
    }
    return value;
  }

  static std::string Number(int64_t number) {
    return number > 0xfff ? absl::StrFormat("%#x", number) : absl::StrCat(number);
  }

  std::string Text(Value value, bool enclosed = true) {
    if (++parts_ > kMostPartsShown) return "...";
    value = WithoutWidth(value);
    const auto enclose = [&](const std::string& text) {
      return enclosed ? absl::StrCat("(", text, ")") : text;
    };
    switch (value->kind) {
      case Kind::kConstant:
        return Number(AsSigned(value->number, value->bytes));
      case Kind::kEntry:
        return RegisterName(value, /*is_low=*/false);
      case Kind::kLow:
        return RegisterName(value->a, /*is_low=*/true);
      case Kind::kHigh:
        return enclose(Text(value->a) + " >> 32");
      case Kind::kMemory:
        return absl::StrCat("[", Text(value->a, false), "]");
      case Kind::kCounter:
        return std::string(
            1, static_cast<char>('i' + (std::ranges::find(counters_, value) - counters_.begin())));
      case Kind::kSum: {
        const std::string text = SumText(value);
        return text.find(' ') == std::string::npos ? text : enclose(text);
      }
      case Kind::kDecision:
        return enclose(DecisionText(value));
      case Kind::kSelect:
        return enclose(ChoiceText(Text(value->a, false), value));
      case Kind::kOperation:
        return value->Is(Operation::kMultiply) || !SymbolOf(value, false).second
                   ? OperationText(value, false)
                   : enclose(OperationText(value, false));
      default:
        return "data";
    }
  }

  std::string ChoiceText(std::string text, Value choice) {
    text += " ? " + Text(choice->b);
    return text + " : " + Text(choice->c);
  }

  std::string OperationText(Value value, bool negated) {
    const auto [symbol, is_infix] = SymbolOf(value, negated);
    const bool enclosed = is_infix && !nest::IsComparison(value->operation);
    const std::string a = Text(value->a, enclosed || WithoutWidth(value->a)->kind != Kind::kSum);
    if (value->b == nullptr) return absl::StrCat(symbol, "(", a, ")");
    const std::string b = Text(value->b, enclosed || WithoutWidth(value->b)->kind != Kind::kSum);
    return is_infix ? absl::StrCat(a, symbol, b) : absl::StrCat(symbol, "(", a, ", ", b, ")");
  }

  std::string DecisionText(Value decision) {
    if (!decision->b->is_constant() && !decision->c->is_constant())
      return ChoiceText(OperationText(decision->a, false), decision);
    const bool conjoins = decision->b->Is(0) || decision->c->Is(0);
    const bool negated = conjoins ? decision->b->Is(0) : decision->c->Is(1);
    Value rest = negated == conjoins ? decision->c : decision->b;
    if (rest->is_constant()) return OperationText(decision->a, negated);
    const std::string older =
        Text(rest, /*enclosed=*/!conjoins || !(rest->b->Is(0) || rest->c->Is(0)));
    return absl::StrCat(older, conjoins ? " and " : " or ", OperationText(decision->a, negated));
  }

  // Factors here are of 64 bits, whatever their sums' widths were.
  void Flatten(Value value, uint64_t factor, std::vector<Term>& terms, uint64_t& constant) {
    value = WithoutWidth(value);
    if (value->kind == Kind::kSum && ++parts_ <= kMostPartsShown) {
      constant += factor * AsSigned(value->number, value->bytes);
      for (const Term& term : value->terms)
        Flatten(term.value, factor * AsSigned(term.factor, value->bytes), terms, constant);
    } else if (const auto same = std::ranges::find(terms, value, &Term::value);
               same != terms.end()) {
      same->factor += factor;
    } else {
      terms.push_back({value, factor});
    }
  }

  std::string SumText(Value sum) {
    std::vector<Term> terms;
    uint64_t constant = 0;
    Flatten(sum, 1, terms, constant);
    std::ranges::stable_sort(
        terms, {}, [](const Term& term) { return std::pair(term.value->loops, term.factor != 1); });
    std::string text;
    const auto append = [&](uint64_t factor, const std::string& name) {
      const bool negative = static_cast<int64_t>(factor) < 0;
      const auto size = static_cast<int64_t>(negative ? -factor : factor);
      text += text.empty() ? (negative ? "-" : "") : (negative ? " - " : " + ");
      text += name.empty() ? Number(size)
              : size == 1  ? name
                           : absl::StrCat(Number(size), "*", name);
    };
    for (const auto [value, factor] : terms) {
      if (factor != 0) append(factor, Text(value));
      if (parts_ > kMostPartsShown) return text;
    }
    if (constant != 0 || text.empty()) append(constant, "");
    return text;
  }

  std::vector<Value> counters_;
  int parts_ = 0;
};

}  // namespace

std::vector<std::string> Outline(const Trace& trace) { return Outliner().Describe(trace.effects); }

}  // namespace hearth::offload::lift
