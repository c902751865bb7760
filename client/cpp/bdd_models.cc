// BddManager's methods that test, list or count a function's satisfying assignments.
#include <hearth/bdd.h>

#include <algorithm>
#include <iterator>

#include "client/cpp/call_budget.h"
#include "client/cpp/failure.h"

namespace hearth {
namespace {

// A decimal digit holds more than three bits.
constexpr size_t kMaxCountDigits = BddManager::kMaxVariables / 3;

}  // namespace

absl::StatusOr<std::vector<uint8_t>> BddManager::Evaluate(const Functions& functions,
                                                          const Domain& variables,
                                                          const Values<uint8_t>& assignments,
                                                          const CallOptions& call) const {
  Program program;
  const ResultRef flags = program.BddEvaluate(*this, functions, variables, assignments);
  return client().Run(program, call).Get<uint8_t>(flags);
}

absl::StatusOr<Picks> BddManager::Pick(const Functions& functions, const Domain& variables,
                                       const CallOptions& call) const {
  Program program;
  const Program::PickRefs pick = program.BddPick(*this, functions, variables);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(values, results.Get<uint8_t>(pick.assignments));
  HEARTH_CLIENT_LET(satisfied, results.Get<uint8_t>(pick.satisfied));
  return Picks{{functions.size(), std::move(values)}, std::move(satisfied)};
}

absl::StatusOr<std::vector<std::string>> BddManager::ModelCount(const Functions& functions,
                                                                const CallOptions& call) const {
  return ModelCount(functions, Domain::All(), call);
}

absl::StatusOr<std::vector<std::string>> BddManager::ModelCount(const Functions& functions,
                                                                const Domain& variables,
                                                                const CallOptions& call) const {
  // Text cannot stay resident, so it is the batch that is split into pages.
  const size_t page_rows = std::max<size_t>(client().options().page_bytes / kMaxCountDigits, 1);
  const internal::CallBudget budget(call);
  std::vector<std::string> counts;
  for (size_t offset = 0; offset < functions.size(); offset += page_rows) {
    Program program;
    const ResultRef text =
        program.BddModelCount(*this, functions.Slice(offset, page_rows), variables);
    HEARTH_CLIENT_LET(page, client().Run(program, budget.rest()).Text(text));
    std::ranges::move(page, std::back_inserter(counts));
  }
  return counts;
}

absl::StatusOr<std::vector<double>> BddManager::WeightedCount(const Functions& functions,
                                                              const Domain& variables,
                                                              const Values<double>& false_weights,
                                                              const Values<double>& true_weights,
                                                              const CallOptions& call) const {
  Program program;
  const ResultRef sums =
      program.BddWeightedCount(*this, functions, variables, false_weights, true_weights);
  return client().Run(program, call).Get<double>(sums);
}

absl::StatusOr<CubePage> BddManager::Cubes(const Functions& function, const Domain& variables,
                                           const CubeRange& range, const CallOptions& call) const {
  Program program;
  const Program::CubeRefs page = program.BddCubes(*this, function, variables, range);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(values, results.Get<uint8_t>(page.cubes));
  HEARTH_CLIENT_LET(total, results.One(page.total));
  HEARTH_CLIENT_LET(revision, results.One(page.order_revision));
  // The values cannot tell, since there may be no variables.
  const uint64_t count = std::min(range.count, total - std::min(range.offset, total));
  return CubePage{{count, std::move(values)}, total, revision};
}

absl::StatusOr<Assignments> BddManager::Sample(const Functions& functions, const Domain& variables,
                                               uint64_t count, uint64_t seed,
                                               const CallOptions& call) const {
  Program program;
  const ResultRef samples = program.BddSample(*this, functions, variables, count, seed);
  HEARTH_CLIENT_LET(values, client().Run(program, call).Get<uint8_t>(samples));
  return Assignments{functions.size() * count, std::move(values)};
}

}  // namespace hearth
