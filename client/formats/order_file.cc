#include "client/formats/order_file.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::formats {

absl::StatusOr<std::vector<uint32_t>> ReadOrder(const std::string& path, const Netlist& netlist) {
  HEARTH_CLIENT_LET(file, TextFile::Read(path));
  absl::flat_hash_map<absl::string_view, uint32_t> variables;
  for (uint32_t v = 0; v < netlist.variable_count(); ++v) variables[netlist.variable_name(v)] = v;

  std::vector<uint32_t> order;
  std::vector<size_t> listed_on(netlist.variable_count());
  Lines lines(file, Lines::Comments::kAtLineStart);
  while (lines.Next()) {
    const absl::string_view whole = lines.text();  // AIGER's names may have spaces.
    for (absl::string_view name : variables.contains(whole) ? Words(&whole, 1) : lines.words()) {
      if (name[0] == '#') break;
      const auto found = variables.find(name);
      if (found == variables.end()) {
        return lines.Error(absl::StrCat("no input or latch is called ", Quote(name)));
      }
      size_t& line = listed_on[found->second];
      if (line != 0) {
        return lines.Error(absl::StrCat(Quote(name), " is already listed on line ", line));
      }
      line = lines.number();
      order.push_back(found->second);
    }
  }
  if (order.empty() && !variables.empty()) return lines.Error("the order names no variable");
  for (uint32_t v = 0; v < netlist.variable_count(); ++v) {
    if (listed_on[v] == 0) order.push_back(v);
  }
  return order;
}

}  // namespace hearth::formats
