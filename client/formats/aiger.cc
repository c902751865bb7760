#include "client/formats/aiger.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"
#include "client/formats/source.h"
#include "client/formats/wiring.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// A binary file takes as little as two bytes for a gate, so its size is no bound on memory.
constexpr uint64_t kMaxGates = 1 << 26;

struct Header {
  uint64_t variables, inputs, latches, outputs, gates, bad_states, constraints, justice, fairness;
};

// A binary file numbers its signals as a Circuit does. A text file numbers them as it likes, so its
// literals become the names of a Wiring.
class AigerReader {
 public:
  AigerReader(const std::string& name, absl::string_view bytes)
      : name_(name), binary_(IsBinaryAiger(bytes)), rest_(bytes), wiring_(name) {}

  absl::StatusOr<Netlist> Read() {
    HEARTH_CLIENT_TRY(ReadHeader());
    Netlist& pins = wiring_.pins();
    for (uint64_t i = 0; i < header_.inputs; ++i) HEARTH_CLIENT_TRY(ReadInput());
    for (uint64_t i = 0; i < header_.latches; ++i) HEARTH_CLIENT_TRY(ReadLatch());
    HEARTH_CLIENT_TRY(ReadOutputs(header_.outputs, "an output", pins.outputs));
    HEARTH_CLIENT_TRY(ReadOutputs(header_.bad_states, "a bad state", pins.bad_states));
    HEARTH_CLIENT_TRY(ReadOutputs(header_.constraints, "a constraint", pins.constraints));
    pins.logic = Circuit(header_.inputs + header_.latches);
    for (uint64_t i = 0; i < header_.gates; ++i) {
      HEARTH_CLIENT_TRY(binary_ ? ReadBinaryGate(i) : ReadTextGate());
    }
    for (std::string& input : pins.inputs) input.clear();
    for (Netlist::Latch& latch : pins.latches) latch.name.clear();
    HEARTH_CLIENT_TRY(ReadSymbols());
    CompleteNames(pins);
    if (binary_) return std::move(pins);
    return std::move(wiring_).Finish();
  }

 private:
  absl::Status Error(absl::string_view cause) const {
    return LineError(name_, std::max<size_t>(line_, 1), cause);
  }

  // Skips blank lines, and returns nothing at the end.
  absl::string_view NextLine() {
    absl::string_view text;
    while (text.empty() && !rest_.empty()) {
      text = absl::StripAsciiWhitespace(TakeLine(rest_));
      ++line_;
    }
    return text;
  }

  // Into `numbers_`, with zeros for the rest.
  bool ParseNumbers(absl::string_view text, size_t least, size_t most) {
    if (text.size() > TextFile::kMaxLineBytes) return false;
    words_.clear();
    AppendWords(text, words_);
    numbers_ = {};
    if (words_.size() < least || words_.size() > most) return false;
    for (size_t i = 0; i < words_.size(); ++i) {
      if (!absl::SimpleAtoi(words_[i], &numbers_[i])) return false;
    }
    return true;
  }

  absl::Status ReadHeader() {
    const absl::string_view whole = rest_;
    const absl::string_view text = NextLine();
    if (!(binary_ || absl::StartsWith(text, "aag")) || !ParseNumbers(text.substr(3), 5, 9)) {
      return Error(absl::StrCat("expected aag or aig, and then M I L O A, not ", Quote(text)));
    }
    if (binary_ && absl::StartsWith(whole.substr(text.size()), "\r")) {
      return Error("the file is binary, but its line endings have been converted");
    }
    const auto [m, i, l, o, a, b, c, j, f] = numbers_;
    header_ = {m, i, l, o, a, b, c, j, f};
    if (header_.justice > 0) return Error("justice properties are not supported");
    if (header_.fairness > 0) return Error("fairness constraints are not supported");
    if (std::max({i, l, i + l}) > Netlist::kMaxVariables) {
      return Error(absl::StrCat("the limit is ", Netlist::kMaxVariables, " inputs and latches"));
    }
    if (std::max({o, b, c}) > Netlist::kMaxOutputs) {
      return Error(absl::StrCat("the limit is ", Netlist::kMaxOutputs, " outputs of each kind"));
    }
    if (a > kMaxGates) return Error(absl::StrCat("the limit is ", kMaxGates, " gates"));
    if (binary_ ? m != i + l + a : m < i + l + a) {
      return Error(absl::StrCat("M is ", m, ", but I + L + A is ", i + l + a));
    }
    return absl::OkStatus();
  }

  absl::Status ReadLiterals(absl::string_view what, size_t least, size_t most) {
    const absl::string_view text = NextLine();
    if (text.empty()) return Error(absl::StrCat("the file ends where ", what, " should be"));
    if (!ParseNumbers(text, least, most)) {
      return Error(absl::StrCat("expected ", what, ", not ", Quote(text)));
    }
    const uint64_t largest = std::ranges::max(numbers_);
    if (largest / 2 <= header_.variables) return absl::OkStatus();
    return Error(
        absl::StrCat("the literal ", largest, " is too large for M = ", header_.variables));
  }

  Signal Use(uint64_t literal) {
    if (binary_ || literal < 2) return {static_cast<uint32_t>(literal)};
    return NegateIf(literal % 2 != 0, wiring_.Use(absl::StrCat(literal / 2 * 2), line_));
  }

  // The name of the literal that the line defines.
  absl::StatusOr<std::string> Defined() const {
    if (numbers_[0] >= 2 && numbers_[0] % 2 == 0) return absl::StrCat(numbers_[0]);
    return Error(absl::StrCat("only an even literal from 2 on can be defined, not ", numbers_[0]));
  }

