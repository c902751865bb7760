// The forms of a column, the deliveries of a result, and resident vectors.
#include <atomic>
#include <future>

#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

// Writes one value to a new vector of the type, and shows what is read back.
std::string RoundTrip(Peer& peer, const std::string& type, const std::string& column,
                      const std::string& delivery = "") {
  const std::string shown = peer.Run(
      "discard vector_create { type: ELEMENT_TYPE_$0 length: 1 };"
      "vector_write { vector @0 values $1 }; $2 vector_read { slice { vector @0 } }",
      type, column, delivery);
  return shown.substr(shown.rfind(' ') + 1);
}

TEST(ColumnTest, ConvertsAListWhoseValuesTheTypeHolds) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const char* const cases[][3] = {
      {"U8", "s[255]", "u[255]"},
      {"U32", "d[4294967295]", "u[4294967295]"},
      {"U64", "u[18446744073709551615]", "u[18446744073709551615]"},
      {"U64", "d[9223372036854775808]", "u[9223372036854775808]"},
      {"I32", "d[-2147483648]", "s[-2147483648]"},
      {"I64", "u[9223372036854775807]", "s[9223372036854775807]"},
      {"I64", "s[-9223372036854775808]", "s[-9223372036854775808]"},
      {"F32", "u[16777216]", "d[16777216]"},
      {"F32", "d[-inf]", "d[-inf]"},
      {"F32", "d[nan]", "d[nan]"},
      {"F64", "s[-9007199254740992]", "d[-9007199254740992]"},
      {"F64", "d[-0.0]", "d[-0]"},
  };
  for (const auto& [type, column, read] : cases) EXPECT_EQ(RoundTrip(peer, type, column), read);
}

TEST(ColumnTest, RefusesAListWithAValueThatWouldChange) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const char* const cases[][2] = {
      {"U8", "u[256]"},
      {"U32", "u[4294967296]"},
      {"U64", "s[-1]"},
      {"U64", "d[18446744073709551616]"},
      {"U64", "d[0.5]"},
      {"U64", "d[nan]"},
      {"I32", "u[2147483648]"},
      {"I64", "u[9223372036854775808]"},
      {"I64", "d[inf]"},
      {"F32", "u[16777217]"},
      {"F32", "d[0.1]"},
      {"F32", "d[1e300]"},
      {"F64", "u[9007199254740993]"},
  };
  for (const auto& [type, column] : cases) {
    EXPECT_EQ(RoundTrip(peer, type, column), "OUT_OF_RANGE@1") << type << " " << column;
    EXPECT_THAT(peer.message(), HasSubstr("column values: row 0"));
  }
}

TEST(ColumnTest, PacksEveryTypeBothWays) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const std::string column : {"U8[200]", "U32[4000000000]", "U64[18446744073709551615]",
                                   "I32[-5]", "I64[-9007199254740993]", "F32[0.25]", "F64[-1.5]"}) {
    EXPECT_EQ(RoundTrip(peer, column.substr(0, column.find('[')), column, "packed"), column);
  }
  EXPECT_EQ(RoundTrip(peer, "U32", R"({ packed{ type: ELEMENT_TYPE_U32 data: '\1\2\0\0' } })"),
            "u[513]");
}

TEST(ColumnTest, EveryOtherFormMustHaveTheOperandsType) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const char* keys : {"U32[1]", "I64[1]", "t['1']", "@2", "{ vector { vector @1 } }",
                           "{ vector { vector @0 } }", "{ packed{} }"}) {
    EXPECT_EQ(peer.Try("queue_create {}; vector_create { type: ELEMENT_TYPE_U32 length: 1 };"
                       "vector_read { slice { vector @1 } }; queue_insert { queue @0 keys $0 }",
                       keys),
              "WRONG_TYPE@3")
        << keys;
    EXPECT_THAT(peer.message(), HasSubstr("column keys"));
  }
  EXPECT_EQ(RoundTrip(peer, "U32", "{ packed{ type: ELEMENT_TYPE_U32 data: 'abcde' } }"),
            "INVALID_ARGUMENT@1");
}

