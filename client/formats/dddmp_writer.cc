#include <hearth/diagram_text.h>

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/formats/dddmp_notes.h"
#include "client/formats/diagram_layout.h"
#include "client/formats/source.h"
#include "client/status_macros.h"

namespace hearth {
namespace {

// The names as single words, all different. Those that had to change go in the notes.
absl::StatusOr<std::vector<std::string>> AsWords(const std::vector<std::string>& names,
                                                 formats::DddmpNotes& notes) {
  absl::flat_hash_set<std::string> taken;
  for (const std::string& name : names) {
    if (taken.insert(name).second) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("DDDMP cannot hold the name ", formats::Quote(name), " twice"));
  }
  const auto parts_words = [](char c) { return absl::ascii_isspace(c) || absl::ascii_iscntrl(c); };
  std::vector<std::string> words = names;
  for (uint32_t variable = 0; variable < words.size(); ++variable) {
    std::string& word = words[variable];
    std::ranges::replace_if(word, parts_words, '_');
    if (word == names[variable]) continue;
    while (!taken.insert(word).second) absl::StrAppend(&word, "@", variable);
    notes.variable_names[variable] = names[variable];
  }
  return words;
}

}  // namespace

// In the file, node 1 is true, a negated edge is a negative number, and a true edge is never one.
absl::StatusOr<std::string> ToDddmp(const Diagram& diagram, const DiagramNames& names) {
  HEARTH_CLIENT_LET(layout, formats::LayOut(diagram, names));
  formats::DddmpNotes notes;
  HEARTH_CLIENT_LET(variable_names, AsWords(layout.names.variables, notes));
  if (!names.roots.empty()) notes.root_names = layout.names.roots;
  std::string ordered_names;
  std::vector<std::pair<uint32_t, size_t>> support;  // Variables, with their levels.
  for (size_t level = 0; level < diagram.order.size(); ++level) {
    absl::StrAppend(&ordered_names, " ", variable_names[diagram.order[level]]);
    if (layout.rows[level].empty()) {
      notes.unused_variables.push_back(diagram.order[level]);
    } else {
      support.emplace_back(diagram.order[level], level);
    }
  }

  std::vector<int64_t> images(diagram.nodes.size() + 1, -1);
  const auto image = [&](uint32_t edge) { return images[edge / 2] * (edge % 2 == 0 ? 1 : -1); };
  std::string nodes = "1 T 1 0 0\n";
  int64_t written = 1;
  // From the bottom up, because the Python reader in `dd` finds the roots only then.
  for (size_t rank = support.size(); rank-- > 0;) {
    const auto [variable, level] = support[rank];
    for (const uint32_t id : layout.rows[level]) {
      const Diagram::Node& node = diagram.nodes[id - 1];
      const int64_t sign = image(node.high) < 0 ? -1 : 1;
      images[id] = sign * ++written;
      absl::StrAppend(&nodes, written, " ", variable_names[variable], " ", rank, " ",
                      sign * image(node.high), " ", sign * image(node.low), "\n");
    }
  }

  std::ranges::sort(support);
  std::string support_names, ids, levels, roots;
  for (const auto& [variable, level] : support) {
    absl::StrAppend(&support_names, " ", variable_names[variable]);
    absl::StrAppend(&ids, " ", variable);
    absl::StrAppend(&levels, " ", level);
  }
  for (const uint32_t root : diagram.roots) absl::StrAppend(&roots, " ", image(root));
  return absl::StrCat(".ver DDDMP-2.0\n.mode A\n.varinfo 3\n.nnodes ", written, "\n.nvars ",
                      diagram.order.size(), "\n.nsuppvars ", support.size(), "\n.suppvarnames",
                      support_names, "\n.orderedvarnames", ordered_names, "\n.ids", ids,
                      "\n.permids", levels, "\n.nroots ", diagram.roots.size(), "\n.rootids", roots,
                      "\n", formats::DddmpNotesText(notes), ".nodes\n", nodes, ".end\n");
}

}  // namespace hearth
