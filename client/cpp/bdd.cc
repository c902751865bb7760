#include <hearth/bdd.h>

#include <algorithm>
#include <iterator>

#include "client/cpp/call_budget.h"
#include "client/cpp/failure.h"
#include "client/cpp/members.h"

namespace hearth {
namespace {

using internal::RunAndAdopt;

// A decimal digit holds more than three bits.
constexpr size_t kMaxCountDigits = BddManager::kMaxVariables / 3;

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
                   Functions::Adopt(opened.structure, std::move(opened.member)), opened.revision};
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

absl::StatusOr<uint64_t> BddManager::NodeCount(const Functions& functions,
                                               const CallOptions& call) const {
  Program program;
  const ResultRef count = program.BddNodeCount(*this, functions);
  return client().Run(program, call).One(count);
}

absl::StatusOr<std::vector<std::string>> BddManager::ModelCount(const Functions& functions,
                                                                const CallOptions& call) const {
  // Text cannot stay resident, so it is the batch that is split into pages.
  const size_t page_rows = std::max<size_t>(client().options().page_bytes / kMaxCountDigits, 1);
  const internal::CallBudget budget(call);
  std::vector<std::string> counts;
  for (size_t offset = 0; offset < functions.size(); offset += page_rows) {
    Program program;
    const ResultRef text = program.BddModelCount(*this, functions.Slice(offset, page_rows));
    HEARTH_CLIENT_LET(page, client().Run(program, budget.rest()).Text(text));
    std::ranges::move(page, std::back_inserter(counts));
  }
  return counts;
}

absl::StatusOr<uint64_t> BddManager::Collect(const CallOptions& call) const {
  const internal::CallBudget budget(call);
  HEARTH_CLIENT_TRY(client().FlushReleases(call));
  Program program;
  const ResultRef left = program.BddCollect(*this);
  return client().Run(program, budget.rest()).One(left);
}

}  // namespace hearth
