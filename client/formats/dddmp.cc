#include "client/formats/dddmp.h"

#include <hearth/diagram_text.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/dddmp_notes.h"
#include "client/formats/diagram_layout.h"
#include "client/formats/gates.h"
#include "client/formats/lines.h"
#include "client/status_macros.h"

namespace hearth {
namespace formats {
namespace {

constexpr uint32_t kUnset = UINT32_MAX;
constexpr int64_t kNoExtraInfo = 4;  // A value of .varinfo.

class DddmpReader {
 public:
  explicit DddmpReader(const TextFile& file)
      : file_(file), lines_(file, Lines::Comments::kAtLineStart) {}

  absl::StatusOr<NamedDiagram> Read() {
    HEARTH_CLIENT_TRY(ReadHeader());
    HEARTH_CLIENT_LET(notes, ReadDddmpNotes(file_));
    HEARTH_CLIENT_TRY(ReadVariables(notes.unused_variables));
    for (auto& [variable, name] : notes.variable_names) {
      if (variable >= result_.names.variables.size()) {
        return Blame(".nvars", " does not match the hearth-variable comments");
      }
      result_.names.variables[variable] = std::move(name);
    }
    HEARTH_CLIENT_LET(info, Count(".varinfo", kNoExtraInfo));
    HEARTH_CLIENT_LET(nodes, Count(".nnodes", INT32_MAX));
    HEARTH_CLIENT_LET(root_count, Count(".nroots", Netlist::kMaxOutputs));
    HEARTH_CLIENT_LET(roots, Numbers(".rootids", root_count, -nodes, nodes));
    HEARTH_CLIENT_LET(root_names, Names(".rootnames", root_count));
    if (!fields_.contains(".rootnames") && !notes.root_names.empty()) {
      if (notes.root_names.size() != roots.size()) {
        return Blame(".nroots", " does not match the hearth-root comments");
      }
      root_names = std::move(notes.root_names);
    }
    if (std::ranges::count(roots, 0) > 0) return Blame(".rootids", " has 0, which is no node");
    for (int64_t id = 1; id <= nodes; ++id) HEARTH_CLIENT_TRY(ReadNode(id, info != kNoExtraInfo));
    if (!lines_.Next() || lines_.text() != ".end") {
      return lines_.Error(absl::StrCat("expected .end after the ", nodes, " nodes of .nnodes"));
    }
    if (lines_.Next()) return lines_.Error("the file goes on after .end");
    for (const int64_t root : roots) result_.diagram.roots.push_back(Edge(root));
    result_.names.roots = std::move(root_names);
    FillNames(result_.diagram, result_.names);
    return std::move(result_);
  }

 private:
  struct Field {
    size_t line;
    std::vector<absl::string_view> words;
  };

  struct FileNode {
    uint32_t edge;
    uint32_t rank;  // Its variable's place in `support_`.
  };

  absl::Status ReadHeader() {
    while (lines_.Next()) {
      const Words words = lines_.words();
      const absl::string_view key = words[0] == ".varnames" ? ".suppvarnames" : words[0];
      if (key == ".nodes") return absl::OkStatus();
      if (!IsOneOf(key, {".ver", ".mode", ".varinfo", ".dd", ".nnodes", ".nvars", ".nsuppvars",
                         ".suppvarnames", ".orderedvarnames", ".ids", ".permids", ".auxids",
                         ".nroots", ".rootids", ".rootnames"})) {
        return lines_.Error(
            absl::StrCat("the keyword ", Quote(key), " is not supported in a DDDMP file of BDDs"));
      }
      const absl::string_view value = words.size() == 2 ? words[1] : "";
      if ((key == ".mode" && value != "A") ||
          (key == ".ver" && !IsOneOf(value, {"DDDMP-1.0", "DDDMP-2.0"}))) {
        return lines_.Error(absl::StrCat(
            Quote(lines_.text()), " is not supported: only DDDMP-2.0 and 1.0 in text mode are"));
      }
      if (!fields_.emplace(key, Field{lines_.number(), {words.begin() + 1, words.end()}}).second) {
        return lines_.Error(absl::StrCat(key, " is given twice"));
      }
    }
    return lines_.Error("the file ends with no .nodes line");
  }

