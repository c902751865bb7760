// Random programs of every BDD instruction against BuDDy, with reordering in between.
#include <algorithm>
#include <cmath>
#include <exception>

#include "tests/kernels/bdd_trial.h"

namespace hearth::bdd_test {
namespace {

using ::testing::ElementsAreArray;

template <typename Result = bdd, typename OfRow>
std::vector<Result> EachRow(const Batch& batch, OfRow of_row) {
  std::vector<Result> results(batch.size());
  for (size_t row = 0; row < batch.size(); ++row) results[row] = of_row(batch.models[row], row);
  return results;
}

void Apply(Trial& t) {
  const Batch f = t.Draw(t.Rows()), g = t.Draw(f.size());
  const auto op = static_cast<BddOperator>(1 + t.Below(16));
  t.Keep(Must(t.manager().Apply(op, f.functions, g.functions)),
         EachRow(f, [&](const bdd& m, size_t row) { return model::Apply(op, m, g.models[row]); }));
}

void Not(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  t.Keep(Must(t.manager().Not(f.functions)), EachRow(f, [](const bdd& m, size_t) { return !m; }));
}

void Ite(Trial& t) {
  const Batch f = t.Draw(t.Rows()), g = t.Draw(f.size()), h = t.Draw(f.size());
  t.Keep(Must(t.manager().Ite(f.functions, g.functions, h.functions)),
         EachRow(f, [&](const bdd& m, size_t row) {
           return bdd_ite(m, g.models[row], h.models[row]);
         }));
}

void Compare(Trial& t) {
  const Batch f = t.Draw(t.Rows()), g = t.Draw(f.size());
  // Unrelated functions seldom imply each other.
  const Batch both =
      t.Check(Must(t.manager().Apply(BddOperator::kAnd, f.functions, g.functions)),
              EachRow(f, [&](const bdd& m, size_t row) { return m & g.models[row]; }));
  const auto compare = [&](const Batch& a, const Batch& b) {
    EXPECT_EQ(Must(t.manager().Implies(a.functions, b.functions)),
              EachRow<uint8_t>(
                  a, [&](const bdd& m, size_t row) { return (m >> b.models[row]) == bddtrue; }));
    EXPECT_EQ(Must(t.manager().Equal(a.functions, b.functions)),
              EachRow<uint8_t>(a, [&](const bdd& m, size_t row) { return m == b.models[row]; }));
  };
  compare(f, g);
  compare(both, f);
  compare(g, both);
}

void Exists(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Variables bound = t.SomeVariables();
  t.Keep(Must(t.manager().Exists(f.functions, bound)),
         EachRow(f, [&](const bdd& m, size_t) { return bdd_exist(m, model::Cube(bound)); }));
}

void Forall(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Variables bound = t.SomeVariables();
  t.Keep(Must(t.manager().Forall(f.functions, bound)),
         EachRow(f, [&](const bdd& m, size_t) { return bdd_forall(m, model::Cube(bound)); }));
}

void AndExists(Trial& t) {
  const Batch f = t.Draw(t.Rows()), g = t.Draw(t.OneIn(4) ? 1 : f.size());
  const Variables bound = t.SomeVariables();
  t.Keep(Must(t.manager().AndExists(f.functions, g.functions, bound)),
         EachRow(f, [&](const bdd& m, size_t row) {
           return bdd_exist(m & g.models[row % g.size()], model::Cube(bound));
         }));
}

void Cofactor(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Variables fixed = t.SomeVariables();
  const Bits values = t.SomeBits(fixed.size());
  t.Keep(Must(t.manager().Cofactor(f.functions, fixed, values)),
         EachRow(
             f, [&](const bdd& m, size_t) { return bdd_restrict(m, model::Cube(fixed, values)); }));
}

void Compose(Trial& t, const Variables& replaced) {
  const Batch f = t.Draw(t.Rows());
  Variables top = Must(t.manager().Order());
  top.resize(std::min<size_t>(top.size(), t.scale().most_substitutes));
  std::vector<Batch> chosen;
  for (const uint32_t variable : replaced) {
    if (std::count(top.begin(), top.end(), variable) != 0 && !t.OneIn(3)) {
      chosen.push_back(t.Draw(1));
      continue;
    }
    const Variables pair{t.Below(t.variable_count()), t.Below(t.variable_count())};
    const Functions inputs = Must(t.manager().Variables(pair));
    const auto op = static_cast<BddOperator>(1 + t.Below(16));
    chosen.push_back({Must(t.manager().Apply(op, inputs[0], inputs[1])),
                      {model::Apply(op, bdd_ithvar(pair[0]), bdd_ithvar(pair[1]))}});
  }
  const Batch substitutes = t.Gather(chosen);
  t.Keep(Must(t.manager().Compose(f.functions, replaced, substitutes.functions)),
         EachRow(f, [&](const bdd& m, size_t) {
           return model::Compose(m, replaced, substitutes.models);
         }));
}

void ComposeOne(Trial& t) { Compose(t, {t.Below(t.variable_count())}); }
void ComposeMany(Trial& t) { Compose(t, t.SomeVariables(t.scale().most_substitutes)); }

void Rename(Trial& t, const Variables& renamed, const Variables& targets) {
  const Batch f = t.Draw(t.Rows());
  t.Keep(Must(t.manager().Rename(f.functions, renamed, targets)),
         EachRow(f, [&](const bdd& m, size_t) {
           return model::Compose(m, renamed, model::FunctionsOf(targets));
         }));
}

void RenameBySwaps(Trial& t) {
  const Variables renamed = t.SomeVariables();
  Rename(t, renamed, Variables(renamed.rbegin(), renamed.rend()));
}

void RenameWithMerges(Trial& t) {
  const Variables renamed = t.SomeVariables();
  Variables targets(renamed.size());
  for (uint32_t& target : targets) target = t.Below(t.variable_count());
  Rename(t, renamed, targets);
}

void Top(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Tops tops = Must(t.manager().Top(f.functions));
  const auto constant = [](const bdd& m) { return m == bddfalse || m == bddtrue; };
  EXPECT_EQ(tops.variables, EachRow<uint32_t>(f, [&](const bdd& m, size_t) {
              return constant(m) ? Tops::kConstant : static_cast<uint32_t>(bdd_var(m));
            }));
  auto lows = EachRow(f, [&](const bdd& m, size_t) { return constant(m) ? m : bdd_low(m); });
  auto highs = EachRow(f, [&](const bdd& m, size_t) { return constant(m) ? m : bdd_high(m); });
  t.Check(tops.lows, std::move(lows));
  t.Keep(tops.highs, std::move(highs));
}

void Support(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  EXPECT_EQ(Must(t.manager().Support(f.functions)),
            EachRow<Variables>(f, [](const bdd& m, size_t) { return model::Support(m); }));
}

// The variables that a query lists: all the manager's by default, or enough for the batch.
struct Listing {
  Listing(Trial& t, const Batch& batch)
      : all(t.OneIn(3)), variables(all ? Iota(t.variable_count()) : t.VariablesCovering(batch)) {}

