#include "client/formats/formula.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/formats/formula_tokens.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

using enum Token::Kind;
using Names = absl::flat_hash_map<absl::string_view, Signal>;

// Bounds the parser's stacks, and so is the only limit on nesting.
constexpr size_t kMaxFormulaBytes = size_t{1} << 26;

// One step of a formula in postfix form: a token, and how many values it takes from the stack.
struct Step {
  Token token;
  uint32_t operands;
};

bool IsValue(Token::Kind kind) { return kind == kName || kind == kFalse || kind == kTrue; }

// Dijkstra's shunting yard, which needs no recursion.
class Parser {
 public:
  explicit Parser(const TextFile& file) : file_(file) {}

  absl::StatusOr<std::vector<Step>> Parse() {
    absl::string_view rest = file_.text();
    if (rest.size() > kMaxFormulaBytes) return file_.Error(1, "a formula is at most 64 MiB");
    while (true) {
      HEARTH_CLIENT_LET(token, TakeToken(file_, rest));
      HEARTH_CLIENT_TRY(wants_value_ ? BeforeValue(token) : AfterValue(token));
      if (token.kind == kEnd) return std::move(steps_);
    }
  }

 private:
  absl::Status Unexpected(const Token& token, absl::string_view wanted) const {
    return ColumnError(file_, token.text,
                       absl::StrCat("expected ", wanted, ", not ",
                                    token.kind == kEnd ? "the end" : Quote(token.text)));
  }

  absl::Status BeforeValue(const Token& token) {
    if (IsValue(token.kind)) {
      steps_.push_back({token, 0});
      wants_value_ = false;
    } else if (token.kind == kNot || token.kind == kOpen) {
      waiting_.push_back({token, 1});
    } else {
      return Unexpected(token, "a name, a constant, \"!\" or \"(\"");
    }
    return absl::OkStatus();
  }

  absl::Status AfterValue(const Token& token) {
    const Token::Kind kind = token.kind;
    if (IsValue(kind) || kind == kNot || kind == kOpen) return Unexpected(token, "an operator");
    const bool closes = kind == kClose || kind == kEnd;
    while (!waiting_.empty() && waiting_.back().token.kind > (closes ? kOpen : kind)) {
      steps_.push_back(waiting_.back());
      waiting_.pop_back();
    }
    if (kind == kEnd) {
      if (waiting_.empty()) return absl::OkStatus();
      return ColumnError(file_, waiting_.back().token.text, "this \"(\" is never closed");
    }
    if (kind == kClose) {
      if (waiting_.empty()) return ColumnError(file_, token.text, "this \")\" closes nothing");
      waiting_.pop_back();
      return absl::OkStatus();
    }
    // A run of one operator makes one wide gate, which is built as a balanced tree.
    if (waiting_.empty() || waiting_.back().token.kind != kind) waiting_.push_back({token, 1});
    ++waiting_.back().operands;
    wants_value_ = true;
    return absl::OkStatus();
  }

  const TextFile& file_;
  bool wants_value_ = true;
  std::vector<Step> waiting_;
  std::vector<Step> steps_;
};

Signal Apply(Token::Kind kind, absl::Span<Signal> operands, Circuit& logic) {
  if (kind == kNot) return !operands[0];
  if (kind == kAnd) return logic.And(operands);
  if (kind == kOr) return logic.Or(operands);
  if (kind == kXor || kind == kUnequal) return logic.Xor(operands);
  // a -> b -> c is !a | !b | c, and a <-> b <-> c is !a ^ !b ^ c.
  for (Signal& operand : operands.first(operands.size() - 1)) operand = !operand;
  return kind == kImplies ? logic.Or(operands) : logic.Xor(operands);
}

Signal AddGates(const std::vector<Step>& steps, const Names& names, Circuit& logic) {
  std::vector<Signal> stack;
  for (const auto& [token, operands] : steps) {
    Signal value = Circuit::Constant(token.kind == kTrue);
    if (token.kind == kName) value = names.at(token.name());
    if (operands > 0) value = Apply(token.kind, absl::MakeSpan(stack).last(operands), logic);
    stack.resize(stack.size() - operands);
    stack.push_back(value);
  }
  return stack.back();
}

Names PinNames(const Netlist& netlist) {
  Names names;
  for (const Netlist::Output& pin : netlist.outputs) names.emplace(pin.name, pin.signal);
  for (uint32_t v = 0; v < netlist.variable_count(); ++v) {
    names.emplace(netlist.variable_name(v), Circuit::Input(v));
  }
  for (const Netlist::Output& pin : netlist.bad_states) names.emplace(pin.name, pin.signal);

  // Yosys calls a latch by all its names at once, with spaces between.
  absl::flat_hash_map<absl::string_view, std::vector<Signal>> holders;
  for (size_t i = 0; i < netlist.latches.size(); ++i) {
    for (const absl::string_view word :
         absl::StrSplit(netlist.latches[i].name, ' ', absl::SkipEmpty())) {
      holders[word].push_back(Circuit::Input(netlist.inputs.size() + i));
    }
  }
  for (const auto& [word, latches] : holders) {
    if (latches.size() == 1 && !absl::ascii_isdigit(word[0])) names.emplace(word, latches[0]);
  }
  return names;
}

absl::StatusOr<TextFile> Typed(absl::string_view formula) {
  return TextFile::Decode("formula", std::string(formula));
}

}  // namespace

absl::StatusOr<Netlist> ReadFormula(const TextFile& file) {
  HEARTH_CLIENT_LET(steps, Parser(file).Parse());
  Netlist netlist;
  Names names;
  for (const auto& [token, operands] : steps) {
    if (token.kind != kName || names.contains(token.name())) continue;
    if (names.size() == Netlist::kMaxVariables) {
      return ColumnError(file, token.text,
                         absl::StrCat("the limit is ", Netlist::kMaxVariables, " variables"));
    }
    if (absl::ascii_isdigit(token.text[0])) {
      return ColumnError(file, token.text,
                         "the constants are 0 and 1, and a name that starts with a digit needs "
                         "double quotes");
    }
    names.emplace(token.name(), Circuit::Input(netlist.inputs.size()));
    netlist.inputs.emplace_back(token.name());
  }
  netlist.logic = Circuit(netlist.inputs.size());
  netlist.outputs.push_back({"f", AddGates(steps, names, netlist.logic)});
  return netlist;
}

absl::StatusOr<Netlist> ParseFormula(absl::string_view formula) {
  HEARTH_CLIENT_LET(file, Typed(formula));
  return ReadFormula(file);
}

absl::StatusOr<Signal> AddFormula(absl::string_view formula, Netlist& netlist) {
  const Names names = PinNames(netlist);
  if (const auto whole = names.find(formula); whole != names.end()) return whole->second;

  HEARTH_CLIENT_LET(file, Typed(formula));
  HEARTH_CLIENT_LET(steps, Parser(file).Parse());
  for (const auto& [token, operands] : steps) {
    if (!IsValue(token.kind) || names.contains(token.name()) == (token.kind == kName)) continue;
    return ColumnError(
        file, token.text,
        token.kind == kName
            ? absl::StrCat("no input, latch or output is called ", Quote(token.name()))
            : absl::StrCat(token.text, " is both a constant and a pin: write ", Quote(token.text),
                           " for the pin"));
  }
  return AddGates(steps, names, netlist.logic);
}

}  // namespace hearth::formats
