// Every recorded value of the public circuits, as the command reports it.
#include "tests/client/logic/published.h"

#include <nlohmann/json.hpp>

namespace hearth::client_test {
namespace {

class PublishedValuesTest : public PublishedTest {
 protected:
  nlohmann::json Bdd(const char* command, const Row& row, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"bdd", command, Path(row.at("file")), "--json"});
    const Outcome outcome =
        Process(testing::BinaryPath("hearth"), flags, {"HEARTH_SERVER=" + daemon.address()}).Wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.status == 0 ? nlohmann::json::parse(outcome.out) : nlohmann::json();
  }
};

TEST_F(PublishedValuesTest, TheDeclaredOrderGivesTheRecordedNodesAndModels) {
  for (const Row& row : RowsWith("nodes")) {
    SCOPED_TRACE(row.at("file"));
    nlohmann::json answer = Bdd("stats", row);
    for (const char* field : {"inputs", "latches", "outputs", "nodes"}) {
      EXPECT_EQ(answer[field].dump(), row.at(field)) << field;
    }
    EXPECT_EQ(answer["satcount"], row.at("satcount"));
    EXPECT_EQ(answer["backend"], testing::Backend());
  }
}

TEST_F(PublishedValuesTest, ReorderingGivesTheRecordedModelsAndComesNearCuddOnIscas85) {
  for (const Row& row : RowsWith("satcount")) {
    if (!row.at("nodes").empty() && row.at("sifted_nodes").empty()) continue;
    SCOPED_TRACE(row.at("file"));
    nlohmann::json answer = Bdd("stats", row, {"--order", "auto", "--reorder"});
    EXPECT_EQ(answer["satcount"], row.at("satcount"));
    if (row.at("file").starts_with("iscas85/")) {
      EXPECT_LE(answer["nodes"], 1.5 * std::stod(row.at("sifted_nodes")));
    }
  }
}

TEST_F(PublishedValuesTest, SequentialCircuitsReachTheRecordedStatesAtTheRecordedDepth) {
  for (const Row& row : RowsWith("states")) {
    SCOPED_TRACE(row.at("file"));
    nlohmann::json answer = Bdd("reach", row);
    EXPECT_EQ(answer["states"], row.at("states"));
    EXPECT_EQ(answer["depth"].dump(), row.at("depth"));
  }
}

}  // namespace
}  // namespace hearth::client_test
