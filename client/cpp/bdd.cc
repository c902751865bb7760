#include <hearth/bdd.h>

#include "client/cpp/call_budget.h"
#include "client/cpp/failure.h"
#include "client/cpp/members.h"
#include "client/cpp/ragged.h"

namespace hearth {
namespace {

using internal::RunAndAdopt;

// For an instruction that works on the live nodes, and counts them. Functions that the caller has
// destroyed are released first.
absl::StatusOr<uint64_t> RunOnLiveNodes(const Client& client, Program& program, ResultRef nodes,
                                        const CallOptions& call) {
  const internal::CallBudget budget(call);
  HEARTH_CLIENT_TRY(client.FlushReleases(call));
  return client.Run(program, budget.rest()).One(nodes);
}

}  // namespace

absl::StatusOr<BddManager> BddManager::Create(const Client& client, uint32_t variable_count,
                                              const CallOptions& call) {
  Program program;
  const ResultRef created = program.BddCreate(variable_count);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle);
}

absl::StatusOr<OpenedBdd> BddManager::Open(const Client& client, std::string_view name,
                                           const CallOptions& call) {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kBdd, ElementType::kUnspecified, call));
  return OpenedBdd{BddManager(opened.structure),
                   Functions::Adopt(opened.structure, std::move(opened.member)),
                   opened.info.revision};
}

absl::StatusOr<Functions> BddManager::Constant(bool value, const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddConstants(*this, value), call);
}

absl::StatusOr<Functions> BddManager::Variables(const Values<uint32_t>& variables,
                                                const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddVariables(*this, variables), call);
}

absl::StatusOr<Functions> BddManager::Apply(BddOperator op, const Functions& f, const Functions& g,
                                            const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddApply(*this, op, f, g), call);
}

absl::StatusOr<Functions> BddManager::Not(const Functions& f, const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddNot(*this, f), call);
}

absl::StatusOr<Functions> BddManager::Ite(const Functions& f, const Functions& g,
                                          const Functions& h, const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddIte(*this, f, g, h), call);
}

absl::StatusOr<Functions> BddManager::Exists(const Functions& f, const Values<uint32_t>& variables,
                                             const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddExists(*this, f, variables), call);
}

absl::StatusOr<Functions> BddManager::Forall(const Functions& f, const Values<uint32_t>& variables,
                                             const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddForall(*this, f, variables), call);
}

absl::StatusOr<Functions> BddManager::AndExists(const Functions& f, const Functions& g,
                                                const Values<uint32_t>& variables,
                                                const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddAndExists(*this, f, g, variables), call);
}

absl::StatusOr<Functions> BddManager::Cofactor(const Functions& f,
                                               const Values<uint32_t>& variables,
                                               const Values<uint8_t>& values,
                                               const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddCofactor(*this, f, variables, values),
                                call);
}

absl::StatusOr<Functions> BddManager::Compose(const Functions& f, const Values<uint32_t>& variables,
                                              const Functions& substitutes,
                                              const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program,
                                program.BddCompose(*this, f, variables, substitutes), call);
}

absl::StatusOr<Functions> BddManager::Rename(const Functions& f, const Values<uint32_t>& variables,
                                             const Values<uint32_t>& targets,
                                             const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddRename(*this, f, variables, targets),
                                call);
}

absl::StatusOr<Functions> BddManager::Build(const Circuit& circuit, const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddBuild(*this, circuit), call);
}

absl::StatusOr<Functions> BddManager::Build(const Circuit& circuit, const Functions& inputs,
                                            const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddBuild(*this, circuit, inputs), call);
}

absl::StatusOr<Functions> BddManager::Build(const CubeList& cubes, const CallOptions& call) const {
  Program program;
  return RunAndAdopt<Functions>(*this, program, program.BddBuild(*this, cubes), call);
}

absl::StatusOr<std::vector<uint8_t>> BddManager::Equal(const Functions& f, const Functions& g,
                                                       const CallOptions& call) const {
  Program program;
  const ResultRef flags = program.BddEqual(*this, f, g);
  return client().Run(program, call).Get<uint8_t>(flags);
}

