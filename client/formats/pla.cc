#include "client/formats/pla.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/lines.h"
#include "client/formats/pla_cubes.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

bool BelongsInCube(char c) { return IsCubeSymbol(c) || IsCubeSeparator(c); }

// As opposed to prose, or to a rule of dashes.
bool LooksLikeCube(absl::string_view text) {
  return std::ranges::all_of(text, BelongsInCube) &&
         text.find_first_of("01") != absl::string_view::npos;
}

class PlaReader {
 public:
  explicit PlaReader(const TextFile& file) : file_(file), lines_(file) {}

  absl::StatusOr<Pla> Read() {
    while (lines_.Next()) HEARTH_CLIENT_TRY(ReadLine(lines_.text()));
    if (!inputs_ && !outputs_) return file_.Error(1, "there is no .i or .o line: not a PLA file");
    if (!inputs_ || !outputs_)
      return Error(absl::StrCat("the file ends with no ", Missing(), " line"));
    HEARTH_CLIENT_LET(cubes, JoinCubes(file_, rows_, inputs_->value, outputs_->value));
    HEARTH_CLIENT_TRY(CheckCubeCount(cubes.count));
    HEARTH_CLIENT_TRY(Fit(input_names_, inputs_->value, ".ilb"));
    HEARTH_CLIENT_TRY(Fit(output_names_, outputs_->value, ".ob"));
    return Pla{inputs_->value, outputs_->value, std::move(cubes.on_set),
               std::move(input_names_.names), std::move(output_names_.names)};
  }

 private:
  struct Declared {
    uint32_t value;
    size_t line;
  };

  struct NameList {
    std::vector<std::string> names;
    size_t line = 0;
  };

  absl::Status Error(absl::string_view cause) const { return lines_.Error(cause); }
  const char* Missing() const { return inputs_ ? ".o" : ".i"; }

  absl::Status ReadLine(absl::string_view text) {
    const bool keyword = text[0] == '.';
    if (end_line_ != 0) {
      if (!keyword && !LooksLikeCube(text)) return absl::OkStatus();  // A closing note.
      return Error(absl::StrCat("the PLA goes on after the .e on line ", end_line_));
    }
    if (keyword) return ReadKeyword(lines_.words());
    if (NamesGoOn()) return AddNames(lines_.words());
    if (inputs_ && outputs_) return ReadCubeRow(text);
    if (!inputs_ && !outputs_ && !LooksLikeCube(text)) return absl::OkStatus();  // A title.
    return Error(absl::StrCat("expected ", Missing(), " before ", Quote(text)));
  }

  absl::Status ReadKeyword(Words words) {
    const std::string keyword = absl::AsciiStrToLower(words[0]);
    names_to_come_ = 0;
    if (keyword == ".i") return Declare(words, 0, Netlist::kMaxVariables, inputs_);
    if (keyword == ".o") return Declare(words, 1, Netlist::kMaxOutputs, outputs_);
    if (keyword == ".p") return Declare(words, 0, UINT32_MAX, cube_count_);
    if (keyword == ".type") return CheckType(words.subspan(1));
    if (IsOneOf(keyword, {".e", ".end"})) {
      end_line_ = lines_.number();
    } else if (IsOneOf(keyword, {".ilb", ".ob"})) {
      const std::optional<Declared>& pins = keyword == ".ilb" ? inputs_ : outputs_;
      names_to_come_ = pins ? pins->value : 0;
      open_list_ = keyword == ".ilb" ? &input_names_ : &output_names_;
      open_list_->line = lines_.number();
      names_to_come_ -= std::min(open_list_->names.size(), names_to_come_);
      return AddNames(words.subspan(1));
    } else if (!IsOneOf(keyword, {".phase", ".pair"})) {  // These two only guide a minimiser.
      const bool multiple_valued =
          IsOneOf(keyword, {".mv", ".label", ".kiss", ".symbolic", ".symbolic-output"});
      return Error(absl::StrCat("the keyword ", Quote(words[0]), " is not supported",
                                multiple_valued ? ": only binary-valued PLAs are" : " in a PLA"));
    }
    return absl::OkStatus();
  }

  absl::Status Declare(Words words, uint32_t least, uint32_t most, std::optional<Declared>& field) {
    uint32_t value = 0;
    if (words.size() != 2 || !absl::SimpleAtoi(words[1], &value) || value < least || value > most) {
      return Error(absl::StrCat(words[0], " takes one number from ", least, " to ", most, ", not ",
                                Quote(absl::StrJoin(words.subspan(1), " "))));
    }
    if (field && field->value != value) {
      return Error(absl::StrCat(words[0], " is ", value, " here, but ", field->value, " on line ",
                                field->line));
    }
    field = Declared{value, lines_.number()};
    return absl::OkStatus();
  }