  absl::Status Blame(absl::string_view key, absl::string_view fault) const {
    const auto field = fields_.find(key);
    return file_.Error(field == fields_.end() ? lines_.number() : field->second.line,
                       absl::StrCat(key, fault));
  }

  absl::StatusOr<Words> Values(absl::string_view key, size_t count) const {
    const auto field = fields_.find(key);
    if (field == fields_.end()) return Blame(key, " is missing");
    const Words words = field->second.words;
    if (words.size() == count) return words;
    return Blame(key, absl::StrCat(" has ", words.size(), " values, but needs ", count));
  }

  // All empty if the file has none.
  absl::StatusOr<std::vector<std::string>> Names(absl::string_view key, size_t count) const {
    if (!fields_.contains(key)) return std::vector<std::string>(count);
    HEARTH_CLIENT_LET(words, Values(key, count));
    return std::vector<std::string>(words.begin(), words.end());
  }

  absl::StatusOr<std::vector<int64_t>> Numbers(absl::string_view key, size_t count, int64_t least,
                                               int64_t most) const {
    HEARTH_CLIENT_LET(words, Values(key, count));
    std::vector<int64_t> numbers(count);
    for (size_t i = 0; i < count; ++i) {
      if (absl::SimpleAtoi(words[i], &numbers[i]) && numbers[i] >= least && numbers[i] <= most) {
        continue;
      }
      return Blame(key, absl::StrCat(" takes ", least, " to ", most, ", not ", Quote(words[i])));
    }
    return numbers;
  }

  absl::StatusOr<int64_t> Count(absl::string_view key, int64_t most) const {
    HEARTH_CLIENT_LET(numbers, Numbers(key, 1, 0, most));
    return numbers[0];
  }

  absl::Status ReadVariables(std::vector<uint32_t> unused) {
    HEARTH_CLIENT_LET(count, Count(".nvars", Netlist::kMaxVariables));
    HEARTH_CLIENT_LET(used, Count(".nsuppvars", count));
    HEARTH_CLIENT_LET(ids, Numbers(".ids", used, 0, count - 1));
    HEARTH_CLIENT_LET(levels, Numbers(".permids", used, 0, count - 1));
    HEARTH_CLIENT_LET(used_names, Names(".suppvarnames", used));
    HEARTH_CLIENT_LET(ordered_names, Names(".orderedvarnames", count));
    std::vector<uint32_t>& order = result_.diagram.order;
    std::vector<std::string>& names = result_.names.variables;
    order.assign(count, kUnset);
    names.resize(count);
    std::vector<bool> placed(count);
    for (int64_t i = 0; i < used; ++i) {
      if (placed[ids[i]]) return Blame(".ids", " repeats a variable");
      if (order[levels[i]] != kUnset) return Blame(".permids", " repeats a level");
      placed[ids[i]] = true;
      order[levels[i]] = ids[i];
      std::string& name = ordered_names[levels[i]];
      if (name.empty()) name = used_names[i];
      if (!used_names[i].empty() && name != used_names[i]) {
        return Blame(".orderedvarnames", absl::StrCat(" has ", Quote(name), " where .permids puts ",
                                                      Quote(used_names[i])));
      }
    }
    std::vector<uint32_t> spare;
    for (uint32_t variable = 0; variable < count; ++variable) {
      if (!placed[variable]) spare.push_back(variable);
    }
    if (unused.empty()) unused = spare;
    auto next_unused = unused.begin();
    std::vector<uint32_t> sorted = unused;
    std::ranges::sort(sorted);
    if (sorted != spare) return Blame(".ids", " does not match the hearth-unused comments");
    for (int64_t level = 0; level < count; ++level) {
      if (order[level] != kUnset) {
        support_.push_back(order[level]);
      } else {
        order[level] = *next_unused++;
      }
      names[order[level]] = std::move(ordered_names[level]);
    }
    return absl::OkStatus();
  }

