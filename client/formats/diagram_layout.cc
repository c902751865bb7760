#include "client/formats/diagram_layout.h"

#include "absl/strings/str_cat.h"

namespace hearth::formats {
namespace {

absl::Status Malformed(absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("the diagram is malformed: ", cause));
}

void Fill(std::vector<std::string>& names, size_t count, absl::string_view prefix) {
  names.resize(count);
  for (size_t i = 0; i < count; ++i) {
    if (names[i].empty()) names[i] = absl::StrCat(prefix, i);
  }
}

}  // namespace

void FillNames(const Diagram& diagram, DiagramNames& names) {
  Fill(names.variables, diagram.order.size(), "x");
  Fill(names.roots, diagram.roots.size(), "f");
}

absl::StatusOr<DiagramLayout> LayOut(const Diagram& diagram, const DiagramNames& names) {
  const size_t bottom = diagram.order.size();
  std::vector<size_t> variable_levels(bottom, bottom);
  for (size_t level = 0; level < bottom; ++level) {
    const uint32_t variable = diagram.order[level];
    if (variable >= bottom || variable_levels[variable] != bottom) {
      return Malformed("its order does not list each variable once");
    }
    variable_levels[variable] = level;
  }
  if (names.variables.size() > bottom || names.roots.size() > diagram.roots.size()) {
    return Malformed("it has more names than variables or roots");
  }

  DiagramLayout layout{std::vector<std::vector<uint32_t>>(bottom), names};
  FillNames(diagram, layout.names);
  std::vector<size_t> node_levels{bottom};
  for (const Diagram::Node& node : diagram.nodes) {
    const size_t id = node_levels.size();
    if (node.variable >= bottom) return Malformed(absl::StrCat("node ", id, " has no variable"));
    const size_t level = variable_levels[node.variable];
    for (const uint32_t edge : {node.low, node.high}) {
      if (edge / 2 >= id || node_levels[edge / 2] <= level) {
        return Malformed(absl::StrCat("a child of node ", id, " is not before and below it"));
      }
    }
    node_levels.push_back(level);
    layout.rows[level].push_back(id);
  }
  for (const uint32_t root : diagram.roots) {
    if (root / 2 >= node_levels.size()) return Malformed("a root is not one of its nodes");
  }
  return layout;
}

}  // namespace hearth::formats
