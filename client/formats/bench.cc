#include "client/formats/bench.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/formats/lines.h"
#include "client/formats/wiring.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

using Gate = Circuit::Gate;

constexpr size_t kAny = SIZE_MAX;  // But at least one.
// A table becomes a sum of its minterms, which takes far more room than its digits.
constexpr size_t kMaxTableInputs = 16;
constexpr size_t kMaxTableLiterals = 1 << 26;

struct GateType {
  absl::string_view name;
  size_t fanins;
  Gate gate;
  bool negated;
};

constexpr std::array<GateType, 13> kGateTypes = {{
    {"AND", kAny, Gate::kAnd, false},
    {"NAND", kAny, Gate::kAnd, true},
    {"OR", kAny, Gate::kOr, false},
    {"NOR", kAny, Gate::kOr, true},
    {"XOR", kAny, Gate::kXor, false},
    {"XNOR", kAny, Gate::kXor, true},
    {"NOT", 1, Gate::kAnd, true},
    {"INV", 1, Gate::kAnd, true},
    {"BUF", 1, Gate::kAnd, false},
    {"BUFF", 1, Gate::kAnd, false},
    {"DFF", 1, Gate::kAnd, false},
    {"VDD", 0, Gate::kAnd, false},
    {"GND", 0, Gate::kOr, false},
}};

class BenchReader {
 public:
  explicit BenchReader(const TextFile& file) : lines_(file), wiring_(file.name()) {}

  absl::StatusOr<Netlist> Read() {
    while (lines_.Next()) {
      const absl::string_view text = lines_.text();
      const size_t equals = text.find('=');
      HEARTH_CLIENT_TRY(equals == absl::string_view::npos
                            ? ReadPins(text)
                            : ReadGate(text.substr(0, equals), text.substr(equals + 1)));
    }
    if (wiring_.pins().outputs.empty() && wiring_.pins().latches.empty()) {
      return lines_.Error("there is no OUTPUT and no DFF");
    }
    return std::move(wiring_).Finish();
  }

 private:
  absl::Status Malformed() const {
    return lines_.Error(
        absl::StrCat("expected INPUT(name), OUTPUT(name) or name = GATE(name, ...), not ",
                     Quote(lines_.text())));
  }

  // A name may have parentheses of its own, as in 1GAT(0).
  absl::StatusOr<absl::string_view> Name(absl::string_view text) const {
    text = absl::StripAsciiWhitespace(text);
    if (text.empty() || text.find_first_of(" \t=,") != absl::string_view::npos ||
        std::ranges::count(text, '(') != std::ranges::count(text, ')')) {
      return Malformed();
    }
    return text;
  }

  // Parses WORD or WORD(name, ...) into `word_` and `names_`.
  absl::Status ParseCall(absl::string_view text) {
    const size_t open = text.find('(');
    word_ = absl::StripAsciiWhitespace(text.substr(0, open));
    names_.clear();
    if (word_.empty()) return Malformed();
    if (open == absl::string_view::npos) return absl::OkStatus();
    absl::string_view list = text.substr(open + 1);
    if (!absl::ConsumeSuffix(&list, ")")) return Malformed();
    if (absl::StripAsciiWhitespace(list).empty()) return absl::OkStatus();
    for (const absl::string_view item : absl::StrSplit(list, ',')) {
      HEARTH_CLIENT_LET(name, Name(item));
      names_.push_back(name);
    }
    return absl::OkStatus();
  }

  absl::Status ReadPins(absl::string_view text) {
    HEARTH_CLIENT_TRY(ParseCall(text));
    const bool input = absl::EqualsIgnoreCase(word_, "INPUT");
    if (names_.empty() || (!input && !absl::EqualsIgnoreCase(word_, "OUTPUT"))) return Malformed();
    for (const absl::string_view name : names_) {
      HEARTH_CLIENT_TRY(input ? wiring_.AddInput(name, lines_.number())
                              : wiring_.AddOutput(name, lines_.number()));
    }
    return absl::OkStatus();
  }