  absl::Status ReadInput() {
    if (binary_) {
      wiring_.pins().inputs.emplace_back();
      return absl::OkStatus();
    }
    HEARTH_CLIENT_TRY(ReadLiterals("an input", 1, 1));
    HEARTH_CLIENT_LET(name, Defined());
    return wiring_.AddInput(name, line_);
  }

  absl::Status ReadLatch() {
    const size_t listed = binary_ ? 0 : 1;  // A binary file leaves out the latch's own literal.
    HEARTH_CLIENT_TRY(ReadLiterals("a latch", listed + 1, listed + 2));
    std::vector<Netlist::Latch>& latches = wiring_.pins().latches;
    const uint64_t own = binary_ ? 2 * (header_.inputs + latches.size() + 1) : numbers_[0];
    const uint64_t reset = numbers_[listed + 1];
    if (reset > 1 && reset != own) {
      return Error(absl::StrCat("a latch starts at 0, 1 or its own literal, not ", reset));
    }
    Netlist::Latch latch{.next = Use(numbers_[listed])};
    if (reset != 0) {
      latch.initial = reset == 1 ? Netlist::Initial::kOne : Netlist::Initial::kUndetermined;
    }
    if (binary_) {
      latches.push_back(latch);
      return absl::OkStatus();
    }
    HEARTH_CLIENT_LET(name, Defined());
    latch.name = name;
    return wiring_.AddLatch(std::move(latch), line_);
  }

  absl::Status ReadOutputs(uint64_t count, absl::string_view what,
                           std::vector<Netlist::Output>& outputs) {
    while (outputs.size() < count) {
      HEARTH_CLIENT_TRY(ReadLiterals(what, 1, 1));
      outputs.push_back({.signal = Use(numbers_[0])});
    }
    return absl::OkStatus();
  }

  absl::Status ReadTextGate() {
    HEARTH_CLIENT_TRY(ReadLiterals("an AND gate", 3, 3));
    HEARTH_CLIENT_LET(name, Defined());
    const Signal value = wiring_.Gate(Circuit::Gate::kAnd, {Use(numbers_[1]), Use(numbers_[2])});
    return wiring_.Drive(name, value, line_);
  }

  // Seven bits to a byte, the lowest first. One that runs on is given as the largest.
  std::optional<uint64_t> ReadDelta() {
    uint64_t delta = 0;
    for (int shift = 0; shift < 35; shift += 7) {
      if (rest_.empty()) return std::nullopt;
      const auto byte = static_cast<uint8_t>(rest_[0]);
      rest_.remove_prefix(1);
      if (byte == '\n') ++line_;  // As an editor would count.
      delta |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return delta;
    }
    return UINT32_MAX;
  }

  absl::Status ReadBinaryGate(uint64_t index) {
    const uint64_t own = 2 * (header_.inputs + header_.latches + index + 1);
    const std::optional<uint64_t> first = ReadDelta();
    const std::optional<uint64_t> second = ReadDelta();
    if (!first || !second || *first == 0 || *first + *second > own) {
      ++line_;
      return Error(absl::StrCat(second ? "a fan-in is out of range in" : "the file ends in",
                                " gate ", index + 1, " of ", header_.gates));
    }
    wiring_.pins().logic.And({Use(own - *first), Use(own - *first - *second)});
    return absl::OkStatus();
  }

  std::string* NameOf(char kind, size_t position) {
    Netlist& pins = wiring_.pins();
    const auto at = [&](auto& list) {
      return position < list.size() ? &list[position].name : nullptr;
    };
    if (kind == 'i') return position < pins.inputs.size() ? &pins.inputs[position] : nullptr;
    if (kind == 'l') return at(pins.latches);
    if (kind == 'o') return at(pins.outputs);
    if (kind == 'b') return at(pins.bad_states);
    return kind == 'c' ? at(pins.constraints) : nullptr;
  }

  absl::Status ReadSymbols() {
    for (absl::string_view text = NextLine(); !text.empty(); text = NextLine()) {
      // The rest is a comment, which ABC starts on the same line.
      if (text[0] == 'c' && (text.size() == 1 || !absl::ascii_isdigit(text[1]))) break;
      const size_t gap = text.find_first_of(" \t");
      size_t position = 0;
      if (!absl::ascii_isalpha(text[0]) || gap == absl::string_view::npos ||
          !absl::SimpleAtoi(text.substr(1, gap - 1), &position)) {
        return Error(absl::StrCat("expected a symbol or a comment after the ", header_.gates,
                                  " gates of the header, not ", Quote(text)));
      }
      std::string* const name = NameOf(text[0], position);
      if (name == nullptr || !name->empty()) {
        return Error(absl::StrCat("the pin ", Quote(text.substr(0, gap)),
                                  name == nullptr ? " does not exist" : " is named twice"));
      }
      *name = std::string(absl::StripAsciiWhitespace(text.substr(gap)));
    }
    return absl::OkStatus();
  }

  const std::string& name_;
  const bool binary_;
  absl::string_view rest_;
  size_t line_ = 0;  // How many have been read.
  Wiring wiring_;
  Header header_{};
  std::vector<absl::string_view> words_;
  std::array<uint64_t, 9> numbers_{};
};

}  // namespace

bool IsBinaryAiger(absl::string_view bytes) {
  return bytes.size() > 4 && absl::StartsWith(bytes, "aig ") && absl::ascii_isdigit(bytes[4]);
}

absl::StatusOr<Netlist> ReadAiger(const std::string& name, absl::string_view bytes) {
  return AigerReader(name, bytes).Read();
}

}  // namespace hearth::formats
