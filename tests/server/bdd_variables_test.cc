// What the host keeps of a manager's variables: their number and their names.
#include <algorithm>
#include <future>
#include <numeric>

#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

class BddVariablesTest : public ::testing::Test {
 protected:
  explicit BddVariablesTest(const server::Limits& limits = {}) : daemon_({.limits = limits}) {
    peer_.Do("discard bdd_create { variable_count: 3 }; bind { name: 'm' structure @0 }");
  }

  std::string Name(const std::string& variables, const std::string& names) {
    return peer_.Try("bdd_set_names { manager &m variables u[$0] names: [$1] }", variables, names);
  }
  std::string Names() { return peer_.Run("bdd_names { manager &m }"); }

  const TestDaemon daemon_;
  Peer peer_{daemon_, kNoLease};
};

TEST_F(BddVariablesTest, AddedVariablesServeTheRestOfTheProgram) {
  EXPECT_EQ(peer_.Run("discard bdd_variables { manager &m variables u[0] };"
                      "bdd_model_count { manager &m functions @0 };"
                      "packed bdd_add_variables { manager &m count: 2 };"
                      "discard bdd_variables { manager &m variables @2 };"
                      "bdd_model_count { manager &m functions @0 };"
                      "bdd_support { manager &m functions @3 }; bdd_order { manager &m }"),
            "-; t[4]; U32[3]; -; t[16]; u[1] u[3]; u[0,1,2,3,4]");
}

TEST_F(BddVariablesTest, NothingChangesAfterAnEarlierInstructionFails) {
  const std::string fail = "bdd_variables { manager &m variables u[3] };";
  EXPECT_EQ(peer_.Run(fail + "bdd_add_variables { manager &m count: 1 }"), "OUT_OF_RANGE@0");
  EXPECT_EQ(peer_.Run(fail + "bdd_set_names { manager &m variables u[0] names: 'a' }"),
            "OUT_OF_RANGE@0");
  EXPECT_EQ(Names(), "t[,,]");
}

TEST_F(BddVariablesTest, VariablesCanBeAddedUpToTheLimit) {
  const std::string add = "bdd_add_variables { manager &m count: $0 }";
  EXPECT_EQ(peer_.Run(add, UINT32_MAX), "LIMIT_EXCEEDED@0");
  EXPECT_EQ(peer_.Run(add, 65533), "LIMIT_EXCEEDED@0");
  EXPECT_THAT(peer_.message(), HasSubstr("bdd_variables"));
  EXPECT_EQ(peer_.Run(add, 65532), "u[3]");
  EXPECT_EQ(peer_.Run(add, 1), "LIMIT_EXCEEDED@0");
  EXPECT_EQ(peer_.Run(add, 0), "u[65535]");
  EXPECT_EQ(peer_.Try("bdd_variables { manager &m variables u[65534] }"), "OK");
}

TEST_F(BddVariablesTest, TheFirstNewVariableCanStayResident) {
  Peer holder(daemon_);
  const uint64_t vector = holder.One("resident bdd_add_variables { manager &m count: 4 }");
  EXPECT_EQ(holder.Run("packed vector_read { slice { vector #$0 } }", vector), "U32[3]");
}

TEST_F(BddVariablesTest, ClientsThatAddAndWorkAtOnceGetVariablesOfTheirOwn) {
  constexpr size_t kClients = 4;
  constexpr size_t kRounds = 50;
  const auto work = [&] {
    Peer peer(daemon_);
    std::vector<uint64_t> own;
    for (size_t round = 0; round < kRounds; ++round) {
      const auto numbers = peer.Do(
          "bdd_add_variables { manager &m count: 1 };"
          "discard bdd_variables { manager &m variables @0 };"
          "discard bdd_variables { manager &m variables u[0] };"
          "discard bdd_apply { manager &m op: BDD_OPERATOR_XOR f @1 g @2 };"
          "bdd_set_names { manager &m variables @0 names: 'v$0.$1' };"
          "discard bdd_model_count { manager &m functions @3 };"
          "bdd_support { manager &m functions @3 }",
          peer.lease(), round);
      EXPECT_THAT(numbers, ::testing::ElementsAre(numbers[0], 2, 0, numbers[0]));
      own.push_back(numbers[0]);
    }
    return own;
  };
  std::vector<std::future<std::vector<uint64_t>>> clients(kClients);
  for (auto& client : clients) client = std::async(std::launch::async, work);
  std::vector<uint64_t> added;
  for (auto& client : clients) std::ranges::copy(client.get(), std::back_inserter(added));
  std::vector<uint64_t> expected(kClients * kRounds);
  std::iota(expected.begin(), expected.end(), 3);
  std::ranges::sort(added);
  EXPECT_EQ(added, expected);
}

