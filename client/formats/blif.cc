#include "client/formats/blif.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/formats/lines.h"
#include "client/formats/wiring.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// Delays, loads and Yosys's annotations: none has any bearing on the logic.
bool IsAnnotation(absl::string_view keyword) {
  if (!absl::ConsumePrefix(&keyword, ".default_")) keyword.remove_prefix(1);
  return IsOneOf(keyword, {"area", "attr", "clock", "clock_event", "cname", "cycle", "delay",
                           "input_arrival", "input_drive", "max_input_load", "output_load",
                           "output_required", "param", "wire", "wire_load_slope"});
}

absl::string_view AdviceFor(absl::string_view keyword, Words operands) {
  if (keyword == ".subckt" && !operands.empty() && absl::StartsWith(operands[0], "$")) {
    return ": in Yosys, run techmap, async2sync and dffunmap before write_blif";
  }
  if (IsOneOf(keyword, {".subckt", ".search", ".blackbox"})) return ": flatten the design";
  if (IsOneOf(keyword, {".gate", ".mlatch"})) return ": write the design unmapped, with .names";
  if (keyword == ".exdc") return ": delete the don't-care network";
  return " in BLIF";
}

class BlifReader {
 public:
  explicit BlifReader(const TextFile& file) : file_(file), lines_(file), wiring_(file.name()) {}

  absl::StatusOr<Netlist> Read() {
    while (lines_.Next()) {
      HEARTH_CLIENT_TRY(JoinLines());
      if (!words_.empty()) HEARTH_CLIENT_TRY(ReadStatement(words_));
    }
    if (cover_ && cover_->cubes.empty() && !cover_->fanins.empty()) {
      return Error("the file ends before the first row of this .names, with no .end");
    }
    HEARTH_CLIENT_TRY(CloseCover());
    if (wiring_.pins().outputs.empty() && wiring_.pins().latches.empty()) {
      return Error("there are no .outputs and no .latch");
    }
    if (clock_ && wiring_.IsComputed(clock_->signal)) {
      return file_.Error(clock_->line, absl::StrCat("a gated or divided clock is not supported: ",
                                                    Quote(clock_->signal), " is not an input"));
    }
    return std::move(wiring_).Finish();
  }

 private:
  // A .names whose rows are being read.
  struct Cover {
    absl::string_view name;
    size_t line;
    std::vector<Signal> fanins;
    std::vector<Signal> cubes;
    bool on_set = true;
  };

  // Of the first latch that names one.
  struct Clock {
    absl::string_view signal;
    std::string with_type;
    size_t line;
  };

  absl::Status Error(absl::string_view cause) const { return file_.Error(line_, cause); }

  absl::Status JoinLines() {
    line_ = lines_.number();
    words_.clear();
    size_t bytes = 0;
    for (bool goes_on = true; goes_on;) {
      absl::string_view text = lines_.text();
      bytes += text.size();
      if (bytes > TextFile::kMaxLineBytes) return Error("the line is over the limit of 64 MiB");
      goes_on = absl::ConsumeSuffix(&text, "\\");
      AppendWords(text, words_);
      if (!goes_on) break;
      Lines ahead = lines_;
      if (!ahead.Next()) return lines_.Error("the file ends after a \\");
      // Some writers end a list with a backslash and a blank line.
      goes_on = ahead.number() == lines_.number() + 1 || ahead.text()[0] != '.';
      if (goes_on) lines_.Next();
    }
    return absl::OkStatus();
  }

  absl::Status ReadStatement(Words words) {
    const std::string keyword = words[0][0] == '.' ? absl::AsciiStrToLower(words[0]) : "";
    if (keyword == ".model" && begun_) {
      return Error("a second .model is not supported: flatten the design");
    }
    if (end_line_ != 0) {
      return Error(absl::StrCat(Quote(words[0]), " follows the .end on line ", end_line_));
    }
    if (keyword.empty()) return ReadRow(words);
    begun_ = true;
    HEARTH_CLIENT_TRY(CloseCover());
    const Words names = words.subspan(1);
    if (keyword == ".names") return OpenCover(names);
    if (keyword == ".latch") return ReadLatch(names);
    if (keyword == ".inputs") {
      for (const absl::string_view name : names) HEARTH_CLIENT_TRY(wiring_.AddInput(name, line_));
    } else if (keyword == ".outputs") {
      for (const absl::string_view name : names) HEARTH_CLIENT_TRY(wiring_.AddOutput(name, line_));
    } else if (keyword == ".conn") {
      if (names.size() != 2) return Error(".conn takes two signals");
      return wiring_.Drive(names[1], wiring_.Use(names[0], line_), line_);
    } else if (keyword == ".end") {
      end_line_ = line_;
    } else if (keyword != ".model" && !IsAnnotation(keyword)) {
      return Error(absl::StrCat("the keyword ", Quote(words[0]), " is not supported",
                                AdviceFor(keyword, names)));
    }
    return absl::OkStatus();
  }