  uint32_t Edge(int64_t number) const {
    return nodes_[std::abs(number) - 1].edge ^ (number < 0 ? 1 : 0);
  }

  // ID [EXTRA] RANK THEN ELSE, where a terminal has its value for a rank, and no children.
  absl::Status ReadNode(int64_t id, bool has_extra) {
    if (!lines_.Next()) return lines_.Error(absl::StrCat("the file ends before node ", id));
    const Words words = lines_.words();
    std::array<int32_t, 4> numbers{};
    bool parsed = words.size() == numbers.size() + (has_extra ? 1 : 0);
    for (size_t i = 0; parsed && i < numbers.size(); ++i) {
      parsed = absl::SimpleAtoi(words[i > 0 && has_extra ? i + 1 : i], &numbers[i]);
    }
    const auto [number, rank, high, low] = numbers;
    if (!parsed || number != id) {
      return lines_.Error(absl::StrCat("expected node ", id, ", not ", Quote(lines_.text())));
    }
    if (high == 0 && low == 0) {
      if (rank != 1) return lines_.Error("a terminal other than 1 is not supported: only BDDs are");
      nodes_.push_back({.edge = 1, .rank = kUnset});
      return absl::OkStatus();
    }
    if (rank < 0 || std::cmp_greater_equal(rank, support_.size())) {
      return lines_.Error(absl::StrCat("the support has no variable at place ", rank));
    }
    for (const int64_t child : {std::abs(int64_t{high}), std::abs(int64_t{low})}) {
      if (child == 0 || child >= id || std::cmp_less_equal(nodes_[child - 1].rank, rank)) {
        return lines_.Error(absl::StrCat("the child ", child, " is not before and below its node"));
      }
    }
    const uint32_t flip = Edge(low) % 2;  // A Diagram's false edge is never negated.
    std::vector<Diagram::Node>& made = result_.diagram.nodes;
    made.push_back({support_[rank], Edge(low) ^ flip, Edge(high) ^ flip});
    nodes_.push_back({static_cast<uint32_t>(2 * made.size()) + flip, static_cast<uint32_t>(rank)});
    return absl::OkStatus();
  }

  const TextFile& file_;
  Lines lines_;
  std::map<absl::string_view, Field> fields_;
  std::vector<uint32_t> support_;  // From the top down.
  std::vector<FileNode> nodes_;
  NamedDiagram result_;
};

}  // namespace

absl::StatusOr<Netlist> ReadDddmp(const TextFile& file) {
  HEARTH_CLIENT_LET(named, DddmpReader(file).Read());
  const auto& [diagram, names] = named;
  Netlist netlist{.logic = Circuit(diagram.order.size())};
  std::vector<Signal> variables(diagram.order.size());
  for (const uint32_t variable : diagram.order) {
    variables[variable] = Circuit::Input(netlist.inputs.size());
    netlist.inputs.push_back(names.variables[variable]);
  }
  std::vector<Signal> images{Circuit::Constant(false)};
  for (const Diagram::Node& node : diagram.nodes) {
    images.push_back(netlist.logic.Ite(variables[node.variable], Translate({node.high}, images),
                                       Translate({node.low}, images)));
  }
  for (size_t i = 0; i < diagram.roots.size(); ++i) {
    netlist.outputs.push_back({names.roots[i], Translate({diagram.roots[i]}, images)});
  }
  netlist.input_positions = diagram.order;
  CompleteNames(netlist);
  return netlist;
}

}  // namespace formats

absl::StatusOr<NamedDiagram> FromDddmp(absl::string_view text) {
  HEARTH_CLIENT_LET(file, formats::TextFile::Decode("dddmp", std::string(text)));
  return formats::DddmpReader(file).Read();
}

}  // namespace hearth
