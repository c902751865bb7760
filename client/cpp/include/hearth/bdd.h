// Binary decision diagrams. Every operation works on a batch of functions, row by row.
// Methods name variables, never their places in the order, and a function stays the same when the
// order changes. A list of `variables` has none twice, and serves every row. Thread-safe.
#pragma once

#include <hearth/circuit.h>
#include <hearth/diagram.h>
#include <hearth/structure.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

namespace hearth {

using Functions = MembersOf<StructureKind::kBdd>;

// Assignments of one Domain, one after another. A value is 0 or 1, or in a cube also kEither.
struct Assignments {
  static constexpr uint8_t kEither = 2;

  size_t count = 0;
  std::vector<uint8_t> values;

  // `index` must be less than `count`.
  absl::Span<const uint8_t> operator[](size_t index) const {
    const size_t width = values.size() / count;
    return {values.data() + index * width, width};
  }
};

// What each function tests first. Both children of a constant are itself.
struct Tops {
  static constexpr uint32_t kConstant = UINT32_MAX;

  std::vector<uint32_t> variables;  // Or kConstant.
  Functions lows;                   // Where the variable is false.
  Functions highs;                  // Where it is true.
};

struct Picks {
  Assignments assignments;
  std::vector<uint8_t> satisfied;  // 0 where the function is false, and its assignment all zeros.
};

struct CubePage {
  Assignments cubes;
  uint64_t total = 0;  // Of all pages. UINT64_MAX if there are as many or more.
  uint64_t order_revision = 0;
};

struct OpenedBdd;

class BddManager : public Structure {
 public:
  static constexpr uint32_t kMaxVariables = 65535;

  // Variables count from 0, at first with 0 at the top.
  static absl::StatusOr<BddManager> Create(const Client& client, uint32_t variable_count,
                                           const CallOptions& call = {});
  static absl::StatusOr<OpenedBdd> Open(const Client& client, std::string_view name,
                                        const CallOptions& call = {});
  // Takes over a manager that a Program returned.
  static BddManager Adopt(const Client& client, Handle handle) { return {client, handle}; }