  absl::Status ReadGate(absl::string_view left, absl::string_view right) {
    const size_t line = lines_.number();
    HEARTH_CLIENT_LET(name, Name(left));
    HEARTH_CLIENT_TRY(ParseCall(right));
    if (absl::EqualsIgnoreCase(word_, "DFFRSE")) HEARTH_CLIENT_TRY(ReduceToFlipFlop());
    fanins_.clear();
    for (const absl::string_view fanin : names_) fanins_.push_back(wiring_.Use(fanin, line));
    if (absl::StartsWithIgnoreCase(word_, "LUT")) {
      HEARTH_CLIENT_LET(value, Table(absl::StripAsciiWhitespace(word_.substr(3))));
      return wiring_.Drive(name, value, line);
    }
    const auto* type = std::ranges::find_if(
        kGateTypes, [&](const GateType& each) { return absl::EqualsIgnoreCase(each.name, word_); });
    if (type == kGateTypes.end()) {
      return lines_.Error(absl::StrCat("the gate ", Quote(word_), " is not supported"));
    }
    if (type->fanins == kAny ? fanins_.empty() : fanins_.size() != type->fanins) {
      return lines_.Error(absl::StrCat(type->name, " cannot have ", fanins_.size(), " inputs"));
    }
    if (type->name == "DFF") return wiring_.AddLatch({std::string(name), fanins_[0]}, line);
    return wiring_.Drive(name, NegateIf(type->negated, wiring_.Gate(type->gate, fanins_)), line);
  }

  // ABC writes a plain flip-flop as one whose four controls are tied off.
  absl::Status ReduceToFlipFlop() {
    if (names_.size() != 5 || std::count(names_.begin() + 1, names_.end(), "gnd") != 4) {
      return lines_.Error("DFFRSE is supported only as DFFRSE(name, gnd, gnd, gnd, gnd)");
    }
    word_ = "DFF";
    names_.resize(1);
    return absl::OkStatus();
  }

  // As ABC writes it: bit m of the number is the value where each fan-in i has bit i of m.
  absl::StatusOr<Signal> Table(absl::string_view number) {
    const std::string lower = absl::AsciiStrToLower(number);
    absl::string_view digits = lower;
    constexpr absl::string_view kDigits = "0123456789abcdef";
    if (!absl::ConsumePrefix(&digits, "0x") || digits.empty() ||
        digits.find_first_not_of(kDigits) != absl::string_view::npos ||
        fanins_.size() > kMaxTableInputs) {
      return lines_.Error(absl::StrCat("a LUT takes a table such as 0x8, and at most ",
                                       kMaxTableInputs, " inputs"));
    }
    std::vector<Signal> minterms;
    std::vector<Signal> literals(fanins_.size());
    for (size_t m = 0; m < 4 * digits.size(); ++m) {
      if ((kDigits.find(digits[digits.size() - 1 - m / 4]) >> m % 4 & 1) == 0) continue;
      if (m >> fanins_.size() != 0) {
        return lines_.Error(absl::StrCat("the table is too long for ", fanins_.size(), " inputs"));
      }
      for (size_t i = 0; i < fanins_.size(); ++i) {
        literals[i] = NegateIf((m >> i & 1) == 0, fanins_[i]);
      }
      minterms.push_back(wiring_.Gate(Gate::kAnd, literals));
    }
    table_literals_ += minterms.size() * literals.size();
    if (table_literals_ > kMaxTableLiterals) {
      return lines_.Error(
          absl::StrCat("the LUTs' minterms pass the limit of ", kMaxTableLiterals, " literals"));
    }
    return wiring_.Gate(Gate::kOr, minterms);
  }

  Lines lines_;
  Wiring wiring_;
  absl::string_view word_;
  std::vector<absl::string_view> names_;
  std::vector<Signal> fanins_;
  size_t table_literals_ = 0;
};

}  // namespace

absl::StatusOr<Netlist> ReadBench(const TextFile& file) { return BenchReader(file).Read(); }

}  // namespace hearth::formats