  absl::Status OpenCover(Words names) {
    if (names.empty()) return Error(".names needs a signal to drive");
    cover_ = Cover{.name = names.back(), .line = line_};
    for (const absl::string_view name : names.first(names.size() - 1)) {
      cover_->fanins.push_back(wiring_.Use(name, line_));
    }
    return absl::OkStatus();
  }

  absl::Status ReadRow(Words words) {
    const auto row = [&] { return Quote(absl::StrJoin(words, " ")); };
    if (!cover_) return Error(absl::StrCat("expected a keyword, not ", row()));
    if (!IsOneOf(words.back(), {"0", "1"})) {
      return Error(absl::StrCat("the row ", row(), " does not end in an output of 0 or 1"));
    }
    const std::string cube = absl::StrJoin(words.first(words.size() - 1), "");
    if (cube.find_first_not_of("01-") != std::string::npos) {
      return Error(absl::StrCat("the row ", row(), " has an input that is not 0, 1 or -"));
    }
    if (cube.size() != cover_->fanins.size()) {
      return Error(absl::StrCat("the row has ", cube.size(), " inputs, but the .names on line ",
                                cover_->line, " has ", cover_->fanins.size()));
    }
    const bool on_set = words.back() == "1";
    if (!cover_->cubes.empty() && on_set != cover_->on_set) {
      return Error(absl::StrCat("the .names on line ", cover_->line,
                                " has rows that end in 0 and rows that end in 1"));
    }
    cover_->on_set = on_set;
    literals_.clear();
    for (size_t i = 0; i < cube.size(); ++i) {
      if (cube[i] != '-') literals_.push_back(NegateIf(cube[i] == '0', cover_->fanins[i]));
    }
    cover_->cubes.push_back(wiring_.Gate(Circuit::Gate::kAnd, literals_));
    return absl::OkStatus();
  }

  absl::Status CloseCover() {
    const std::optional<Cover> cover = std::exchange(cover_, std::nullopt);
    if (!cover) return absl::OkStatus();
    const Signal sum = wiring_.Gate(Circuit::Gate::kOr, cover->cubes);
    return wiring_.Drive(cover->name, NegateIf(!cover->on_set, sum), cover->line);
  }

  absl::Status ReadLatch(Words words) {
    if (words.size() < 2 || words.size() > 5) {
      return Error("expected .latch INPUT OUTPUT [TYPE CLOCK] [INITIAL]");
    }
    if (words.size() >= 4) HEARTH_CLIENT_TRY(CheckClock(words[2], words[3]));
    const absl::string_view value = words.size() % 2 == 1 ? words.back() : "3";
    if (!IsOneOf(value, {"0", "1", "2", "3"})) {
      return Error(absl::StrCat("a latch starts at 0, 1, 2 or 3, not ", Quote(value)));
    }
    Netlist::Latch latch{std::string(words[1]), wiring_.Use(words[0], line_)};
    if (value != "0") {
      latch.initial = value == "1" ? Netlist::Initial::kOne : Netlist::Initial::kUndetermined;
    }
    return wiring_.AddLatch(std::move(latch), line_);
  }

  // A netlist's latches all step together.
  absl::Status CheckClock(absl::string_view type, absl::string_view control) {
    const std::string kind = absl::AsciiStrToLower(type);
    if (!IsOneOf(kind, {"fe", "re", "ah", "al", "as"})) {
      return Error(absl::StrCat("a latch's type is fe, re, ah, al or as, not ", Quote(type)));
    }
    if (control == "NIL") return absl::OkStatus();
    const std::string clock = absl::StrCat(kind, " ", control);
    if (IsOneOf(kind, {"ah", "al"})) {
      return Error(
          absl::StrCat("a level-sensitive latch is not supported: this one has ", Quote(clock)));
    }
    if (!clock_) clock_ = Clock{control, clock, line_};
    if (clock == clock_->with_type) return absl::OkStatus();
    return Error(absl::StrCat("a second clock is not supported: this latch has ", Quote(clock),
                              ", and an earlier one ", Quote(clock_->with_type)));
  }

  const TextFile& file_;
  Lines lines_;
  Wiring wiring_;
  size_t line_ = 1;  // Where the statement begins.
  std::vector<absl::string_view> words_;
  std::vector<Signal> literals_;
  std::optional<Cover> cover_;
  std::optional<Clock> clock_;
  bool begun_ = false;
  size_t end_line_ = 0;
};

}  // namespace

absl::StatusOr<Netlist> ReadBlif(const TextFile& file) { return BlifReader(file).Read(); }

}  // namespace hearth::formats
