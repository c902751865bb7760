// Builds the functions of a Diagram, a part at a time, with an if-then-else gate for each node.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/images/member_table.h"

namespace hearth::server::images {

class DiagramBuilder {
 public:
  DiagramBuilder(const Site& site, MemberTable& members)
      : site_(site), members_(members), charge_(site.host_memory) {}

  // The manager has `variable_count` variables, in the diagram's order. `levels` are their places
  // in it, as far as it goes. The place of any later variable is its number.
  absl::Status Add(const records::Diagram& diagram, uint64_t variable_count,
                   std::span<const uint32_t> levels);
  // Gives up the nodes of the parts so far.
  void End();

 private:
  const Site& site_;
  MemberTable& members_;
  // The last part was continued.
  bool open_ = false;
  // A handle for each node of the earlier parts, from node 1 on.
  std::vector<uint64_t> nodes_;
  // The level of each of those, and of the part that is being added.
  std::vector<uint32_t> node_levels_;
  Charge charge_;
};

}  // namespace hearth::server::images
