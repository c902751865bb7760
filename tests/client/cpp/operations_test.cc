// The client's half of the operations on columns, of tables, and of Guard and Repeat.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "client/cpp/draft.h"
#include "client/cpp/wire.h"
#include "hearth/v1/program.pb.h"
#include "tests/client/cpp/ways.h"

namespace hearth::client_test {
namespace {

using ::testing::HasSubstr;
using Ints = std::vector<int32_t>;
using Longs = std::vector<uint64_t>;
using Marks = std::vector<uint8_t>;
using Reals = std::vector<double>;

class ClientOperationsTest : public ConnectedTest {};
class ClientLoopTest : public EveryWayTest {};
INSTANTIATE_TEST_SUITE_P(, ClientLoopTest, EveryWay(), WayName);

TEST(ClientEnumTest, ThoseOfOperationsAndTablesAreTheProtocols) {
  EXPECT_EQ(static_cast<int>(Formula::kRemainder), v1::FORMULA_REMAINDER);
  EXPECT_EQ(static_cast<int>(Formula::kEqual), v1::FORMULA_EQUAL);
  EXPECT_EQ(static_cast<int>(Formula::kSquareRoot), v1::Formula_MAX);
  EXPECT_EQ(static_cast<int>(Fold::kOr), v1::Fold_MAX);
  EXPECT_EQ(static_cast<int>(Keep::kLeast), v1::Keep_MAX);
  EXPECT_EQ(static_cast<int>(TableKind::kMultimap), v1::TableKind_MAX);
}

TEST_F(ClientOperationsTest, EveryBuilderSendsAllOfItsArguments) {
  const Ints values = {3, -1, 4, 1};
  const Marks flags = {1, 0, 1, 0};
  constexpr ElementType kI32 = ElementType::kI32;
  constexpr SortOrder kDown = SortOrder::kDescending;
  Program p;
  const auto pairs = p.VectorSort(values, Ints{0, 1, 2, 3}, kDown);
  const auto merged = p.VectorMerge(Ints{5, 1}, Ints{3}, Ints{50, 10}, Ints{30}, kDown);
  const auto expanded = p.VectorExpand(values, Longs{2, 0, 1, 0});
  const auto split = p.VectorSplit(values, Longs{2, 0, 2, 1}, 3);
  const std::vector<std::pair<ResultRef, Ints>> expected = {
      {p.VectorCast(kI32, p.VectorLength(values)), {4}},
      {p.VectorPart(values, 3), {1}},
      {p.VectorPart(values, 1, 2), {-1, 4}},
      {p.VectorFill(kI32, 2, -7), {-7, -7}},
      {p.VectorIota(kI32, p.VectorLength(values)), {0, 1, 2, 3}},
      {p.VectorIota(kI32, 3, 5, -2), {5, 3, 1}},
      {p.VectorCompute(Formula::kNegate, values), {-3, 1, -4, -1}},
      {p.VectorCompute(Formula::kSubtract, 10, values), {7, 11, 6, 9}},
      {p.VectorChoose(flags, values, 0), {3, 0, 4, 0}},
      {p.VectorGather(values, Longs{2, 0}), {4, 3}},
      {p.VectorScatter(values, Longs{1, 3}, 9), {3, 9, 4, 9}},
      {p.VectorReduce(values, Fold::kMin), {-1}},
      {p.VectorReduce(values, Fold::kSum, Segments::Heads(flags)), {2, 5}},
      {p.VectorReduce(values, Fold::kSum, Segments::Offsets(Longs{0, 0, 3, 4})), {0, 6, 1}},
      {p.VectorScan(values, Fold::kProduct, {.segments = Segments::Rows(2)}), {3, -3, 4, 4}},
      {p.VectorScan(values, Fold::kSum, {.exclusive = true}), {0, 3, 2, 6}},
      {p.VectorScan(values, Fold::kSum, {.backward = true}), {7, 4, 5, 1}},
      {p.VectorSummedArea(values, 2), {3, 2, 7, 7}},
      {p.VectorCompact(values, flags), {3, 4}},
      {expanded.values, {3, 3, 4}},
      {p.VectorCast(kI32, expanded.copies), {0, 1, 0}},
      {split.values, {-1, 1, 3, 4}},
      {p.VectorCast(kI32, split.offsets), {0, 1, 2, 4}},
      {p.VectorSort(values, kDown), {4, 3, 1, -1}},
      {pairs.values, {2, 0, 3, 1}},
      {p.VectorMerge(Ints{5, 1}, Ints{3}, kDown), {5, 3, 1}},
      {merged.values, {50, 30, 10}},
      {p.VectorCast(kI32, p.VectorSearch(pairs.keys, 3, {.order = kDown, .after_equal = true})),
       {2}},
      {p.VectorSpmv(Longs{0, 2, 3}, Longs{0, 2, 1}, Ints{1, 10, 5}, values), {43, -5}}};
  // The published vector whose counter and key are digits of pi.
  const ResultRef random = p.VectorRandom(ElementType::kU32, 2,
                                          {.seed = 0x299f31d0a4093822,
                                           .stream = 0x0370734413198a2e,
                                           .first_block = 0x85a308d3243f6a88});
  const Results results = client.Run(p);
  Must(results.status());
  for (const auto& [ref, column] : expected) {
    EXPECT_EQ(Must(results.Get<int32_t>(ref)), column) << "instruction " << ref.instruction;
  }
  EXPECT_EQ(Must(results.Get<uint32_t>(random)), (std::vector<uint32_t>{0xd16cfe09, 0x94fdcceb}));
}

TEST_F(ClientOperationsTest, ALoopDrawsAnewAndWritesElsewhereInEachRound) {
  constexpr ElementType kWord = ElementType::kU64;
  Program p;
  const ResultRef drawn = p.VectorCreate(std::vector<uint64_t>(3));
  const auto round = p.NewVariable(0U);
  const auto loop = p.BeginLoop();
  p.VectorWrite(drawn, round, p.VectorRandom(kWord, 1, {.stream = round, .first_block = round}));
  const ResultRef next = p.VectorCompute(Formula::kAdd, round, 1);
  p.Repeat(loop, 1, 3, {{round, next}});
  const ResultRef read = p.VectorRead({drawn});
  std::vector<uint64_t> expected;
  for (const int number : {0, 1, 2}) {
    Program alone;
    const ResultRef one = alone.VectorRandom(kWord, 1, {.stream = number, .first_block = number});
    expected.push_back(Must(client.Run(alone).One(one)));
  }
  EXPECT_NE(expected[1], expected[2]);
  EXPECT_EQ(Must(client.Run(p).Get<uint64_t>(read)), expected);
}

TEST_F(ClientOperationsTest, AVectorIsFoldedAndSortedWhereItLies) {
  const auto vector = Must(Vector<int32_t>::Upload(client, {3, -1, 2}));
  EXPECT_EQ(Must(vector.Reduce()), 4);
  EXPECT_EQ(Must(Must(vector.Scanned(Fold::kMin)).Read()), (Ints{3, -1, -1}));
  EXPECT_EQ(Must(Must(vector.Sorted()).Read()), (Ints{-1, 2, 3}));
  EXPECT_EQ(Must(vector.Read()), (Ints{3, -1, 2}));
  const auto bytes = Must(Vector<uint8_t>::Upload(client, {200, 100}));
  EXPECT_EQ(Must(bytes.Reduce()), 300);
  EXPECT_EQ(Must(Must(bytes.Scanned()).Read()), (Longs{200, 300}));
}

TEST_F(ClientOperationsTest, ReturnOnlyDiscardsTheOtherResults) {
  Program program;
  const ResultRef numbers = program.VectorIota(ElementType::kU64, 100);
  const ResultRef kept = program.VectorPart(numbers, 98, Delivery::kResident);
  const ResultRef sum = program.VectorReduce(numbers);
  program.ReturnOnly({sum});
  const Results results = client.Run(program);
  EXPECT_EQ(Must(results.One(sum)), 4950);
  EXPECT_EQ(Must(results.Resident(kept)).length, 2);
  EXPECT_THAT(results.One(numbers).status().ToString(), HasSubstr("discarded"));
  program.ReturnOnly({numbers});
  EXPECT_THAT(client.Run(program).status().ToString(), HasSubstr("cannot be returned"));
}

TEST_F(ClientOperationsTest, EachKindOfTableHasItsOwnMethods) {
  const auto map = Must(Table<int32_t, double>::Create(client, 100));
  EXPECT_EQ(Must(map.Insert({5, -1, 5}, {2.5, 7, 1.5}, Keep::kLeast)), (Marks{0, 1, 1}));
  const auto [values, found] = Must(map.Find({5, 6}));
  EXPECT_EQ(values, (Reals{1.5, 0}));
  EXPECT_EQ(found, (Marks{1, 0}));
  EXPECT_EQ(Must(map.Entries()).keys, (Ints{5, -1}));
  EXPECT_EQ(Must(map.Erase({5, 5})), (Marks{1, 0}));
  EXPECT_EQ(Must(map.Entries()).values, Reals{7});

  const auto ids = Must(IdTable<double>::Create(client));
  const auto assigned = Must(ids.Insert({0.5, 9, 0.5}));
  EXPECT_EQ(assigned.won, (Marks{1, 1, 0}));
  EXPECT_EQ(assigned.ids, (Longs{0, 1, 0}));
  EXPECT_EQ(Must(ids.Find(9)).values, Longs{1});

  const auto many = Must(MultiTable<uint64_t, int32_t>::Create(client));
  EXPECT_EQ(Must(many.Insert({1, 2, 1}, {10, 20, 30})), (Marks{1, 1, 0}));
  const auto matches = Must(many.Find({3, 1}));
  EXPECT_EQ(matches.values, (Ints{10, 30}));
  EXPECT_EQ(matches.counts, (Longs{0, 2}));
  const TableCounts counts = Must(many.Counts());
  EXPECT_EQ(counts.keys, 2);
  EXPECT_EQ(counts.values, 3);
}

TEST_F(ClientOperationsTest, ATableOpensOnlyAsWhatItIs) {
  Must(Must(Table<>::OpenOrCreate(client, "t")).Insert(1, 2));
  EXPECT_EQ(Must(Must(Table<>::OpenOrCreate(Connect(), "t")).Find(1)).values, Longs{2});
  EXPECT_THAT(IdTable<>::Open(client, "t").status().ToString(),
              HasSubstr("is a map from u64 to u64, not a table of ids for u64"));
  EXPECT_EQ(ReasonFor(Table<uint64_t, float>::OpenOrCreate(client, "t")), "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(Table<uint32_t>::Open(client, "t")), "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(Vector<uint64_t>::Open(client, "t")), "WRONG_TYPE");
}

TEST_P(ClientLoopTest, AGuardsEarlyEndIsNoFailureAndLeavesPagedResultsWhole) {
  const Client paging = Connect({.page_bytes = 4096});
  for (const uint64_t condition : {0, 1}) {
    Program program;
    const ResultRef before = program.VectorIota(ElementType::kU64, 20'000);
    const ResultRef held = program.Guard(condition);
    const ResultRef after = program.VectorScan(before);
    const Results results = paging.Run(program);
    Must(results.status());
    EXPECT_EQ(results.ended_early(), condition == 0);
    EXPECT_EQ(Must(results.One<uint8_t>(held)), condition);
    EXPECT_EQ(Must(results.Get<uint64_t>(before)).at(19'999), 19'999);
    EXPECT_THAT(results.Get<uint64_t>(after).status().ToString(),
                HasSubstr(condition == 0 ? "the Guard at instruction 1 ended" : "OK"));
  }
}

TEST_P(ClientLoopTest, LargeOperandsAndResultsOfALoopTravelAsAnyOthersDo) {
  Longs step(20'000);
  std::iota(step.begin(), step.end(), 0);
  Longs expected = step;
  for (uint64_t& value : expected) value *= 4;
  Program program;
  const auto total = program.NewVariable(step);
  const auto loop = program.BeginLoop();
  const ResultRef next = program.VectorCompute(Formula::kAdd, total, step);
  const auto [rounds, unfinished] = program.Repeat(loop, 1, 3, {{total, next}});
  for (const Client& each : {Connect({.page_bytes = 4096}), client, client}) {
    const Results results = each.Run(program);
    EXPECT_TRUE(Must(results.Get<uint64_t>(next)) == expected);
    EXPECT_EQ(Must(results.One(rounds)), 3);
    EXPECT_EQ(Must(results.One<uint8_t>(unfinished)), 1);
  }
}

TEST_P(ClientLoopTest, AVariableMayGrow) {
  Program program;
  const auto keys = program.NewVariable(Longs{7});
  const auto loop = program.BeginLoop();
  const ResultRef doubled = program.VectorMerge(keys, keys);
  const ResultRef short_still =
      program.VectorCompute(Formula::kLess, program.VectorLength(doubled), 30'000);
  const auto [rounds, unfinished] = program.Repeat(loop, short_still, 100, {{keys, doubled}});
  const ResultRef after = program.VectorScan(keys);
  const Results results = Connect({.page_bytes = 65536}).Run(program);
  EXPECT_TRUE(Must(results.Get<uint64_t>(doubled)) == Longs(1 << 15, 7));
  EXPECT_EQ(Must(results.Get<uint64_t>(after)).back(), 7 << 15);
  EXPECT_EQ(Must(results.One(rounds)), 15);
  EXPECT_EQ(Must(results.One<uint8_t>(unfinished)), 0);
}

TEST_F(ClientOperationsTest, AVariableFromWithinItsLoopIsRefusedBeforeAnythingRuns) {
  Program program;
  program.Bind("made", program.QueueCreate());
  const auto loop = program.BeginLoop();
  const auto late = program.NewVariable(1);
  program.Repeat(loop, 1, 2, {{late, program.VectorCompute(Formula::kAdd, late, 1)}});
  EXPECT_THAT(client.Run(program).status().ToString(), HasSubstr("before its BeginLoop"));
  EXPECT_TRUE(Must(client.List()).empty());
}

// A reply that passes its bound may not fit in a message, which is too large a thing to try here.
TEST(ClientDraftTest, OnlyACarryThatMayLengthenItsVariableRaisesTheBounds) {
  for (const uint64_t next_rows : {10, 11}) {
    internal::Draft draft;
    for (const uint64_t rows : {uint64_t{10}, uint64_t{10}, next_rows}) {
      draft.Add();
      draft.Result({rows, 8});
    }
    // The outer loop carries nothing, but its instruction 1 sees what the inner one left.
    v1::Repeat& inner = *draft.Add().mutable_repeat();
    inner.set_first(2);
    inner.add_carries()->mutable_from()->set_instruction(2);
    draft.AllowForCarries();
    EXPECT_EQ(draft.ReplyBytes(1), 80);
    draft.Add().mutable_repeat()->set_first(1);
    draft.AllowForCarries();
    for (const int instruction : {0, 1, 2}) {
      EXPECT_EQ(draft.ReplyBytes(instruction),
                8 * (next_rows == 10 ? 10 : internal::Draft::kUnboundedRows));
    }
  }
}

TEST(ClientDraftTest, ALoopThatFailsAtTheProgramsStartMayHaveHadEffects) {
  v1::Program program;
  program.add_instructions()->mutable_queue_insert();
  v1::Results reply;
  reply.mutable_failure()->set_instruction(0);
  EXPECT_TRUE(internal::LeftNoEffect(program, reply));
  program.add_instructions()->mutable_repeat()->set_first(0);
  EXPECT_FALSE(internal::LeftNoEffect(program, reply));
  reply.mutable_failure()->clear_instruction();
  EXPECT_TRUE(internal::LeftNoEffect(program, reply));
}

}  // namespace
}  // namespace hearth::client_test
