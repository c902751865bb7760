#include "client/formats/cnf.h"

#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/clause_schedule.h"
#include "client/formats/gates.h"
#include "client/formats/lines.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

constexpr size_t kMaxClauses = 1 << 26;

class CnfReader {
 public:
  explicit CnfReader(const TextFile& file) : lines_(file) {}

  absl::StatusOr<Netlist> Read() {
    while (lines_.Next()) HEARTH_CLIENT_TRY(ReadLine());
    if (header_line_ == 0) return lines_.Error("there is no \"p cnf\" line: not a CNF file");
    if (!clause_.empty()) return lines_.Error("the last clause does not end in 0");
    if (clauses_.size() < declared_) {
      return lines_.Error(absl::StrCat("the file ends after ", clauses_.size(), " of the ",
                                       declared_, " clauses that line ", header_line_,
                                       " declares"));
    }
    netlist_.outputs.push_back({"f", JoinClauses(clauses_, netlist_.logic)});
    return std::move(netlist_);
  }

 private:
  absl::Status ReadLine() {
    const Words words = lines_.words();
    const char first = absl::ascii_tolower(words[0][0]);
    if (first == 'c') return absl::OkStatus();
    if (first == 'p') return ReadHeader(words);
    if (header_line_ == 0) {
      return lines_.Error(absl::StrCat("expected \"p cnf\" before ", Quote(lines_.text())));
    }
    if (lines_.text() == "%") {  // SATLIB's files end so.
      past_end_mark_ = true;
      return absl::OkStatus();
    }
    if (first == 'x') return lines_.Error("XOR clauses are not supported");
    if (IsOneOf(words[0], {"a", "e"})) return lines_.Error("quantifiers are not supported");
    for (const absl::string_view word : words) {
      if (word == "c" && clause_.empty()) break;  // A comment after a clause.
      HEARTH_CLIENT_TRY(ReadLiteral(word));
    }
    return absl::OkStatus();
  }

  absl::Status ReadHeader(Words words) {
    if (header_line_ != 0) {
      return lines_.Error(absl::StrCat("there is already a \"p\" line, on line ", header_line_));
    }
    if (words[0].size() == 1 && words.size() > 1 && !absl::EqualsIgnoreCase(words[1], "cnf")) {
      return lines_.Error(
          absl::StrCat("the problem type ", Quote(words[1]), " is not supported: only cnf is"));
    }
    size_t variables = 0;
    if (words[0].size() != 1 || words.size() != 4 || !absl::SimpleAtoi(words[2], &variables) ||
        !absl::SimpleAtoi(words[3], &declared_)) {
      return lines_.Error(
          absl::StrCat("expected p cnf VARIABLES CLAUSES, not ", Quote(lines_.text())));
    }
    if (variables > Netlist::kMaxVariables || declared_ > kMaxClauses) {
      return lines_.Error(absl::StrCat("the limits are ", Netlist::kMaxVariables, " variables and ",
                                       kMaxClauses, " clauses"));
    }
    header_line_ = lines_.number();
    for (size_t v = 1; v <= variables; ++v) netlist_.inputs.push_back(absl::StrCat("x", v));
    netlist_.logic = Circuit(variables);
    return absl::OkStatus();
  }

  absl::Status ReadLiteral(absl::string_view word) {
    int32_t number = 0;
    if (!absl::SimpleAtoi(word, &number)) {
      return lines_.Error(absl::StrCat(Quote(word), " is not a literal"));
    }
    if (clauses_.size() == declared_ || past_end_mark_) {
      if (number == 0) return absl::OkStatus();  // Published files end with a spare 0.
      return lines_.Error(past_end_mark_
                              ? "a clause follows the % that ends the file"
                              : absl::StrCat("there are more clauses than the ", declared_,
                                             " that line ", header_line_, " declares"));
    }
    if (number == 0) {
      clauses_.Add(clause_);
      clause_.clear();
      return absl::OkStatus();
    }
    const int64_t variable = std::abs(int64_t{number});
    if (variable > netlist_.variable_count()) {
      return lines_.Error(absl::StrCat("the variable ", variable, " is past the ",
                                       netlist_.variable_count(), " that line ", header_line_,
                                       " declares"));
    }
    clause_.push_back(NegateIf(number < 0, Circuit::Input(variable - 1)));
    return absl::OkStatus();
  }

  Lines lines_;
  size_t header_line_ = 0;
  size_t declared_ = 0;
  bool past_end_mark_ = false;
  std::vector<Signal> clause_;
  FaninTable clauses_;
  Netlist netlist_;
};

}  // namespace

absl::StatusOr<Netlist> ReadCnf(const TextFile& file) { return CnfReader(file).Read(); }

}  // namespace hearth::formats