TEST(ColumnTest, OneValueOfAnyFormCanStandForEveryRow) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const char* seven :
       {"u[7]*", "U64[7]*", "@3*", "{ vector { vector @1 offset: 1 } repeat: true }"}) {
    EXPECT_EQ(peer.Run("discard queue_create {};"
                       "discard vector_create { type: ELEMENT_TYPE_U64 length: 2 };"
                       "vector_write { vector @1 values u[6,7] };"
                       "vector_read { slice { vector @1 offset: 1 } };"
                       "queue_insert { queue @0 keys u[1,2] payloads $0 };"
                       "queue_insert { queue @0 keys $0 payloads u[1,2] };"
                       "queue_insert { queue @0 keys $0 payloads $0 };"
                       "queue_insert { queue @0 keys u[] payloads $0 };"
                       "queue_peek { queue @0 count: 9 }",
                       seven),
              "-; -; -; u[7]; u[2]; u[4]; u[5]; u[5]; u[1,2,7,7,7] u[7,7,1,2,7]");
  }
}

TEST(ColumnTest, UnequalLengthsNameTheColumnAndChangeNothing) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create {}; queue_insert { queue @0 keys u[1,2,3] }");
  for (const char* payloads : {"u[1]", "u[]", "u[1,2,3]", "u[1,2]*", "u[]*", "@0", "@0*"}) {
    EXPECT_EQ(peer.Try("queue_peek { queue #$0 count: 9 };"
                       "queue_insert { queue #$0 keys u[4,5] payloads $1 }",
                       queue, payloads),
              "UNEQUAL_LENGTHS@1")
        << payloads;
    EXPECT_THAT(peer.message(), HasSubstr("column payloads"));
  }
  EXPECT_EQ(peer.Run("queue_size { queue #$0 }", queue), "u[3] u[0]");
}

TEST(DeliveryTest, LaterInstructionsUseAResultHoweverItIsDelivered) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const auto& [delivery, shown] :
       {std::pair("", "s[-2,1] u[8,9]"), std::pair("packed", "I32[-2,1] U32[8,9]"),
        std::pair("resident", "v[2] v[2]"), std::pair("discard", "-")}) {
    EXPECT_EQ(peer.Run("discard queue_create { key_type: ELEMENT_TYPE_I32 };"
                       "queue_insert { queue @0 keys s[1,-2] payloads u[9,8] };"
                       "$0 queue_delete_min { queue @0 count: 5 };"
                       "queue_insert { queue @0 keys @2 }; queue_peek { queue @0 count: 5 }",
                       delivery),
              absl::Substitute("-; u[2]; $0; u[2]; s[-2,1] u[0,0]", shown));
  }
}

TEST(DeliveryTest, AResidentResultIsAVectorOfTheLease) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const uint64_t count : {uint64_t{5}, UINT64_MAX}) {
    const auto vectors = peer.Do(
        "discard queue_create {}; discard queue_insert { queue @0 keys u[2,1] payloads u[4,3] };"
        "resident queue_delete_min { queue @0 count: $0 };"
        "resident queue_delete_min { queue @0 count: $0 }",
        count);
    ASSERT_EQ(vectors.size(), 4);
    EXPECT_EQ(peer.Run("vector_write { vector #$0 values u[9] };"
                       "vector_read { slice { vector #$0 } }; vector_read { slice { vector #$1 } };"
                       "vector_read { slice { vector #$2 } }",
                       vectors[0], vectors[1], vectors[2]),
              "-; u[9,2]; u[3,4]; u[]");
    EXPECT_GT(daemon.Metric("hearth_memory_bytes{kind=\"vector\"}"), 0);
    peer.Do("release { handles u[$0,$1,$2,$3] }", vectors[0], vectors[1], vectors[2], vectors[3]);
    EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
  }
}

TEST(DeliveryTest, HandlesToStructuresRevisionsAndModelCountsDoNotStayResident) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_THAT(
      peer.Run("resident bdd_create {}; resident bind { name: 'm' structure @0 };"
               "resident bdd_constants { manager @0 values u[1] };"
               "packed bdd_model_count { manager @0 functions @2 };"
               "resident bdd_model_count { manager @0 functions @2 }"),
      ::testing::MatchesRegex(R"(U64\[[0-9]+]; U64\[[0-9]+]; v\[1]; t\[1]; INVALID_ARGUMENT@4)"));
}