absl::StatusOr<std::vector<uint8_t>> BddManager::Implies(const Functions& f, const Functions& g,
                                                         const CallOptions& call) const {
  Program program;
  const ResultRef flags = program.BddImplies(*this, f, g);
  return client().Run(program, call).Get<uint8_t>(flags);
}

absl::StatusOr<Tops> BddManager::Top(const Functions& f, const CallOptions& call) const {
  Program program;
  const Program::TopRefs top = program.BddTop(*this, f);
  const Results results = client().Run(program, call);
  // Whichever handles have arrived get an owner before any failure is returned.
  const auto adopt = [&](ResultRef children) -> absl::StatusOr<Functions> {
    HEARTH_CLIENT_LET(handles, results.Get<Handle>(children));
    return Functions::Adopt(*this, std::move(handles));
  };
  const absl::StatusOr<Functions> lows = adopt(top.lows);
  HEARTH_CLIENT_LET(highs, adopt(top.highs));
  HEARTH_CLIENT_TRY(lows.status());
  HEARTH_CLIENT_LET(variables, results.Get<uint32_t>(top.variables));
  return Tops{std::move(variables), *lows, std::move(highs)};
}

absl::StatusOr<std::vector<std::vector<uint32_t>>> BddManager::Support(
    const Functions& functions, const CallOptions& call) const {
  Program program;
  const Program::SupportRefs support = program.BddSupport(*this, functions);
  return internal::Split<uint32_t, uint32_t>(client().Run(program, call), support.counts,
                                             support.variables);
}

absl::StatusOr<uint64_t> BddManager::NodeCount(const Functions& functions,
                                               const CallOptions& call) const {
  Program program;
  const ResultRef count = program.BddNodeCount(*this, functions);
  return client().Run(program, call).One(count);
}

absl::StatusOr<uint32_t> BddManager::AddVariables(uint32_t count, const CallOptions& call) const {
  Program program;
  const ResultRef first = program.BddAddVariables(*this, count);
  return client().Run(program, call).One<uint32_t>(first);
}

absl::Status BddManager::SetNames(const Values<uint32_t>& variables,
                                  absl::Span<const std::string> names,
                                  const CallOptions& call) const {
  Program program;
  program.BddSetNames(*this, variables, names);
  return client().Run(program, call).status();
}

absl::StatusOr<std::vector<std::string>> BddManager::Names(const CallOptions& call) const {
  Program program;
  const ResultRef names = program.BddNames(*this);
  return client().Run(program, call).Text(names);
}

absl::StatusOr<std::vector<uint32_t>> BddManager::Order(const CallOptions& call) const {
  Program program;
  const ResultRef order = program.BddOrder(*this);
  return client().Run(program, call).Get<uint32_t>(order);
}

absl::StatusOr<uint64_t> BddManager::SetOrder(const Values<uint32_t>& variables,
                                              const CallOptions& call) const {
  Program program;
  return RunOnLiveNodes(client(), program, program.BddSetOrder(*this, variables), call);
}

absl::StatusOr<uint64_t> BddManager::Sift(bool converge, const CallOptions& call) const {
  Program program;
  return RunOnLiveNodes(client(), program, program.BddSift(*this, converge), call);
}

absl::Status BddManager::AutoSift(bool enabled, const CallOptions& call) const {
  Program program;
  program.BddAutoSift(*this, enabled);
  return client().Run(program, call).status();
}

absl::Status BddManager::Group(const Values<uint32_t>& variables, const Values<uint32_t>& groups,
                               const CallOptions& call) const {
  Program program;
  program.BddGroup(*this, variables, groups);
  return client().Run(program, call).status();
}

absl::StatusOr<uint64_t> BddManager::Collect(const CallOptions& call) const {
  Program program;
  return RunOnLiveNodes(client(), program, program.BddCollect(*this), call);
}

}  // namespace hearth