  absl::StatusOr<Functions> Constant(bool value, const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Variables(const Values<uint32_t>& variables,
                                      const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Apply(BddOperator op, const Functions& f, const Functions& g,
                                  const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Not(const Functions& f, const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Ite(const Functions& f, const Functions& g, const Functions& h,
                                const CallOptions& call = {}) const;

  absl::StatusOr<Functions> Exists(const Functions& f, const Values<uint32_t>& variables,
                                   const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Forall(const Functions& f, const Values<uint32_t>& variables,
                                   const CallOptions& call = {}) const;
  // Exists of `f and g`, without building the conjunction.
  absl::StatusOr<Functions> AndExists(const Functions& f, const Functions& g,
                                      const Values<uint32_t>& variables,
                                      const CallOptions& call = {}) const;
  // These three replace all the variables at once: by 0 or 1, by functions, or by other variables.
  absl::StatusOr<Functions> Cofactor(const Functions& f, const Values<uint32_t>& variables,
                                     const Values<uint8_t>& values,
                                     const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Compose(const Functions& f, const Values<uint32_t>& variables,
                                    const Functions& substitutes,
                                    const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Rename(const Functions& f, const Values<uint32_t>& variables,
                                   const Values<uint32_t>& targets,
                                   const CallOptions& call = {}) const;

  // These return the outputs. With no `inputs`, the circuit's input i is variable i.
  absl::StatusOr<Functions> Build(const Circuit& circuit, const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Build(const Circuit& circuit, const Functions& inputs,
                                  const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Build(const CubeList& cubes, const CallOptions& call = {}) const;

  absl::StatusOr<Diagram> Export(const Functions& functions, const CallOptions& call = {}) const;
  // Returns the roots. The manager must have the diagram's variables, and keeps its own order: any
  // will do, but the diagram's is quickest.
  absl::StatusOr<Functions> Import(const Diagram& diagram, const CallOptions& call = {}) const;

  // These two give a flag for each row.
  absl::StatusOr<std::vector<uint8_t>> Equal(const Functions& f, const Functions& g,
                                             const CallOptions& call = {}) const;
  absl::StatusOr<std::vector<uint8_t>> Implies(const Functions& f, const Functions& g,
                                               const CallOptions& call = {}) const;
  absl::StatusOr<Tops> Top(const Functions& f, const CallOptions& call = {}) const;
  // For each function, the variables that it depends on, in rising order.
  absl::StatusOr<std::vector<std::vector<uint32_t>>> Support(const Functions& functions,
                                                             const CallOptions& call = {}) const;
  // The shared nodes under all the functions, with complement edges and without the terminal.
  absl::StatusOr<uint64_t> NodeCount(const Functions& functions,
                                     const CallOptions& call = {}) const;

  // A flag for each assignment, set where its function holds. Assignments lie one after another.
  absl::StatusOr<std::vector<uint8_t>> Evaluate(const Functions& functions, const Domain& variables,
                                                const Values<uint8_t>& assignments,
                                                const CallOptions& call = {}) const;
  // For each function, the least assignment that satisfies it, reading variables in the current
  // order. The values of those outside `variables` are left out.
  absl::StatusOr<Picks> Pick(const Functions& functions, const Domain& variables,
                             const CallOptions& call = {}) const;

  // This group refuses a function that depends on a variable outside `variables`.
  // For each function, in decimal, how many assignments satisfy it: by default, of all variables.
  absl::StatusOr<std::vector<std::string>> ModelCount(const Functions& functions,
                                                      const CallOptions& call = {}) const;
  absl::StatusOr<std::vector<std::string>> ModelCount(const Functions& functions,
                                                      const Domain& variables,
                                                      const CallOptions& call = {}) const;
  // For each function, the sum over its satisfying assignments of the product of their weights.
  absl::StatusOr<std::vector<double>> WeightedCount(const Functions& functions,
                                                    const Domain& variables,
                                                    const Values<double>& false_weights,
                                                    const Values<double>& true_weights,
                                                    const CallOptions& call = {}) const;
  // One function's paths to true, which are disjoint. Pass the first page's revision for the rest.
  absl::StatusOr<CubePage> Cubes(const Functions& function, const Domain& variables,
                                 const CubeRange& range = {}, const CallOptions& call = {}) const;
  // `count` satisfying assignments of each function in turn, drawn uniformly. False is refused.
  absl::StatusOr<Assignments> Sample(const Functions& functions, const Domain& variables,
                                     uint64_t count, uint64_t seed,
                                     const CallOptions& call = {}) const;

  // Adds variables at the bottom. Returns how many there were, which is the first new one.
  absl::StatusOr<uint32_t> AddVariables(uint32_t count, const CallOptions& call = {}) const;
  // A name is UTF-8 of at most 4,096 bytes. No two variables share one, and "" removes one.
  absl::Status SetNames(const Values<uint32_t>& variables, absl::Span<const std::string> names,
                        const CallOptions& call = {}) const;
  // Of every variable: "" if it has none.
  absl::StatusOr<std::vector<std::string>> Names(const CallOptions& call = {}) const;

  // The variables, from the top down.
  absl::StatusOr<std::vector<uint32_t>> Order(const CallOptions& call = {}) const;
  // These two return the nodes that are live. Stopped or out of memory, they leave the order as far
  // as it had got. Puts `variables` at the top, as listed, with the rest below them as they were.
  absl::StatusOr<uint64_t> SetOrder(const Values<uint32_t>& variables,
                                    const CallOptions& call = {}) const;
  // Moves each variable or group to its best place. To converge is to go on while that helps.
  absl::StatusOr<uint64_t> Sift(bool converge = false, const CallOptions& call = {}) const;
  // Whether the manager sifts by itself, each time that its live nodes double. At first it does
  // not.
  absl::Status AutoSift(bool enabled, const CallOptions& call = {}) const;
  // Sifting moves neighbours of one group together, and keeps their order. Group 0 is none.
  absl::Status Group(const Values<uint32_t>& variables, const Values<uint32_t>& groups,
                     const CallOptions& call = {}) const;

  // Frees the nodes that no live function reaches, and returns how many are left.
  absl::StatusOr<uint64_t> Collect(const CallOptions& call = {}) const;

 private:
  using Structure::Structure;
  explicit BddManager(Structure structure) : Structure(std::move(structure)) {}
};

struct OpenedBdd {
  BddManager manager;
  Functions function;  // The named function, or none if the name is of the manager itself.
  uint64_t revision = 0;
};

}  // namespace hearth