  Domain domain() const { return all ? Domain::All() : Domain(variables); }

  bool all;
  Variables variables;
};

void Evaluate(Trial& t) {
  const size_t count = 1 + t.Below(200);
  const Batch f = t.Draw(t.OneIn(2) ? 1 : count);
  const Listing listed(t, f);
  const Assignments assignments{count, t.SomeBits(count * listed.variables.size())};
  Bits expected(count);
  for (size_t i = 0; i < count; ++i) {
    expected[i] = model::Holds(f.models[i % f.size()], listed.variables, assignments[i]);
  }
  EXPECT_EQ(Must(t.manager().Evaluate(f.functions, listed.domain(), assignments.values)), expected);
}

void Pick(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  Listing listed(t, f);
  if (!listed.all) listed.variables.resize(1 + t.Below(listed.variables.size()));
  const Picks picks = Must(t.manager().Pick(f.functions, listed.domain()));
  EXPECT_EQ(picks.satisfied,
            EachRow<uint8_t>(f, [](const bdd& m, size_t) { return m != bddfalse; }));
  ASSERT_EQ(picks.assignments.count, f.size());
  for (size_t row = 0; row < f.size(); ++row) {
    EXPECT_THAT(picks.assignments[row],
                ElementsAreArray(model::LeastModel(f.models[row], listed.variables)))
        << "row " << row;
  }
}

void Cubes(Trial& t) {
  const Batch f = t.Draw(1);
  const Listing listed(t, f);
  const std::vector<Bits> expected = model::Cubes(f.models[0], listed.variables);
  CubeRange range;
  do {
    range.count = 1 + t.Below(expected.size() + 3);
    const CubePage page = Must(t.manager().Cubes(f.functions, listed.domain(), range));
    ASSERT_EQ(page.total, expected.size());
    ASSERT_EQ(page.cubes.count, std::min<uint64_t>(range.count, page.total - range.offset));
    for (size_t i = 0; i < page.cubes.count; ++i, ++range.offset) {
      ASSERT_EQ(Bits(page.cubes[i].begin(), page.cubes[i].end()), expected[range.offset])
          << "cube " << range.offset;
    }
    range.order_revision = page.order_revision;
  } while (range.offset < expected.size());
}

void Sample(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Listing listed(t, f);
  const uint64_t count = 1 + t.Below(30), seed = t.Below(1000);
  const auto drawn = t.manager().Sample(f.functions, listed.domain(), count, seed);
  if (std::count(f.models.begin(), f.models.end(), bddfalse) != 0) {
    ASSERT_EQ(ReasonFor(drawn), "INVALID_ARGUMENT");
    return;
  }
  const Assignments samples = Must(drawn);
  ASSERT_EQ(samples.count, f.size() * count);
  for (size_t i = 0; i < samples.count; ++i) {
    ASSERT_TRUE(model::Holds(f.models[i / count], listed.variables, samples[i])) << "sample " << i;
  }
  for (const uint8_t value : samples.values) ASSERT_LE(value, 1);
}

void ModelCount(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Listing listed(t, f);
  EXPECT_EQ(Must(t.manager().ModelCount(f.functions, listed.domain())),
            EachRow<std::string>(f, [&](const bdd& m, size_t) {
              return std::to_string(model::ModelCount(m, listed.variables));
            }));
}

void WeightedCount(Trial& t) {
  const Batch f = t.Draw(t.Rows());
  const Listing listed(t, f);
  // A pair of zeros, or of opposites, wipes out most of a sum, so they must not be common.
  constexpr double kWeights[] = {0, 1, -1, 0.3, 0.7, 2, -2.5, 1.25, 3, -0.1};
  std::vector<double> weights[2], sizes[2];
  for (size_t i = 0; i < 2 * listed.variables.size(); ++i) {
    weights[i % 2].push_back(kWeights[t.Below(std::size(kWeights))]);
    sizes[i % 2].push_back(std::abs(weights[i % 2].back()));
  }
  const std::vector<double> sums =
      Must(t.manager().WeightedCount(f.functions, listed.domain(), weights[0], weights[1]));
  ASSERT_EQ(sums.size(), f.size());
  for (size_t row = 0; row < f.size(); ++row) {
    EXPECT_NEAR(sums[row],
                model::WeightedCount(f.models[row], listed.variables, weights[0], weights[1]),
                1e-12 * model::WeightedCount(f.models[row], listed.variables, sizes[0], sizes[1]))
        << "row " << row;
  }
}

void ExportToAnotherOrderAndBack(Trial& t) {
  const Batch f = t.Draw(1 + t.Below(std::min(t.scale().most_rows / 2, 4U)));
  const BddManager other = Must(BddManager::Create(t.manager().client(), t.variable_count()));
  Must(other.SetOrder(t.SomeVariables()));
  const Functions there = Must(other.Import(Must(t.manager().Export(f.functions))));
  const Functions back = Must(t.manager().Import(CanonicalExport(other, there)));
  EXPECT_TRUE(Same(t.manager(), back, f.functions));
}

void BuildOverVariables(Trial& t) {
  const Circuit circuit = t.SomeCircuit(t.variable_count());
  t.Keep(Must(t.manager().Build(circuit)),
         model::Build(circuit, model::FunctionsOf(Iota(t.variable_count()))));
}

void BuildOverFunctions(Trial& t) {
  const Batch inputs = t.Draw(2 + t.Below(4));
  const Circuit circuit = t.SomeCircuit(inputs.size());
  t.Keep(Must(t.manager().Build(circuit, inputs.functions)), model::Build(circuit, inputs.models));
}

void BuildCubeList(Trial& t) {
  CubeList list;
  std::vector<bdd> cubes(1 + t.Below(30), bddtrue);
  for (bdd& cube : cubes) {
    // In any order, and some of them repeated or opposed.
    std::vector<uint32_t> literals(t.OneIn(50) ? 0 : 2 + t.Below(6));
    for (uint32_t& literal : literals) {
      const uint32_t variable = t.Below(t.variable_count());
      const bool value = t.OneIn(2);
      literal = CubeList::Literal(variable, value);
      cube &= value ? bdd_ithvar(variable) : bdd_nithvar(variable);
    }
    list.AddCube(literals);
  }
  std::vector<bdd> outputs(t.Rows(), bddfalse);
  for (bdd& output : outputs) {
    std::vector<uint32_t> terms(t.Below(12));
    for (uint32_t& term : terms) output |= cubes[term = t.Below(cubes.size())];
    list.AddOutput(terms);
  }
  t.Keep(Must(t.manager().Build(list)), outputs);
}

void AddVariables(Trial& t) {
  t.AddVariables();
  const Variables variables{t.variable_count() - 1, t.Below(t.variable_count())};
  t.Keep(Must(t.manager().Variables(variables)), model::FunctionsOf(variables));
}

void Collect(Trial& t) {
  const uint64_t live = Must(t.manager().Collect());
  EXPECT_EQ(live, t.CheckAll());
}

void SetOrder(Trial& t) {
  const Variables top = t.OneIn(2) ? t.AllVariables() : t.SomeVariables();
  const Variables expected = WithOnTop(top, Must(t.manager().Order()));
  const uint64_t live = Must(t.manager().SetOrder(top));
  EXPECT_EQ(Must(t.manager().Order()), expected);
  EXPECT_EQ(live, t.CheckAll());
}

void Sift(Trial& t) {
  Variables groups(t.variable_count());
  for (uint32_t& group : groups) group = t.Below(3);
  Must(t.manager().Group(Iota(groups.size()), t.OneIn(2) ? groups : Variables(groups.size())));
  const uint64_t before = Must(t.manager().Collect());
  const uint64_t live = Must(t.manager().Sift(/*converge=*/t.OneIn(4)));
  EXPECT_LE(live, before);
  EXPECT_EQ(live, t.CheckAll());
}

void AutoSift(Trial& t) { Must(t.manager().AutoSift(!t.OneIn(3))); }

struct Operation {
  const char* name;
  void (*run)(Trial&);
};

constexpr Operation kOperations[] = {
    {"apply", Apply},
    {"not", Not},
    {"ite", Ite},
    {"implies and equal", Compare},
    {"exists", Exists},
    {"forall", Forall},
    {"and-exists", AndExists},
    {"cofactor", Cofactor},
    {"compose one", ComposeOne},
    {"compose many", ComposeMany},
    {"rename by swaps", RenameBySwaps},
    {"rename with merges", RenameWithMerges},
    {"top", Top},
    {"support", Support},
    {"evaluate", Evaluate},
    {"pick", Pick},
    {"cubes", Cubes},
    {"sample", Sample},
    {"model count", ModelCount},
    {"weighted count", WeightedCount},
    {"export and import", ExportToAnotherOrderAndBack},
    {"build over variables", BuildOverVariables},
    {"build over functions", BuildOverFunctions},
    {"build a cube list", BuildCubeList},
    {"add variables", AddVariables},
    {"collect", Collect},
    {"set order", SetOrder},
    {"sift", Sift},
    {"auto-sift", AutoSift},
};

// Each round runs every operation once, in an order of its own.
void RunProgram(const Client& client, const Scale& scale, uint32_t seed, uint32_t rounds) {
  std::optional<Trial> trial;
  int steps = 0;
  const auto step = [&](const char* name, const auto& run) {
    if (::testing::Test::HasFailure()) return;
    SCOPED_TRACE(::testing::Message() << "seed " << seed << ", step " << steps++ << ": " << name);
    try {
      run();
      // So that each step starts with just the kept functions alive.
      Must(client.FlushReleases());
    } catch (const std::exception& failure) {
      ADD_FAILURE() << failure.what();
    }
  };
  step("first functions", [&] { trial.emplace(client, scale, seed); });
  for (uint32_t round = 0; round < rounds; ++round) {
    for (const uint32_t which : Shuffled(std::size(kOperations), seed * 1000 + round)) {
      step(kOperations[which].name, [&] { kOperations[which].run(*trial); });
    }
  }
  step("last collection", [&] { Collect(*trial); });
}

using BddModelTest = BddTest;

TEST_F(BddModelTest, RandomProgramsAgreeWithBuddyWhenTablesAreTiny) {
  Start({.tiny = true});
  RunProgram(*client_, {.variables = 8, .most_rows = 120, .most_substitutes = 10}, 1, 3);
  RunProgram(*client_, {.variables = 10, .most_rows = 20, .most_substitutes = 4}, 2, 2);
}

TEST_F(BddModelTest, RandomProgramsAgreeWithBuddy) {
  Start();
  for (uint32_t seed = 3; seed <= 5; ++seed) {
    RunProgram(*client_, {.variables = 6, .most_rows = 300, .most_substitutes = 8}, seed, 4);
  }
  RunProgram(*client_, {.variables = 12, .most_rows = 30, .most_substitutes = 4}, 6, 3);
}

TEST_F(BddModelTest, RandomProgramsAgreeWithBuddyOnLargeDiagrams) {
  Start();
  RunProgram(*client_, {.variables = 18, .most_rows = 4, .most_substitutes = 3}, 7, 1);
}

}  // namespace
}  // namespace hearth::bdd_test
