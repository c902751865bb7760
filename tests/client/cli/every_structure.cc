#include "tests/client/cli/every_structure.h"

#include <hearth/hearth.h>

#include <limits>
#include <string>
#include <vector>

#include "tests/client/assertions.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

constexpr double kEndlessKey = std::numeric_limits<double>::infinity();
constexpr char kUnusualName[] = "r\xC3\xA9sum\xC3\xA9s/of \"2026\"";

void MakeSavedQueues(const Client& client) {
  const auto jobs = Must(Queue<>::OpenOrCreate(client, "jobs"));
  Must(jobs.Insert({UINT64_MAX, 5, 5, 0}, {1, UINT64_MAX, 3, 4}));
  Must(jobs.Bind("jobs-again"));
  Must(Must(Queue<double>::OpenOrCreate(client, "greatest", QueueOptions{.greatest_first = true}))
           .Insert({-kEndlessKey, 2.5, 0.1}, {1, 2, 3}));
  Must(Must(WideQueue<int64_t>::OpenOrCreate(client, "wide", QueueOptions{.payload_bytes = 3}))
           .Insert({7, -7}, {1, 2, 3, 4, 0, 255}));
  Must(Queue<float>::OpenOrCreate(client, kUnusualName));
}

void ExpectSavedQueues(const Client& client) {
  for (const char* name : {"jobs", "jobs-again"}) {
    const auto jobs = Must(Must(Queue<>::Open(client, name)).Peek(9));
    EXPECT_THAT(jobs.keys, ElementsAre(0, 5, 5, UINT64_MAX));
    EXPECT_THAT(jobs.payloads, ElementsAre(4, 3, UINT64_MAX, 1));
  }
  const auto greatest = Must(Must(Queue<double>::Open(client, "greatest")).Peek(9));
  EXPECT_THAT(greatest.keys, ElementsAre(2.5, 0.1, -kEndlessKey));
  EXPECT_THAT(greatest.payloads, ElementsAre(2, 3, 1));
  const auto wide = Must(Must(WideQueue<int64_t>::Open(client, "wide")).Peek(9));
  EXPECT_THAT(wide.keys, ElementsAre(-7, 7));
  EXPECT_THAT(wide.payloads, ElementsAre(4, 0, 255, 1, 2, 3));
  EXPECT_EQ(Must(Must(Queue<float>::Open(client, kUnusualName)).Size()), 0);
}

void MakeSavedArrays(const Client& client) {
  const Array array = Must(Array::Create(client));
  const Versions old = Must(array.Write(Must(array.Empty()), {7, 12, UINT32_MAX}, {1999, 250, 0}));
  Must(old.Bind("prices/old"));
  Must(Must(array.Write(old, {7, 12}, {UINT64_MAX, 0}, {1, 0})).Bind("prices/new"));
  Must(array.Bind("prices"));
}

void ExpectSavedArrays(const Client& client) {
  const OpenedArray old = Must(Array::Open(client, "prices/old"));
  const OpenedArray now = Must(Array::Open(client, "prices/new"));
  const OpenedArray whole = Must(Array::Open(client, "prices"));
  EXPECT_TRUE(whole.version.empty());
  const Array::Entries entries = Must(old.array.Range(old.version)).at(0);
  EXPECT_THAT(entries.indices, ElementsAre(7, 12, UINT32_MAX));
  EXPECT_THAT(entries.values, ElementsAre(1999, 250, 0));
  // Only versions of one array can be compared.
  const Array::Changes changes = Must(whole.array.Diff(old.version, now.version)).at(0);
  EXPECT_THAT(changes.indices, ElementsAre(7, 12));
  EXPECT_THAT(changes.values, ElementsAre(UINT64_MAX, 0));
  EXPECT_THAT(changes.present, ElementsAre(1, 0));
}

void MakeSavedFunctions(const Client& client) {
  const BddManager manager = Must(BddManager::Create(client, 4));
  Must(manager.SetNames({0, 2}, std::vector<std::string>{"a", "c[0]"}));
  Must(manager.SetOrder({2, 0}));
  const Functions x = Must(manager.Variables({0, 1, 2}));
  const Functions choice = Must(manager.Ite(x[0], x[1], x[2]));
  Must(choice.Bind("logic/choice"));
  Must(Must(manager.Not(choice)).Bind("logic/opposite"));
  Must(manager.Bind("logic"));
}

void ExpectSavedFunctions(const Client& client) {
  const BddManager manager = Must(BddManager::Open(client, "logic")).manager;
  EXPECT_THAT(Must(manager.Names()), ElementsAre("a", "", "c[0]", ""));
  EXPECT_THAT(Must(manager.Order()), ElementsAre(2, 0, 1, 3));
  const Functions x = Must(manager.Variables({0, 1, 2}));
  const Functions choice = Must(manager.Ite(x[0], x[1], x[2]));
  EXPECT_THAT(Must(manager.Equal(choice, Must(BddManager::Open(client, "logic/choice")).function)),
              ElementsAre(1));
  EXPECT_THAT(Must(manager.Equal(Must(manager.Not(choice)),
                                 Must(BddManager::Open(client, "logic/opposite")).function)),
              ElementsAre(1));
}

}  // namespace

void MakeEveryStructure(const Client& client) {
  MakeSavedQueues(client);
  MakeSavedArrays(client);
  MakeSavedFunctions(client);
  Must(Must(Vector<int32_t>::Upload(client, {-1, 0, 0, INT32_MAX, 0})).Bind("vector"));
  Must(Must(Selection<double>::Create(client, {3.5, -1.0, 9.0, 3.5})).Bind("selection"));
  Must(Must(Graph::Create(client, 4, {0, 1, 0}, {1, 2, 2}, {2, 3, 9})).Bind("graph"));
  Must(Must(Grid::Create(client, 3, 2, {1, 0, 1, 1, 1, 1})).Bind("grid"));
}

void ExpectEveryStructure(const Client& client) {
  ASSERT_THAT(Must(client.List()), SizeIs(kEveryStructureNames));
  ExpectSavedQueues(client);
  ExpectSavedArrays(client);
  ExpectSavedFunctions(client);
  EXPECT_THAT(Must(Must(Vector<int32_t>::Open(client, "vector")).Read()),
              ElementsAre(-1, 0, 0, INT32_MAX, 0));
  EXPECT_THAT(Must(Must(Selection<double>::Open(client, "selection")).Select({0, 1, 2, 3})),
              ElementsAre(-1.0, 3.5, 3.5, 9.0));
  EXPECT_THAT(Must(Must(Graph::Open(client, "graph")).Distances(0)).distances,
              ElementsAre(0, 2, 5, Graph::kNoPath));
  EXPECT_THAT(Must(Must(Grid::Open(client, "grid")).Routes(0, 2)).at(0).cells,
              ElementsAre(0, 3, 4, 5, 2));
}

}  // namespace hearth::client_test
