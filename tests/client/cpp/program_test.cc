#include <cctype>
#include <cmath>
#include <numeric>

#include "hearth/v1/program.pb.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<uint64_t>;

class ClientProgramTest : public ConnectedTest {};

std::string Spelling(const std::string& name, size_t prefix) {
  std::string spelling = name.substr(prefix);
  for (char& c : spelling) c = static_cast<char>(std::tolower(c));
  return spelling;
}

TEST(ClientEnumTest, NumbersAreThoseOfTheProtocol) {
  for (int type = 1; type <= v1::ElementType_MAX; ++type) {
    EXPECT_EQ(ElementTypeName(static_cast<ElementType>(type)),
              Spelling(v1::ElementType_Name(type), sizeof("ELEMENT_TYPE")));
  }
  for (int kind = 1; kind <= v1::StructureKind_MAX; ++kind) {
    EXPECT_EQ(StructureKindName(static_cast<StructureKind>(kind)),
              Spelling(v1::StructureKind_Name(kind), sizeof("STRUCTURE_KIND")));
  }
  EXPECT_EQ(static_cast<int>(Reason::kStorageFull), v1::Reason_MAX);
  EXPECT_EQ(static_cast<int>(BddOperator::kTrue), v1::BddOperator_MAX);
  EXPECT_EQ(static_cast<int>(Circuit::Gate::kIte), v1::BddGate_MAX);
}

TEST_F(ClientProgramTest, InstructionsUseValuesSlicesAndEarlierResults) {
  const auto stored = Must(Vector<uint32_t>::Upload(client, {9, 30, 10, 20, 9}));
  Program program;
  const ResultRef queue = program.QueueCreate(ElementType::kU32, Delivery::kDiscard);
  program.QueueInsert(queue, stored.slice(1, 3), 7);
  const auto [keys, payloads] = program.QueueDeleteMin(queue, 2);
  const auto [array, empty] = program.ArrayCreate(Delivery::kDiscard);
  const ResultRef versions =
      program.ArrayUpdate(array, Repeat(empty), keys, Words{100, 200}, Delivery::kDiscard);
  const auto [values, found] = program.ArrayLookup(array, versions, 20);
  const Results results = client.Run(program);
  EXPECT_THAT(Must(results.View<uint32_t>(keys)), ElementsAre(10, 20));
  EXPECT_THAT(Must(results.View<uint32_t>(payloads)), ElementsAre(7, 7));
  EXPECT_THAT(Must(results.Get<uint64_t>(values)), ElementsAre(0, 200));
  EXPECT_THAT(Must(results.Get<uint8_t>(found)), ElementsAre(0, 1));
  EXPECT_EQ(ReasonFor(results.One(versions)), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(results.Get<uint64_t>(keys)), "WRONG_TYPE");
}

TEST_F(ClientProgramTest, AFailureNamesItsInstructionAndEarlierResultsStayReadable) {
  Program program;
  const ResultRef queue = program.QueueCreate();
  const ResultRef good = program.QueueInsert(queue, Words{1, 2});
  const ResultRef bad = program.QueueInsert(queue, Words{3, 4}, Words{5});
  const ResultRef later = program.QueueSize(queue);
  const Results results = client.Run(program);
  EXPECT_EQ(ReasonOf(results.status()), Reason::kUnequalLengths);
  EXPECT_EQ(InstructionOf(results.status()), bad.instruction);
  EXPECT_EQ(results.size(), 2);
  EXPECT_EQ(Must(results.One(good)), 2);
  EXPECT_EQ(results.One(later).status(), results.status());
  EXPECT_EQ(Must(Queue<>::Adopt(client, Must(results.One(queue))).Size()), 2);
}

TEST_F(ClientProgramTest, AResidentResultBecomesAVector) {
  const auto queue = Must(Queue<int64_t>::Create(client));
  Must(queue.Insert({3, -1, 2}));
  Program program;
  const ResultRef keys = program.QueuePeek(queue, 10, Delivery::kResident).keys;
  const auto sorted = Vector<int64_t>::Adopt(client, Must(client.Run(program).Resident(keys)));
  EXPECT_THAT(Must(sorted.Read()), ElementsAre(-1, 2, 3));
  EXPECT_EQ(Must(queue.Insert(sorted)), 6);
}

TEST_F(ClientProgramTest, ARawProgramRunsUnderTheClientsLease) {
  const auto queue = Must(Queue<>::Create(client));
  Must(queue.Insert({4, 5}));
  v1::Program raw;
  raw.add_instructions()->mutable_queue_size()->mutable_queue()->set_handle(queue.handle());
  raw.add_instructions()->mutable_drop()->set_name("absent");
  const v1::Results reply = Must(client.RunRaw(raw));
  ASSERT_EQ(reply.results_size(), 1);
  EXPECT_THAT(reply.results(0).columns(0).unsigned_list().values(), ElementsAre(2));
  EXPECT_EQ(reply.failure().reason(), v1::REASON_NAME_NOT_FOUND);
}