TEST(DeliveryTest, DiscardedHandlesAreReleasedEvenIfTheProgramFails) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made = peer.Do(
      "array_create {}; vector_create { type: ELEMENT_TYPE_U64 length: 2 };"
      "bdd_create { variable_count: 3 }");
  for (const auto& [last, verdict] :
       {std::pair("", "OK"), std::pair("drop { name: 'missing' }", "NAME_NOT_FOUND@5")}) {
    // The vector keeps a copy of each handle.
    EXPECT_EQ(peer.Try("discard queue_create {};"
                       "discard array_update { array #$0 versions u[$1] indices u[1] values u[1] };"
                       "vector_write { vector #$2 values @0 };"
                       "vector_write { vector #$2 offset u[1] values @1 };"
                       "discard bdd_variables { manager #$3 variables u[0,1,2] }; $4",
                       made[0], made[1], made[2], made[3], last),
              verdict);
    const auto copies = peer.Do("vector_read { slice { vector #$0 } }", made[2]);
    EXPECT_EQ(peer.Run("queue_size { queue #$0 }", copies[0]), "STALE_HANDLE@0");
    EXPECT_EQ(
        peer.Run("array_lookup { array #$0 versions u[$1] indices u[1] }", made[0], copies[1]),
        "STALE_HANDLE@0");
    EXPECT_EQ(peer.Run("bdd_collect { manager #$0 }", made[3]), "u[0]");
  }
}

TEST(DeliveryTest, AProgramMayReleaseWhatItDiscards) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made = peer.Do("bdd_create { variable_count: 2 }");
  // The last function takes the slot of the released one, and must keep it.
  const uint64_t kept = peer.One(
      "discard queue_create {}; release { handles @0 };"
      "discard bdd_variables { manager #$0 variables u[0] };"
      "bdd_release { manager #$0 functions @2 }; bdd_variables { manager #$0 variables u[1] }",
      made[0]);
  EXPECT_EQ(peer.Run("bdd_node_count { manager #$0 functions u[$1] }", made[0], kept), "u[1]");
}

TEST(VectorTest, StartsAsZerosInMemoryThatAnotherHasUsed) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(peer.Run("discard vector_create { type: ELEMENT_TYPE_U8 length: 3 };"
                       "vector_read { slice { vector @0 } };"
                       "vector_write { vector @0 values u[7,8,9] }"),
              "-; u[0,0,0]; -");
  }
}

TEST(VectorTest, RefusesSlicesAndWritesThatPassItsEnd) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const uint64_t vector = peer.One(
      "vector_create { type: ELEMENT_TYPE_U8 length: 3 }; vector_write { vector @0 values u[1,2,3] "
      "}");
  for (const char* range : {"offset: 4", "length: 4", "offset: 2 length: 2",
                            "offset: 2 length: 18446744073709551615"}) {
    EXPECT_EQ(peer.Run("vector_read { slice { vector #$0 $1 } }", vector, range), "OUT_OF_RANGE@0");
  }
  for (const uint64_t offset : {uint64_t{2}, UINT64_MAX}) {
    EXPECT_EQ(peer.Run("vector_write { vector #$0 offset u[$1] values u[9,9] }", vector, offset),
              "OUT_OF_RANGE@0");
  }
  EXPECT_EQ(peer.Run("vector_write { vector #$0 values u[9]* }", vector), "INVALID_ARGUMENT@0");
  EXPECT_EQ(peer.Run("vector_read { slice { vector #$0 offset: 3 } };"
                     "vector_read { slice { vector #$0 length: 0 } };"
                     "vector_read { slice { vector #$0 offset: 1 } }",
                     vector),
            "u[]; u[]; u[2,3]");
}

TEST(VectorTest, AnOperandKeepsTheElementsThatItHadWhenIssued) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made = peer.Do(
      "vector_create { type: ELEMENT_TYPE_U64 length: 4 }; queue_create {};"
      "vector_write { vector @0 values u[1,2,3,4] }; resident vector_read { slice { vector @0 } }");
  EXPECT_EQ(
      peer.Run("vector_read { slice { vector #$0 } };"
               "queue_insert { queue #$1 keys { vector { vector #$0 } } };"
               "vector_write { vector #$0 offset u[1] values { vector { vector #$0 length: 3 } } };"
               "vector_read { slice { vector #$0 } }; vector_read { slice { vector #$2 } };"
               "queue_peek { queue #$1 count: 9 }",
               made[0], made[1], made[2]),
      "u[1,2,3,4]; u[4]; -; u[1,1,2,3]; u[1,2,3,4]; u[1,2,3,4] u[0,0,0,0]");
}