TEST_F(BddVariablesTest, NamesCanBeSetSwappedAndRemoved) {
  EXPECT_EQ(Name("2,0", "'c', 'a'"), "OK");
  EXPECT_EQ(Names(), "t[a,,c]");
  EXPECT_EQ(Name("0,2", "'c', 'a'"), "OK");
  EXPECT_EQ(Names(), "t[c,,a]");
  EXPECT_EQ(Name("1,0,2", "'c', '', ''"), "OK");
  EXPECT_EQ(Name("1,0", "'c', 'a'"), "OK");
  EXPECT_EQ(peer_.Run("bdd_add_variables { manager &m count: 1 }; packed bdd_names { manager &m }"),
            "u[3]; t[a,c,,]");
  EXPECT_EQ(peer_.Run("discard bdd_create { variable_count: 1 }; bdd_names { manager @0 }"),
            "-; t[]");
}

TEST_F(BddVariablesTest, ARefusedBatchOfNamesChangesNone) {
  const std::string longest(4096, 'n');
  EXPECT_EQ(Name("0,1", "'a', 'b'"), "OK");
  EXPECT_EQ(Name("0,2", "'x', 'b'"), "NAME_CONFLICT@0");
  EXPECT_THAT(peer_.message(), HasSubstr("variables 1 and 2 would both be named \"b\""));
  EXPECT_EQ(Name("0,2", "'x', 'x'"), "NAME_CONFLICT@0");
  EXPECT_EQ(Name("0,0", "'x', 'y'"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(Name("0,3", "'x', 'y'"), "OUT_OF_RANGE@0");
  EXPECT_EQ(Name("0,1", "'x'"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(Name("0,1", "'x', 'n" + longest + "'"), "LIMIT_EXCEEDED@0");
  EXPECT_THAT(peer_.message(), HasSubstr("bdd_name_bytes"));
  EXPECT_EQ(Names(), "t[a,b,]");
  EXPECT_EQ(Name("2", "'" + longest + "'"), "OK");
  EXPECT_EQ(Names(), "t[a,b," + longest + "]");
}

TEST_F(BddVariablesTest, NamesAreNeitherResidentNorAnOperand) {
  EXPECT_EQ(peer_.Run("resident bdd_names { manager &m }"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(peer_.Run("discard bdd_names { manager &m }; bdd_constants { manager &m values @0 }"),
            "-; WRONG_TYPE@1");
}

class BddNamesMemoryTest : public BddVariablesTest {
 protected:
  BddNamesMemoryTest() : BddVariablesTest({.message_bytes = 50'000, .host_bytes = 100'000}) {}
};

TEST_F(BddNamesMemoryTest, NamesTakeHostMemoryUntilTheyOrTheirManagerGo) {
  const auto held = [&] { return daemon_.Metric("hearth_host_memory_bytes"); };
  const auto name = [&](int variable) {
    return Name(absl::StrCat(variable), absl::StrCat("'", variable, std::string(4000, 'n'), "'"));
  };
  peer_.Do("bdd_add_variables { manager &m count: 97 }");
  int named = 0;
  while (named < 100 && name(named) == "OK") ++named;
  EXPECT_THAT(peer_.message(), HasSubstr("host_bytes"));
  EXPECT_GT(named, 15);
  EXPECT_LT(named, 25);
  EXPECT_EQ(Names(), "LIMIT_EXCEEDED@0");
  EXPECT_EQ(Name("0,1", "'', ''"), "OK");
  EXPECT_EQ(name(named), "OK");
  peer_.Do("drop { name: 'm' }");
  EXPECT_TRUE(Eventually([&] { return held() == 0; }));
}

}  // namespace
}  // namespace hearth::server_test
