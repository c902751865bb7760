#include "tests/kernels/bdd_trial.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "bench/workloads.h"

namespace hearth::bdd_test {
namespace {

constexpr uint32_t kMostAddedVariables = 2;
// More kept functions give more varied operands, and slow every reordering.
constexpr size_t kMostResultsKept = 12;
constexpr size_t kDenseFunctions = 5;

Batch Row(const Batch& batch, size_t row) { return {batch.functions[row], {batch.models[row]}}; }

}  // namespace

Trial::Trial(const Client& client, const Scale& scale, uint32_t seed)
    : buddy_(scale.variables + kMostAddedVariables),
      scale_(scale),
      random_(seed),
      variable_count_(scale.variables),
      manager_(Must(BddManager::Create(client, scale.variables))) {
  kept_.push_back(Check(Must(manager_.Constant(false)), {bddfalse}));
  kept_.push_back(Check(Must(manager_.Constant(true)), {bddtrue}));

  // Random operations drift towards small functions. These are large in every order: the middle
  // bits of one product of the variables, each XORed with that of another.
  const Circuit product = bench::Multiplier(scale.variables / 2);
  const auto multiply = [&](const Variables& inputs) {
    return Batch{Must(manager_.Build(product, Must(manager_.Variables(inputs)))),
                 model::Build(product, model::FunctionsOf(inputs))};
  };
  const Batch a = multiply(Iota(scale.variables)), b = multiply(AllVariables());
  for (size_t i = 0; i < kDenseFunctions; ++i) {
    const size_t bit = scale.variables / 2 - 2 + i;
    kept_.push_back(
        Check(Must(manager_.Apply(BddOperator::kXor, a.functions[bit], b.functions[bit])),
              {a.models[bit] ^ b.models[bit]}));
  }
  permanent_ = kept_.size();
}

void Trial::AddVariables() {
  const uint32_t count = variable_count_ < scale_.variables + kMostAddedVariables ? 1 : 0;
  Variables order = Must(manager_.Order());
  EXPECT_EQ(Must(manager_.AddVariables(count)), variable_count_);
  if (count != 0) order.push_back(variable_count_++);
  EXPECT_EQ(Must(manager_.Order()), order);
}

size_t Trial::Rows() {
  if (OneIn(20)) return 0;
  return 1 + Below(OneIn(8) ? scale_.most_rows : std::min(scale_.most_rows, 4U));
}

Bits Trial::SomeBits(size_t count) {
  Bits bits(count);
  for (uint8_t& bit : bits) bit = Below(2);
  return bits;
}

Variables Trial::SomeVariables(size_t most) {
  Variables variables = AllVariables();
  variables.resize(Below(std::min(most, OneIn(2) ? variables.size() : 4) + 1));
  return variables;
}

Variables Trial::VariablesCovering(const Batch& batch) {
  std::set<uint32_t> needed;
  for (const bdd& f : batch.models) {
    for (const uint32_t variable : model::Support(f)) needed.insert(variable);
  }
  Variables variables;
  for (const uint32_t variable : AllVariables()) {
    if (needed.contains(variable) || variables.empty() || OneIn(2)) variables.push_back(variable);
  }
  return variables;
}

Circuit Trial::SomeCircuit(uint32_t inputs) {
  Circuit circuit(inputs);
  std::vector<Signal> signals{Circuit::Constant(false)};
  for (uint32_t i = 0; i < inputs; ++i) signals.push_back(Circuit::Input(i));
  const auto any = [&] {
    const size_t back = Below(OneIn(2) ? signals.size() : std::min<size_t>(signals.size(), 4));
    const Signal signal = signals[signals.size() - 1 - back];
    return OneIn(2) ? signal : !signal;
  };
  for (uint32_t gates = 3 * inputs; gates > 0; --gates) {
    const uint32_t kind = Below(6);
    std::vector<Signal> in(kind >= 4 ? 3 : 2 + Below(2));
    std::generate(in.begin(), in.end(), any);
    signals.push_back(kind == 0   ? circuit.And(in)
                      : kind == 1 ? circuit.Or(in)
                      : kind < 4  ? circuit.Xor(in)
                                  : circuit.Ite(in[0], in[1], in[2]));
  }
  for (size_t outputs = Rows(); outputs > 0; --outputs) circuit.AddOutput(any());
  return circuit;
}

Batch Trial::Draw(size_t rows) {
  std::vector<Batch> drawn(rows);
  for (Batch& row : drawn) row = kept_[Below(kept_.size())];
  Batch batch = Gather(drawn);
  // Any instruction that makes functions may have sifted.
  model::Follow(Must(manager_.Order()));
  return batch;
}

Batch Trial::Gather(const std::vector<Batch>& rows) const {
  std::vector<Handle> handles;
  std::vector<bdd> models;
  for (const Batch& row : rows) {
    handles.push_back(row.functions.handles()[0]);
    models.push_back(row.models[0]);
  }
  Program program;
  const ResultRef copies = program.BddApply(manager_, BddOperator::kF, handles, handles);
  return {Functions::Adopt(manager_, Must(manager_.client().Run(program).Get<Handle>(copies))),
          models};
}

Batch Trial::Check(Functions made, std::vector<bdd> models) const {
  if (made.size() != models.size()) throw std::runtime_error("the wrong number of functions");
  const Diagram diagram = CanonicalExport(manager_, made);
  const std::vector<bdd> found = model::Import(diagram);
  for (size_t row = 0; row < models.size(); ++row) {
    if (found[row] == models[row]) continue;
    throw std::runtime_error(
        "row " + std::to_string(row) + " of " + std::to_string(models.size()) +
        " is the wrong function, at " +
        std::to_string(model::ModelCount(found[row] ^ models[row], diagram.order)) +
        " assignments; the order is " + ::testing::PrintToString(diagram.order));
  }
  EXPECT_EQ(Must(manager_.NodeCount(made)), diagram.nodes.size());
  return {std::move(made), std::move(models)};
}

void Trial::Keep(Functions made, std::vector<bdd> models) {
  const Batch batch = Check(std::move(made), std::move(models));
  for (size_t row = 0; row < std::min<size_t>(batch.size(), 3); ++row) {
    const auto twin = std::find_if(kept_.begin(), kept_.end(), [&](const Batch& kept) {
      return kept.models[0] == batch.models[row];
    });
    if (twin != kept_.end()) {
      EXPECT_TRUE(Same(manager_, batch.functions[row], twin->functions)) << "row " << row;
    } else if (kept_.size() < permanent_ + kMostResultsKept) {
      kept_.push_back(Gather({Row(batch, row)}));
    } else {
      kept_[permanent_ + Below(kMostResultsKept)] = Gather({Row(batch, row)});
    }
  }
}

uint64_t Trial::CheckAll() const {
  const Batch all = Gather(kept_);
  return Must(manager_.NodeCount(Check(all.functions, all.models).functions));
}

}  // namespace hearth::bdd_test
