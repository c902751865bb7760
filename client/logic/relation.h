// A circuit's transition relation, in clusters: steps forward from a set, and back from one state.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "client/logic/state_machine.h"
#include "client/logic/workspace.h"

namespace hearth::logic {

class Relation {
 public:
  struct Move {
    static absl::StatusOr<Move> From(const Results& results, ResultRef latches, ResultRef inputs);

    std::vector<uint8_t> latches;
    std::vector<uint8_t> inputs;
  };

  // The relation is the conjunction of `parts`, which are listed as they lie in the variable order.
  // Only Predecessor needs their handles again. The workspace and the variables must outlive it.
  static absl::StatusOr<Relation> Create(Workspace& workspace, const StateVariables& variables,
                                         const std::vector<Handle>& parts, uint64_t cluster_nodes);

  // Adds the instructions for the successors of `states`. The result ends with the program.
  ResultRef AddImage(Program& program, const Operand& states) const;

  // One of `states`, and inputs that take it to `target`. There must be one.
  absl::StatusOr<Move> Predecessor(Handle states, const std::vector<uint8_t>& target) const;

 private:
  struct Factor {
    Handle cluster = 0;
    std::vector<uint32_t> last_read;  // The inputs and latches that no later cluster reads.
  };

  Relation(Workspace& workspace, const StateVariables& variables, std::vector<Handle> parts)
      : workspace_(&workspace), variables_(&variables), parts_(std::move(parts)) {}

  Workspace* workspace_;
  const StateVariables* variables_;
  std::vector<Handle> parts_;
  std::vector<Factor> factors_;
};

}  // namespace hearth::logic