  // These say what 0 and - mean in an output. Others, such as esop, change what 1 means.
  absl::Status CheckType(Words words) const {
    const std::string type = absl::AsciiStrToLower(absl::StrJoin(words, " "));
    if (IsOneOf(type, {"f", "fd", "fr", "fdr", "r", "dr"})) return absl::OkStatus();
    return Error(absl::StrCat("the .type ", Quote(type),
                              " is not supported: only f, fd, fr, fdr, r and dr are"));
  }

  absl::Status AddNames(Words words) {
    for (const absl::string_view word : words) {
      if (word == "\\") continue;
      if (open_list_->names.size() == Netlist::kMaxOutputs) return Error("too many names");
      open_list_->names.emplace_back(word);
      if (names_to_come_ > 0) --names_to_come_;
    }
    return absl::OkStatus();
  }

  // A list of names may wrap. No word of such a line starts as a cube would.
  bool NamesGoOn() {
    const auto like_cube = [](absl::string_view word) { return BelongsInCube(word[0]); };
    if (names_to_come_ > 0 && std::ranges::any_of(lines_.words(), like_cube)) names_to_come_ = 0;
    return names_to_come_ > 0;
  }

  // Published files list too few names, so only too many are refused.
  absl::Status Fit(NameList& list, uint32_t pins, absl::string_view keyword) const {
    if (list.names.size() > pins) {
      return file_.Error(list.line, absl::StrCat(keyword, " has ", list.names.size(), " names for ",
                                                 pins, " pins"));
    }
    list.names.resize(pins);
    return absl::OkStatus();
  }

  absl::Status ReadCubeRow(absl::string_view text) {
    const auto* stray = std::ranges::find_if_not(text, BelongsInCube);
    if (stray != text.end()) {
      const auto continues = [](char c) { return (c & 0xC0) == 0x80; };  // In UTF-8.
      const size_t bytes = std::find_if_not(stray + 1, text.end(), continues) - stray;
      return Error(absl::StrCat(Quote({stray, bytes}), " in ", Quote(text),
                                " is not a symbol of a cube (0, 1, - or ~)"));
    }
    const size_t symbols = std::ranges::count_if(text, IsCubeSymbol);
    if (symbols > 0) rows_.push_back({lines_.number(), text, symbols});
    return absl::OkStatus();
  }

  // espresso ignores .p, but published files get it right, so a wrong one means lost or stray
  // lines.
  absl::Status CheckCubeCount(size_t count) const {
    if (!cube_count_) {
      if (count > 0 || end_line_ != 0) return absl::OkStatus();
      return Error("the file ends before its first cube, with no .e");
    }
    const auto [declared, declared_line] = *cube_count_;
    if (count == declared) return absl::OkStatus();
    if (count < declared && end_line_ == 0) {
      return Error(absl::StrCat("the file ends after ", count, " of the ", declared,
                                " cubes that .p declares on line ", declared_line));
    }
    return file_.Error(declared_line,
                       absl::StrCat(".p declares ", declared, " cubes, but there are ", count,
                                    ": if the cubes are right, correct this line or delete it"));
  }

  const TextFile& file_;
  Lines lines_;
  std::optional<Declared> inputs_;
  std::optional<Declared> outputs_;
  std::optional<Declared> cube_count_;
  NameList input_names_;
  NameList output_names_;
  NameList* open_list_ = nullptr;
  size_t names_to_come_ = 0;
  size_t end_line_ = 0;
  std::vector<CubeRow> rows_;
};

}  // namespace

absl::StatusOr<Pla> ReadPla(const TextFile& file) { return PlaReader(file).Read(); }

Netlist ToNetlist(Pla pla) {
  Netlist netlist{.inputs = std::move(pla.input_names), .logic = Circuit(pla.input_count)};
  std::vector<Signal> cubes;
  std::vector<Signal> fanins;
  auto literal = pla.on_set.literals().begin();
  for (const uint32_t count : pla.on_set.literal_counts()) {
    fanins.resize(count);
    for (Signal& fanin : fanins) fanin = {Circuit::Input(0).literal + *literal++};
    cubes.push_back(netlist.logic.And(fanins));
  }
  auto cube = pla.on_set.cubes().begin();
  for (size_t i = 0; i < pla.output_count; ++i) {
    fanins.resize(pla.on_set.cube_counts()[i]);
    for (Signal& fanin : fanins) fanin = cubes[*cube++];
    netlist.outputs.push_back({std::move(pla.output_names[i]), netlist.logic.Or(fanins)});
  }
  CompleteNames(netlist);
  return netlist;
}

}  // namespace hearth::formats
