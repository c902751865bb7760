// Decision diagrams against truth tables, and against published counts.
#include <bitset>
#include <cstdlib>
#include <numeric>
#include <random>
#include <set>

#include "bench/workloads.h"
#include "tests/kernels/bdd_fixture.h"

namespace hearth::bdd_test {
namespace {

using ::testing::ElementsAre;

constexpr uint32_t kVariables = 8;
constexpr size_t kRows = size_t{1} << kVariables;
// Bit r is the value where the variables, from the top, are the bits of r from the highest.
using Table = std::bitset<kRows>;

Table VariableTable(uint32_t variable) {
  Table table;
  for (size_t row = 0; row < kRows; ++row)
    table[row] = (row >> (kVariables - 1 - variable) & 1) != 0;
  return table;
}

Table ApplyToTables(uint32_t truth_table, const Table& f, const Table& g) {
  Table table;
  for (size_t row = 0; row < kRows; ++row) {
    table[row] = (truth_table >> ((f[row] ? 2 : 0) + (g[row] ? 1 : 0)) & 1) != 0;
  }
  return table;
}

// A node is a part of a table, up to negation, whose two halves differ.
size_t NodesOf(const std::vector<Table>& tables) {
  std::set<std::string> nodes;
  for (const Table& table : tables) {
    const std::string plain = table.to_string();
    const std::string negated = (~table).to_string();
    for (size_t size = kRows; size > 1; size /= 2) {
      for (size_t at = 0; at < kRows; at += size) {
        if (plain.substr(at, size / 2) == plain.substr(at + size / 2, size / 2)) continue;
        nodes.insert(std::min(plain.substr(at, size), negated.substr(at, size)));
      }
    }
  }
  return nodes.size();
}

// Runs random instructions on a manager, and the same on truth tables.
class RandomBddProgram {
 public:
  RandomBddProgram(const Client& client, uint32_t seed)
      : client_(client), manager_(Must(BddManager::Create(client, kVariables))), random_(seed) {
    Program program;
    Batch expected;
    for (uint32_t variable = 0; variable < kVariables; ++variable) {
      expected.tables.push_back(VariableTable(variable));
    }
    Keep(program, program.BddVariables(manager_, Iota(kVariables)), expected.tables);
    program.Clear();
    Keep(program, program.BddConstants(manager_, std::vector<uint8_t>{0, 1}), {Table(), ~Table()});
    permanent_ = live_.handles.size();
  }

  void Step() {
    const size_t rows = Below(3) == 0 ? 1 + Below(150) : Below(6);
    const Batch f = Pick(rows), g = Pick(rows), h = Pick(rows);
    std::vector<Table> expected(rows);
    Program program;
    switch (Below(9)) {
      case 0:
        for (size_t i = 0; i < rows; ++i) expected[i] = ~f.tables[i];
        return Keep(program, program.BddNot(manager_, f.handles), expected);
      case 1:
      case 2:
        for (size_t i = 0; i < rows; ++i) {
          expected[i] = (f.tables[i] & g.tables[i]) | (~f.tables[i] & h.tables[i]);
        }
        return Keep(program, program.BddIte(manager_, f.handles, g.handles, h.handles), expected);
      case 3:
        return BuildCircuit();
      case 4:
        return ReleaseSome();
      default:
        const uint32_t truth_table = Below(16);
        for (size_t i = 0; i < rows; ++i)
          expected[i] = ApplyToTables(truth_table, f.tables[i], g.tables[i]);
        return Keep(program,
                    program.BddApply(manager_, static_cast<BddOperator>(truth_table + 1), f.handles,
                                     g.handles),
                    expected);
    }
  }

 private:
  struct Batch {
    std::vector<Handle> handles;
    std::vector<Table> tables;
  };

  uint32_t Below(size_t limit) { return random_() % limit; }

  Batch Pick(size_t rows) {
    Batch batch;
    while (batch.handles.size() < rows) {
      const size_t which = Below(live_.handles.size());
      batch.handles.push_back(live_.handles[which]);
      batch.tables.push_back(live_.tables[which]);
    }
    return batch;
  }

