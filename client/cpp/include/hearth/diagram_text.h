// Diagrams as text: DDDMP, which CUDD reads and writes, and Graphviz's DOT. Link hearth_formats.
// Any thread may call these.
#pragma once

#include <hearth/diagram.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hearth {

// A name that is empty or missing is written as x0, x1, ... or f0, f1, ...
struct DiagramNames {
  std::vector<std::string> variables;  // By variable, not by place in the order.
  std::vector<std::string> roots;
};

struct NamedDiagram {
  Diagram diagram;
  DiagramNames names;
};

// DDDMP 2.0 in text mode. Other readers see _ for white space in a variable's name. Two variables
// of one name are refused.
absl::StatusOr<std::string> ToDddmp(const Diagram& diagram, const DiagramNames& names = {});

// Variables keep the numbers that they had in the manager that wrote the file.
absl::StatusOr<NamedDiagram> FromDddmp(absl::string_view text);

// A row for each variable in use. False edges are dashed, and negated edges end in a circle.
absl::StatusOr<std::string> ToDot(const Diagram& diagram, const DiagramNames& names = {});

}  // namespace hearth
