#include <hearth/diagram_text.h>

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/formats/diagram_layout.h"
#include "client/status_macros.h"

namespace hearth {
namespace {

// Graphviz refuses a string of 16 KiB, and nobody can read a label of this length.
constexpr size_t kMaxLabelBytes = 1024;

// The length of the UTF-8 character at the start of `text`, or 0 if XML, and so SVG, forbids it.
size_t PrintableBytes(absl::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return absl::ascii_isprint(lead) ? 1 : 0;
  const size_t bytes = std::countl_one(lead);
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return 0;
  uint32_t code = lead & 0x7FU >> bytes;
  for (const char c : text.substr(1, bytes - 1)) {
    if ((c & 0xC0) != 0x80) return 0;
    code = code << 6 | (c & 0x3FU);
  }
  const bool allowed = bytes == 2   ? code >= 0xA0
                       : bytes == 3 ? code >= 0x800 && code < 0xFFFE && code >> 11 != 0xD800 >> 11
                                    : code >= 0x10000 && code <= 0x10FFFF;
  return allowed ? bytes : 0;
}

// Graphviz gives a meaning to backslashes and to HTML's entities, even within quotes.
std::string Label(absl::string_view name) {
  std::string label;
  while (!name.empty() && label.size() < kMaxLabelBytes) {
    const size_t bytes = PrintableBytes(name);
    if (bytes == 0) {
      absl::StrAppend(&label, "\\\\x", absl::Hex(static_cast<uint8_t>(name[0]), absl::kZeroPad2));
    } else if (name[0] == '&') {
      label += "&amp;";
    } else {
      absl::StrAppend(&label, name[0] == '"' || name[0] == '\\' ? "\\" : "", name.substr(0, bytes));
    }
    name.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return absl::StrCat("label=\"", label, name.empty() ? "\"" : "...\"");
}

void AppendEdge(std::string& dot, absl::string_view from, uint32_t edge, absl::string_view style) {
  absl::StrAppend(&dot, "  ", from, " -> n", edge / 2, " [style=", style,
                  edge % 2 == 0 ? "];\n" : ", arrowhead=odot];\n");
}

}  // namespace

absl::StatusOr<std::string> ToDot(const Diagram& diagram, const DiagramNames& names) {
  HEARTH_CLIENT_LET(layout, formats::LayOut(diagram, names));
  std::string dot = "digraph bdd {\n  { rank=source; node [shape=plaintext];";
  for (size_t i = 0; i < diagram.roots.size(); ++i) {
    absl::StrAppend(&dot, " r", i, " [", Label(layout.names.roots[i]), "];");
  }
  dot += " }\n";
  std::string spine;  // Unseen edges, which keep the rows apart and in order.
  for (size_t level = 0; level < layout.rows.size(); ++level) {
    const std::vector<uint32_t>& row = layout.rows[level];
    if (row.empty()) continue;
    absl::StrAppend(&dot, "  { rank=same; node [",
                    Label(layout.names.variables[diagram.order[level]]), "];");
    for (const uint32_t id : row) absl::StrAppend(&dot, " n", id, ";");
    dot += " }\n";
    absl::StrAppend(&spine, "n", row[0], " -> ");
  }
  dot += "  { rank=sink; n0 [shape=box, label=\"0\"]; }\n";
  if (!spine.empty()) absl::StrAppend(&dot, "  ", spine, "n0 [style=invis, weight=0];\n");
  for (size_t i = 0; i < diagram.roots.size(); ++i) {
    AppendEdge(dot, absl::StrCat("r", i), diagram.roots[i], "solid");
  }
  for (size_t i = 0; i < diagram.nodes.size(); ++i) {
    const std::string from = absl::StrCat("n", i + 1);
    AppendEdge(dot, from, diagram.nodes[i].low, "dashed");
    AppendEdge(dot, from, diagram.nodes[i].high, "solid");
  }
  return dot + "}\n";
}

}  // namespace hearth