  // The tables as sums of minterms, which pins down each function and not just its counts.
  static CubeList Minterms(const std::vector<Table>& tables) {
    CubeList list;
    for (uint32_t row = 0; row < kRows; ++row) {
      std::vector<uint32_t> literals(kVariables);
      for (uint32_t v = 0; v < kVariables; ++v) {
        literals[v] = CubeList::Literal(v, (row >> (kVariables - 1 - v) & 1) != 0);
      }
      list.AddCube(literals);
    }
    for (const Table& table : tables) {
      std::vector<uint32_t> cubes;
      for (uint32_t row = 0; row < kRows; ++row) {
        if (table[row]) cubes.push_back(row);
      }
      list.AddOutput(cubes);
    }
    return list;
  }

  void Keep(Program& program, ResultRef made, const std::vector<Table>& tables) {
    const ResultRef counts = program.BddModelCount(manager_, made);
    const ResultRef nodes = program.BddNodeCount(manager_, made);
    const Batch others = live_.handles.empty() ? Batch() : Pick(tables.size());
    const ResultRef equal = program.BddEqual(
        manager_, made, live_.handles.empty() ? Operand(made) : Operand(others.handles));
    std::optional<ResultRef> exact;
    if (tables.size() < 6) {
      exact = program.BddEqual(manager_, made,
                               program.BddBuild(manager_, Minterms(tables), Delivery::kDiscard));
    }
    const Results results = client_.Run(program);
    Must(results.status());

    ASSERT_EQ(Must(results.One(nodes)), NodesOf(tables));
    const auto handles = Must(results.Get<uint64_t>(made));
    const auto models = Must(results.Text(counts));
    const auto flags = Must(results.Get<uint8_t>(equal));
    ASSERT_EQ(handles.size(), tables.size());
    for (size_t i = 0; i < tables.size(); ++i) {
      ASSERT_EQ(models[i], std::to_string(tables[i].count()));
      ASSERT_EQ(flags[i] != 0, others.tables.empty() || tables[i] == others.tables[i]);
    }
    if (exact) {
      ASSERT_THAT(Must(results.Get<uint8_t>(*exact)), ::testing::Each(1));
    }
    live_.handles.insert(live_.handles.end(), handles.begin(), handles.end());
    live_.tables.insert(live_.tables.end(), tables.begin(), tables.end());
  }

  void BuildCircuit() {
    const bool over_variables = Below(2) == 0;
    const Batch inputs = Pick(kVariables);
    Circuit circuit(kVariables);
    std::vector<std::pair<Signal, Table>> signals{{Circuit::Constant(false), Table()}};
    for (uint32_t i = 0; i < kVariables; ++i) {
      signals.emplace_back(Circuit::Input(i), over_variables ? VariableTable(i) : inputs.tables[i]);
    }
    const auto any = [&] {
      const auto& [signal, table] = signals[Below(signals.size())];
      return Below(2) == 0 ? std::pair(signal, table) : std::pair(!signal, ~table);
    };
    for (uint32_t gates = Below(60); gates > 0; --gates) {
      const uint32_t kind = Below(4);
      std::vector<Signal> fanins;
      std::vector<Table> in;
      for (uint32_t count = kind == 3 ? 3 : Below(5); count > 0; --count) {
        std::tie(fanins.emplace_back(), in.emplace_back()) = any();
      }
      const auto fold = [&](Table start, auto op) {
        return std::accumulate(in.begin(), in.end(), start, op);
      };
      if (kind == 0) signals.emplace_back(circuit.And(fanins), fold(~Table(), std::bit_and()));
      if (kind == 1) signals.emplace_back(circuit.Or(fanins), fold(Table(), std::bit_or()));
      if (kind == 2) signals.emplace_back(circuit.Xor(fanins), fold(Table(), std::bit_xor()));
      if (kind == 3) {
        signals.emplace_back(circuit.Ite(fanins[0], fanins[1], fanins[2]),
                             (in[0] & in[1]) | (~in[0] & in[2]));
      }
    }
    std::vector<Table> expected;
    for (uint32_t outputs = Below(12); outputs > 0; --outputs) {
      const auto [signal, table] = any();
      circuit.AddOutput(signal);
      expected.push_back(table);
    }
    Program program;
    Keep(program,
         over_variables ? program.BddBuild(manager_, circuit)
                        : program.BddBuild(manager_, circuit, inputs.handles),
         expected);
  }

