// Binary decision diagrams. Every operation works on a batch of functions, row by row.
// Thread-safe.
#pragma once

#include <hearth/circuit.h>
#include <hearth/structure.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hearth {

using Functions = MembersOf<StructureKind::kBdd>;

struct OpenedBdd;

class BddManager : public Structure {
 public:
  static constexpr uint32_t kMaxVariables = 65535;

  // Variables count from 0, with 0 at the top.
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

  // These return the outputs. With no `inputs`, the circuit's input i is variable i.
  absl::StatusOr<Functions> Build(const Circuit& circuit, const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Build(const Circuit& circuit, const Functions& inputs,
                                  const CallOptions& call = {}) const;
  absl::StatusOr<Functions> Build(const CubeList& cubes, const CallOptions& call = {}) const;

  // A flag for each row.
  absl::StatusOr<std::vector<uint8_t>> Equal(const Functions& f, const Functions& g,
                                             const CallOptions& call = {}) const;
  // The shared nodes under all the functions, with complement edges and without the terminal.
  absl::StatusOr<uint64_t> NodeCount(const Functions& functions,
                                     const CallOptions& call = {}) const;
  // For each function, in decimal, how many assignments of all the variables satisfy it.
  absl::StatusOr<std::vector<std::string>> ModelCount(const Functions& functions,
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
