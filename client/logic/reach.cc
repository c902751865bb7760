#include "client/logic/reach.h"

#include <algorithm>

#include "client/logic/relation.h"
#include "client/logic/state_machine.h"
#include "client/status_macros.h"

namespace hearth::logic {
namespace {

// A breadth-first search. Each step is one program.
class Search {
 public:
  Search(StateMachine& machine, const Relation& relation)
      : machine_(machine),
        workspace_(machine.workspace),
        manager_(workspace_.manager()),
        relation_(relation),
        unreached_(machine.always) {}

  absl::StatusOr<Reachability> Run() {
    Program first = workspace_.NewProgram();
    HEARTH_CLIENT_TRY(Absorb(first, machine_.initial).status());
    while (!exhausted_ && !hit_) HEARTH_CLIENT_TRY(Step());

    HEARTH_CLIENT_LET(states, CountStates());
    Reachability found{.states = std::move(states), .depth = rings_found_ - 1, .trace = {}};
    if (hit_) {
      HEARTH_CLIENT_LET(trace, TraceBack());
      found.trace = std::move(trace);
    }
    return found;
  }

 private:
  enum Row : uint8_t { kFresh, kStillUnreached, kFirstBad };

  struct Hit {
    size_t bad_state;
    Handle states;
  };

  absl::Status Step() {
    workspace_.Report(Stage::kExploring, rings_found_);
    Program program = workspace_.NewProgram();
    const ResultRef ring_count = program.BddNodeCount(manager_, rings_.back());
    const ResultRef reached_count = program.BddNodeCount(manager_, unreached_);
    const Operand sources = reached_is_smaller_
                                ? Operand(program.BddNot(manager_, unreached_, Delivery::kDiscard))
                                : Operand(rings_.back());
    const ResultRef image = relation_.AddImage(program, sources);
    HEARTH_CLIENT_LET(results, Absorb(program, Repeat(image)));
    HEARTH_CLIENT_LET(ring_nodes, results.One(ring_count));
    HEARTH_CLIENT_LET(reached_nodes, results.One(reached_count));
    reached_is_smaller_ = reached_nodes < ring_nodes;
    return absl::OkStatus();
  }

  // Ends the program with one batch that finds which of `states` are new, which others are still
  // unreached, and which are bad; and runs it.
  absl::StatusOr<Results> Absorb(Program& program, const Operand& states) {
    std::vector<Handle> inside = {unreached_, machine_.never};
    inside.insert(inside.end(), machine_.bad_states.begin(), machine_.bad_states.end());
    std::vector<Handle> outside(inside.size(), machine_.never);
    outside[kStillUnreached] = unreached_;
    const ResultRef split = program.BddIte(manager_, states, inside, outside);
    const ResultRef flags = program.BddEqual(manager_, split, machine_.never);
    Results results = workspace_.Run(program);
    HEARTH_CLIENT_LET(empty, results.View<uint8_t>(flags));
    HEARTH_CLIENT_LET(rows, results.View<Handle>(split));

    workspace_.Retire({std::exchange(unreached_, rows[kStillUnreached])});
    if (machine_.bad_states.empty()) workspace_.Retire(std::exchange(rings_, {}));
    exhausted_ = empty[kFresh] != 0;
    if (!exhausted_) {
      rings_.push_back(rows[kFresh]);
      ++rings_found_;
    }
    const size_t row = std::find(empty.begin() + kFirstBad, empty.end(), 0) - empty.begin();
    if (row < rows.size()) {
      hit_ = {row - kFirstBad, rows[row]};
    } else {
      workspace_.Retire(rows.subspan(kFirstBad));
    }
    return results;
  }

  absl::StatusOr<std::string> CountStates() {
    Program program = workspace_.NewProgram();
    const ResultRef reached = program.BddNot(manager_, unreached_, Delivery::kDiscard);
    const ResultRef count = program.BddModelCount(manager_, reached, machine_.variables.latches);
    HEARTH_CLIENT_LET(counts, workspace_.Run(program).Text(count));
    return std::move(counts.front());
  }

  absl::StatusOr<Relation::Move> LastMove() {
    const StateVariables& variables = machine_.variables;
    Program program = workspace_.NewProgram();
    const ResultRef latches =
        program.BddPick(manager_, hit_->states, variables.latches).assignments;
    const ResultRef condition = program.BddCofactor(manager_, machine_.bad_moves[hit_->bad_state],
                                                    variables.latches, latches, Delivery::kDiscard);
    const ResultRef inputs = program.BddPick(manager_, condition, variables.inputs).assignments;
    return Relation::Move::From(workspace_.Run(program), latches, inputs);
  }

  absl::StatusOr<Trace> TraceBack() {
    Trace trace{.bad_state = hit_->bad_state, .initial = {}, .steps = {}};
    trace.steps.resize(rings_.size());
    for (size_t step = rings_.size(); step-- > 0;) {
      workspace_.Report(Stage::kTracing, step);
      HEARTH_CLIENT_LET(move, step + 1 == rings_.size()
                                  ? LastMove()
                                  : relation_.Predecessor(rings_[step], trace.initial));
      trace.initial = std::move(move.latches);
      trace.steps[step] = std::move(move.inputs);
    }
    return trace;
  }

  const StateMachine& machine_;
  Workspace& workspace_;
  const BddManager& manager_;
  const Relation& relation_;

  // Ring i is the states that need i steps. Only the last is kept, unless a trace may be wanted.
  std::vector<Handle> rings_;
  uint64_t rings_found_ = 0;
  Handle unreached_;
  // The image of all that is reached has the same new states as that of the last ring, so a step
  // starts from the smaller. It goes by the sizes of the step before, which saves a round trip.
  bool reached_is_smaller_ = false;
  bool exhausted_ = false;
  std::optional<Hit> hit_;
};

}  // namespace

absl::StatusOr<Reachability> Reach(const Client& client, const formats::Netlist& netlist,
                                   const ReachOptions& options, const Job& job) {
  HEARTH_CLIENT_LET(machine, BuildStateMachine(client, netlist, options, job));
  HEARTH_CLIENT_LET(relation, Relation::Create(machine.workspace, machine.variables, machine.parts,
                                               options.cluster_nodes));
  if (machine.bad_states.empty()) machine.workspace.Retire(machine.parts);
  return Search(machine, relation).Run();
}

}  // namespace hearth::logic