TEST_F(ClientProgramTest, ARawProgramPastTheMessageLimitGetsAnErrorThatNamesIt) {
  v1::Program raw;
  auto& keys = *raw.add_instructions()->mutable_queue_insert()->mutable_keys()->mutable_packed();
  keys.mutable_data()->resize(size_t{259} << 20);
  const absl::Status status = client.RunRaw(std::move(raw)).status();
  EXPECT_EQ(ReasonFor(status), "LIMIT_EXCEEDED");
  EXPECT_THAT(std::string(status.message()), HasSubstr("256 MiB"));
}

class ClientPagingTest : public ConnectedTest {
 protected:
  static Words Ascending(size_t count) {
    Words words(count);
    std::iota(words.begin(), words.end(), 1000);
    return words;
  }
  double Count(const std::string& opcode) const {
    return daemon.Metric("hearth_instructions_total{opcode=\"" + opcode + "\"");
  }

  // Twelve words and a half, so that pages end inside an element.
  const Client paging = Connect({.page_bytes = 100});
};

TEST_F(ClientPagingTest, ColumnsOfEverySizeAroundAPageComeBackWhole) {
  const auto queue = Must(Queue<>::Create(paging));
  for (const size_t count : {0, 1, 6, 7, 12, 13, 24, 25, 500}) {
    const Words words = Ascending(count);
    EXPECT_EQ(Must(queue.Insert(words, words)), count);
    const Queue<>::Entries entries = Must(queue.DeleteMin(count == 7 ? count : UINT64_MAX));
    EXPECT_EQ(entries.keys, words);
    EXPECT_EQ(entries.payloads, words);
    EXPECT_EQ(Must(Must(Vector<uint64_t>::Upload(paging, words)).Read()), words);
  }
}

TEST_F(ClientPagingTest, ALargeColumnTravelsInPagesAndIsAppliedOnce) {
  const auto queue = Must(Queue<>::Create(paging));
  Must(queue.Insert(Ascending(120)));
  EXPECT_EQ(Count("vector_write"), 10);
  EXPECT_EQ(Count("queue_insert"), 1);
  Must(queue.DeleteMin(120));
  EXPECT_EQ(Count("vector_read"), 20);
  EXPECT_EQ(Count("queue_delete_min"), 1);
}

TEST_F(ClientPagingTest, ABadValueOnTheLastPageChangesNothing) {
  const auto queue = Must(Queue<double>::Create(paging));
  std::vector<double> keys(100, 1.5);
  keys.back() = std::nan("");
  const absl::Status status = queue.Insert(keys).status();
  EXPECT_EQ(ReasonFor(status), "INVALID_ARGUMENT");
  EXPECT_EQ(Must(queue.Size()), 0);

  const auto vector = Must(Vector<uint64_t>::Create(paging, 100));
  EXPECT_EQ(ReasonFor(vector.Write(1, Ascending(100))), "OUT_OF_RANGE");
  EXPECT_EQ(Must(vector.Read()), Words(100));
}

TEST_F(ClientPagingTest, HandlesFlagsAndTextArePagedToo) {
  std::vector<uint32_t> indices(300);
  std::iota(indices.begin(), indices.end(), 0);
  const auto array = Must(Array::Create(paging));
  const Versions versions = Must(array.Update(Must(array.Empty()), indices, Ascending(300)));
  const Array::Lookups lookups = Must(array.Lookup(versions, indices));
  EXPECT_EQ(lookups.values, Ascending(300));
  EXPECT_EQ(lookups.found, std::vector<uint8_t>(300, 1));

  const auto manager = Must(BddManager::Create(paging, 4));
  EXPECT_THAT(Must(manager.ModelCount(Must(manager.Variables({0, 1, 3})))),
              ElementsAre("8", "8", "8"));
}

TEST_F(ClientPagingTest, APagedProgramCanRunAgainAndLeavesNoVectorBehind) {
  const auto queue = Must(Queue<>::Create(paging));
  Program program;
  program.QueueInsert(queue, Ascending(100));
  const ResultRef keys = program.QueueDeleteMin(queue, 100).keys;
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(Must(paging.Run(program).Get<uint64_t>(keys)), Ascending(100));
    Must(paging.FlushReleases());
  }
  EXPECT_TRUE(
      Eventually([&] { return daemon.Metric("hearth_memory_bytes{kind=\"vector\"}") == 0; }));
}

}  // namespace
}  // namespace hearth::client_test
