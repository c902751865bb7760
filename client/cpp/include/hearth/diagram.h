// Decision diagrams as a plain value, which a manager exports and imports, and files hold.
#pragma once

#include <cstdint>
#include <vector>

namespace hearth {

// Node 0 is the constant false, and is not listed. An edge is twice a node, plus one if it is
// negated: so 0 is false and 1 is true.
struct Diagram {
  struct Node {
    uint32_t variable = 0;
    uint32_t low = 0;   // The edge where the variable is false. An export never negates it.
    uint32_t high = 0;  // The edge where it is true.

    bool operator==(const Node&) const = default;
  };

  std::vector<Node> nodes;      // nodes[i] is node i + 1. Children come before their parents.
  std::vector<uint32_t> roots;  // An edge for each function.
  std::vector<uint32_t> order;  // The variables, from the top down.

  bool operator==(const Diagram&) const = default;
};

}  // namespace hearth