TEST(VectorTest, AnotherClientsWriteNeverChangesAnOperandMidway) {
  constexpr int kRows = 20'000;
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do("vector_create { type: ELEMENT_TYPE_U64 length: $0 }; bind { name: 'v' structure @0 }",
          kRows);
  std::atomic<bool> done = false;
  auto writes = std::async(std::launch::async, [&] {
    Peer writer(daemon);
    v1::Program program = writer.Program("vector_write { vector &v values U64[] }");
    auto& packed = *program.mutable_instructions(0)
                        ->mutable_vector_write()
                        ->mutable_values()
                        ->mutable_packed();
    for (int round = 1; !done && round < 10'000; ++round) {
      packed.set_data(std::string(kRows * sizeof(uint64_t), static_cast<char>(round)));
      writer.Succeed(program);
    }
  });
  for (int round = 0; round < 30; ++round) {
    const auto numbers = peer.Do(
        "discard queue_create {}; discard queue_insert { queue @0 keys { vector { vector &v } } };"
        "queue_peek { queue @0 count: $0 }",
        kRows);
    EXPECT_EQ(numbers.at(0), numbers.at(kRows - 1));
  }
  done = true;
  writes.get();
}

TEST(VectorTest, AVectorIsMadeOfACopyOfAnyColumn) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Run("discard vector_sort { keys I32[3,-1] }; discard vector_create { values @0 };"
                     "vector_write { vector @1 offset u[1] values s[9] };"
                     "vector_read { slice { vector @1 } }; vector_part { values @0 }"),
            "-; -; -; s[-1,9]; s[-1,3]");
  EXPECT_EQ(peer.Run("discard vector_create { type: ELEMENT_TYPE_F32 values u[2] };"
                     "discard vector_create { values U8[] };"
                     "packed vector_read { slice { vector @0 } };"
                     "packed vector_read { slice { vector @1 } }"),
            "-; -; F32[2]; U8[]");
  EXPECT_EQ(peer.Run("vector_create { length: 1 values u[2] }"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(peer.Run("vector_create { values u[2]* }"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(peer.Run("vector_create { type: ELEMENT_TYPE_U8 values U32[2] }"), "WRONG_TYPE@0");
}

TEST(VectorTest, AnOffsetAStreamOrABlockIsOneNumberThatIsNotNegative) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do("vector_create { values u[0,0] }; bind { name: 'v' structure @0 }");
  for (const char* start : {"vector_write { vector &v values u[1] offset",
                            "vector_random { length u[1] type: ELEMENT_TYPE_U8 stream",
                            "vector_random { length u[1] type: ELEMENT_TYPE_U8 first_block"}) {
    EXPECT_EQ(peer.Try("$0 I32[1] }", start), "OK");
    EXPECT_EQ(peer.Try("$0 I32[-1] }", start), "OUT_OF_RANGE@0");
    EXPECT_EQ(peer.Try("$0 u[0,1] }", start), "UNEQUAL_LENGTHS@0");
    EXPECT_EQ(peer.Try("$0 F32[1] }", start), "WRONG_TYPE@0");
  }
}

TEST(VectorTest, ReadingAPartAndThenWritingCopiesNoWholeVector) {
  constexpr uint64_t kLength = 5 * kMiB;
  const TestDaemon daemon({.memory_bytes = 64 * kMiB});
  Peer peer(daemon);
  peer.Do("vector_create { type: ELEMENT_TYPE_U64 length: $0 }; bind { name: 'v' structure @0 }",
          kLength);
  const std::string add =
      "discard vector_compute { formula: FORMULA_ADD a @0 b u[1] };"
      "vector_write { vector &v values @1 }";
  const std::string part = "vector_part { values { vector { vector &v } } length u[1] };";
  const std::string read = "vector_read { slice { vector &v length: 1 } };";
  EXPECT_EQ(peer.Run("discard " + part + add + "; repeat { condition u[1] most_rounds: 5 }"),
            "-; -; -; u[5] u[1]");
  EXPECT_EQ(peer.Run("discard " + read + add), "-; -; -");
  EXPECT_EQ(peer.Run(read + add), "u[6]; -; -");
  EXPECT_EQ(peer.Run("resident " + read + add), "v[1]; -; -");
  EXPECT_EQ(
      peer.Run("discard vector_read { slice { vector &v } }; vector_reduce { values @0 };"
               "vector_write { vector &v offset u[1] values { vector { vector &v length: 2 } } };"
               "vector_read { slice { vector &v length: 3 } }"),
      "-; u[8]; -; u[8,8,0]");
}

TEST(VectorTest, AnExpansionPastAnyMemorySaysHowLargeItIs) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Try("discard vector_fill { length u[999] value u[4294967295] };"
                     "discard vector_expand { values u[1]* counts @0 }"),
            "OUT_OF_MEMORY@1");
  EXPECT_THAT(peer.message(), HasSubstr("more than 1099511627776 values"));
}

}  // namespace
}  // namespace hearth::server_test