  void ReleaseSome() {
    Batch kept;
    std::vector<Handle> released;
    for (size_t i = 0; i < live_.handles.size(); ++i) {
      if (i >= permanent_ && Below(3) != 0) {
        released.push_back(live_.handles[i]);
        continue;
      }
      kept.handles.push_back(live_.handles[i]);
      kept.tables.push_back(live_.tables[i]);
    }
    live_ = kept;
    Program program;
    program.BddRelease(manager_, released);
    Must(client_.Run(program).status());
    if (Below(2) == 0) {
      ASSERT_EQ(Must(manager_.Collect()), NodesOf(live_.tables));
    }
  }

  Client client_;
  BddManager manager_;
  std::mt19937 random_;
  Batch live_;
  size_t permanent_ = 0;
};

void RunRandomPrograms(const Client& client, uint32_t seeds, int steps) {
  for (uint32_t seed = 1; seed <= seeds; ++seed) {
    RandomBddProgram program(client, seed);
    for (int step = 0; step < steps; ++step) {
      ASSERT_NO_FATAL_FAILURE(program.Step()) << "seed " << seed << ", step " << step;
    }
  }
}

void ExpectQueens(const Client& client, uint32_t n, uint64_t nodes, const std::string& solutions) {
  const BddManager manager = Must(BddManager::Create(client, n * n));
  const Functions board = Must(manager.Build(bench::Queens(n)));
  EXPECT_EQ(Must(manager.NodeCount(board)), nodes);
  EXPECT_THAT(Must(manager.ModelCount(board)), ElementsAre(solutions));
  EXPECT_EQ(Must(manager.Collect()), nodes);
}

using BddTestLarge = BddTest;

TEST_F(BddTest, RandomProgramsAgreeWithTruthTables) {
  Start();
  RunRandomPrograms(*client_, 4, 120);
}

TEST_F(BddTest, RandomProgramsAgreeWithTruthTablesWhenTablesAreTiny) {
  Start({.tiny = true});
  RunRandomPrograms(*client_, 3, 70);
}

// The lanes of a warp then make different numbers of nodes, and race for the same ones.
TEST_F(BddTest, ThousandsOfCubesOfUnequalLengthsAreBuiltAtOnce) {
  Start();
  std::mt19937 random(1);
  CubeList list;
  std::vector<Table> tables;
  std::vector<std::string> counts;
  while (tables.size() < 3000) {
    Table table = ~Table();
    std::vector<uint32_t> literals;
    for (uint32_t v = 0; v < kVariables; ++v) {
      const uint32_t value = random() % 3;
      if (value == 2) continue;
      literals.push_back(CubeList::Literal(v, value == 1));
      table &= value == 1 ? VariableTable(v) : ~VariableTable(v);
    }
    list.AddOutput({list.AddCube(literals)});
    tables.push_back(table);
    counts.push_back(std::to_string(table.count()));
  }
  const BddManager manager = Manager(kVariables);
  const Functions cubes = Must(manager.Build(list));
  EXPECT_EQ(Must(manager.NodeCount(cubes)), NodesOf(tables));
  EXPECT_EQ(Must(manager.ModelCount(cubes)), counts);
}

TEST_F(BddTest, EachOperatorHasItsTruthTable) {
  Start();
  const BddManager manager = Manager(0);
  for (uint32_t truth_table = 0; truth_table < 16; ++truth_table) {
    for (uint32_t row = 0; row < 4; ++row) {
      const Functions result = Must(manager.Apply(static_cast<BddOperator>(truth_table + 1),
                                                  Must(manager.Constant(row >= 2)),
                                                  Must(manager.Constant(row % 2 != 0))));
      EXPECT_THAT(Must(manager.ModelCount(result)),
                  ElementsAre(std::to_string(truth_table >> row & 1)));
    }
  }
}

TEST_F(BddTest, QueensHaveTheirPublishedCounts) {
  Start();
  ExpectQueens(*client_, 8, 2450, "92");
  ExpectQueens(*client_, 10, 25944, "724");
}

TEST_F(BddTest, QueensHaveTheirPublishedCountsWhenTablesAreTiny) {
  Start({.tiny = true});
  ExpectQueens(*client_, 8, 2450, "92");
}

TEST_F(BddTest, AMultiplierHasItsPublishedNodesAndCountsItsProducts) {
  Start();
  const BddManager manager = Manager(20);
  const Functions bits = Must(manager.Build(bench::Multiplier(10)));
  EXPECT_EQ(Must(manager.NodeCount(bits)), 159277U);
  const std::vector<std::string> counts = Must(manager.ModelCount(bits));
  for (uint32_t bit = 0; bit < 20; ++bit) {
    uint64_t ones = 0;
    for (uint32_t pair = 0; pair < 1 << 20; ++pair) ones += (pair >> 10) * (pair & 1023) >> bit & 1;
    EXPECT_EQ(counts[bit], std::to_string(ones));
  }
}

TEST_F(BddTest, ModelCountsAreExactAtEveryWidth) {
  Start();
  for (const uint32_t n : {1, 2, 61, 62, 63, 64, 65, 126, 127, 128, 129, 1000}) {
    Circuit circuit(n);
    std::vector<Signal> inputs(n);
    for (uint32_t i = 0; i < n; ++i) inputs[i] = Circuit::Input(i);
    for (const Signal output : {Circuit::Constant(false), Circuit::Constant(true), inputs.back(),
                                circuit.And(inputs), circuit.Or(inputs), circuit.Xor(inputs)}) {
      circuit.AddOutput(output);
    }
    const BddManager manager = Manager(n);
    EXPECT_THAT(Must(manager.ModelCount(Must(manager.Build(circuit)))),
                ElementsAre("0", PowerOfTwo(n), PowerOfTwo(n - 1), "1", PowerOfTwo(n, -1),
                            PowerOfTwo(n - 1)));
  }
}

TEST_F(BddTestLarge, TheMostVariablesWorkAndOneMoreIsRefused) {
  Start();
  constexpr uint32_t kMost = BddManager::kMaxVariables;
  EXPECT_EQ(ReasonFor(BddManager::Create(*client_, kMost + 1)), "LIMIT_EXCEEDED");
  const BddManager manager = Manager(kMost);
  const Functions ends = Must(manager.Variables({0, kMost - 1}));
  const Functions both = Must(manager.Apply(BddOperator::kAnd, ends[0], ends[1]));
  EXPECT_THAT(Must(manager.ModelCount(both)), ElementsAre(PowerOfTwo(kMost - 2)));

  CubeList list;
  std::vector<uint32_t> literals(kMost);
  for (uint32_t v = 0; v < kMost; ++v) literals[v] = CubeList::Literal(v, v % 3 == 0);
  list.AddOutput({list.AddCube(literals)});
  const Functions cube = Must(manager.Build(list));
  EXPECT_EQ(Must(manager.NodeCount(Must(manager.Apply(BddOperator::kAnd, cube, ends[0])))), kMost);
}

TEST_F(BddTest, ValuesOutOfRangeAreRefusedAndMakeNothing) {
  Start();
  const BddManager manager = Manager(4);
  const auto beyond = manager.Variables({0, 1, 4});
  EXPECT_EQ(ReasonFor(beyond), "OUT_OF_RANGE");
  EXPECT_THAT(std::string(beyond.status().message()), ::testing::HasSubstr("row 2"));
  EXPECT_EQ(ReasonFor(manager.Build(Circuit(5))), "OUT_OF_RANGE");

  Circuit forward(2);
  forward.AddOutput(forward.And({Circuit::Input(0), Signal{6}}));
  EXPECT_EQ(ReasonFor(manager.Build(forward)), "OUT_OF_RANGE");
  CubeList missing;
  missing.AddOutput({0});
  EXPECT_EQ(ReasonFor(manager.Build(missing)), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(manager.Build(Circuit(3), Must(manager.Variables({0, 1})))),
            "UNEQUAL_LENGTHS");
  Must(client_->FlushReleases());
  EXPECT_EQ(Must(manager.Collect()), 0U);
}

TEST_F(BddTest, ABuildThatRunsOutOfMemoryChangesNothingAndGivesTheMemoryBack) {
  constexpr uint64_t kMemory = 48 << 20;
  Start({.memory_bytes = kMemory});
  const BddManager manager = Manager(64);
  const Functions board = Must(manager.Build(bench::Queens(8)));
  EXPECT_EQ(ReasonFor(manager.Build(bench::Multiplier(20))), "OUT_OF_MEMORY");
  EXPECT_LT(daemon_->Metric("hearth_memory_bytes"), kMemory / 4);
  EXPECT_THAT(Must(manager.ModelCount(board)), ElementsAre("92"));
  EXPECT_THAT(Must(manager.Equal(board, Must(manager.Build(bench::Queens(8))))), ElementsAre(1));
}

TEST_F(BddTest, ABatchTooLargeForOneSweepIsDoneInParts) {
  Start({.memory_bytes = 48 << 20});
  const BddManager manager = Manager(16);
  const Functions bits = Must(manager.Build(bench::Multiplier(8)));
  const Functions same = Must(manager.Build(bench::Multiplier(8)));
  // Each row of a sweep takes over 48 bytes, which the operands and handles do not leave.
  std::vector<Handle> f(1 << 19), g(f.size());
  for (size_t row = 0; row < f.size(); ++row) {
    f[row] = bits.handles()[row % 4];
    g[row] = same.handles()[row / 4 % 4];
  }
  Program program;
  const ResultRef sums = program.BddApply(manager, BddOperator::kXor, f, g, Delivery::kDiscard);
  const Functions never = Must(manager.Constant(false));
  const ResultRef zero = program.BddEqual(manager, sums, never);
  const std::vector<uint8_t> flags = Must(client_->Run(program).Get<uint8_t>(zero));
  ASSERT_EQ(flags.size(), f.size());
  for (size_t row = 0; row < f.size(); ++row) ASSERT_EQ(flags[row] != 0, row % 4 == row / 4 % 4);
}

TEST_F(BddTest, ABuildStoppedAtAnyPointLeavesTheManagerWhole) {
  Start({.tiny = true});
  const BddManager manager = Manager(64);
  const Functions board = Must(manager.Build(bench::Queens(6)));
  for (int micros = 50; micros < 100'000; micros += micros / 3) {
    ASSERT_EQ(
        ReasonFor(manager.Build(bench::Multiplier(24), {.timeout = absl::Microseconds(micros)})),
        "DEADLINE_EXCEEDED");
    ASSERT_THAT(Must(manager.ModelCount(board)), ElementsAre(std::to_string(uint64_t{4} << 28)));
  }
  EXPECT_THAT(Must(manager.Equal(board, Must(manager.Build(bench::Queens(6))))), ElementsAre(1));
}

TEST_F(BddTestLarge, VariablesThatAreNotUsedTakeLittleMemory) {
  Start({.memory_bytes = 32 << 20});
  const BddManager manager = Manager(BddManager::kMaxVariables);
  EXPECT_EQ(Must(manager.NodeCount(Must(manager.Build(SumOfPairs(15))))), 65534U);
}

TEST_F(BddTestLarge, TenMillionHandlesSurviveACollection) {
  Start();
  const BddManager manager = Manager(1000);
  std::vector<uint32_t> variables(10'000'000);
  for (size_t row = 0; row < variables.size(); ++row) variables[row] = row % 1000;
  Must(manager.Build(bench::Queens(6)));
  const Functions many = Must(manager.Variables(variables));
  Must(client_->FlushReleases());
  EXPECT_EQ(Must(manager.Collect()), 1000U);
  EXPECT_THAT(Must(manager.Equal(many.Slice(9'999'000, 1000), Must(manager.Variables(Iota(1000))))),
              ::testing::Each(1));
}

TEST_F(BddTestLarge, AManagerHoldsOverTwoToTheThirtyNodes) {
  if (std::getenv("HEARTH_TEST_HUGE") == nullptr) {
    GTEST_SKIP() << "it needs 64 GiB: set HEARTH_TEST_HUGE to run it";
  }
  Start({.memory_bytes = uint64_t{64} << 30});
  const BddManager manager = Manager(58);
  const Functions sum = Must(manager.Build(SumOfPairs(29)));
  EXPECT_EQ(Must(manager.NodeCount(sum)), (uint64_t{1} << 30) - 2);
  // The sum is false where each pair has one of its three other values.
  uint64_t falsifying = 1;
  for (int pair = 0; pair < 29; ++pair) falsifying *= 3;
  EXPECT_THAT(Must(manager.ModelCount(sum)),
              ElementsAre(std::to_string((uint64_t{1} << 58) - falsifying)));

  const Functions other = Must(manager.Build(SumOfPairs(24)));
  EXPECT_GT(LiveNodes(manager), uint64_t{1} << 30);
  EXPECT_TRUE(Same(manager, other, Must(manager.Build(SumOfPairs(24)))));
}

}  // namespace
}  // namespace hearth::bdd_test
