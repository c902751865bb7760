// What each effect means, and that a replay refuses all else and leaves nothing behind.
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/server/images/image_fixture.h"

namespace hearth::images_test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Every kind of effect, in a sound file.
constexpr char kEveryEffect[] = R"(
  create { queue { key_type: ELEMENT_TYPE_U32 } }; bind { name: "queue" }
  queue_insert { keys: u32[5 1 9 7 3] payloads: u32[50 10 90 70 30] }; queue_insert { keys: u32[8] }
  queue_insert { keys: u32[2] payloads: u32[21 22] }; queue_insert { keys: u32[4 6] payloads: u32[1] }
  queue_delete { count: 1 }; queue_delete { count: 1 claim: 1 }; queue_delete { count: 1 claim: 2 }
  queue_delete { count: 1 claim: 3 }; queue_acknowledge { claim: 1 }; queue_return { claim: 1 }
  queue_return { claim: 2 }; queue_return { claim: 2 }; queue_insert { keys: u32[99] claim: 3 }
  queue_discard { after: u32[7] }
  structure: 2 create { vector { type: ELEMENT_TYPE_U8 length: 4 } }; structure: 2 bind { name: "vector" }
  structure: 2 vector_write { offset: 1 values: u8[1 2 3] }; structure: 2 vector_write { offset: 2 values: u8[0] }
  structure: 3 create { array {} }
  structure: 3 array_versions { members: u64[1 2 2] bases: u64[0 1 2] counts: u32[2 1 1] indices: u32[7 8 7 9] values: u64[70 80 0 90] present: u8[1 1 0 1] }
  structure: 3 bind { name: "version" member: 1 }; structure: 3 bind { name: "gone" member: 1 }
  structure: 3 bind { name: "version" member: 2 }; structure: 3 drop { name: "gone" }
  structure: 4 create { manager {} }
  structure: 4 diagram { order { top: u32[1] } variable_count: 2 nodes: u32[0 0 1] continued: true }
  structure: 4 diagram { nodes: u32[1 0 2] members: u64[3 4] edges: u32[5 2] }
  structure: 4 bind { name: "nand" member: 3 }; structure: 4 forget { members: u64[4] }
  structure: 4 manager_settings { variable_count: 3 order { top: u32[2] } auto_sift: true named: u32[0] names: "x" grouped: u32[1] groups: u32[5] }
  structure: 5 create { selection { key_type: ELEMENT_TYPE_I32 cells: 3 } }; structure: 6 create { grid { width: 2 height: 1 } }
  structure: 5 rows { columns: u32[4 -4] }; structure: 6 rows { columns: u8[1 1] }; structure: 5 rows { columns: u32[0] }
  structure: 7 create { graph { vertices: 2 arcs: 1 } }; structure: 7 rows { columns: u32[0] columns: u32[1] columns: u64[6] }
  structure: 5 bind { name: "selection" }; structure: 6 bind { name: "grid" }; structure: 7 bind { name: "graph" }
  structure: 8 create { array {} }; structure: 9 create { array {} }; structure: 9 forget {}
)";

class ReplayTest : public ImageTest {
 protected:
  ReplayTest() : ImageTest({.memory_bytes = 256 << 20}) {}

  // Each case is the text of some records and a pattern for the message. They follow `start`, and a
  // sound structure whose name must not be bound.
  void ExpectRefusals(const std::string& start,
                      const std::vector<std::pair<std::string, const char*>>& cases) const {
    for (const auto& [text, told] : cases) {
      const absl::Status status =
          Load(target,
               FileOf(ParseRecords(absl::StrCat(
                   "structure: 99 create { array {} }; structure: 99 bind { name: 'sound' }\n",
                   start, "\n", text))))
              .status();
      EXPECT_THAT(std::string(status.message()), ContainsRegex(told)) << text;
      EXPECT_NE(ReasonOf(status), Reason::kUnspecified) << text;
      if (status.ok()) {
        for (const NameInfo& info : Must(target.List())) Must(target.Drop(info.name));
      }
    }
    ExpectEmpty(target);
  }

  const Client target = In("target");
};

TEST_F(ReplayTest, EachEffectMeansWhatTheFormatSays) {
  ASSERT_EQ(Must(Load(target, FileOf(ParseRecords(kEveryEffect)))), 7);
  const auto entries = Must(Must(Queue<uint32_t>::Open(target, "queue")).Peek(99));
  EXPECT_THAT(entries.keys, ElementsAre(2, 3, 4, 5, 6, 7, 99));
  EXPECT_THAT(entries.payloads, ElementsAre(22, 30, 1, 50, 1, 70, 0));
  EXPECT_THAT(Must(Must(Vector<uint8_t>::Open(target, "vector")).Read()), ElementsAre(0, 1, 0, 3));
  const OpenedArray array = Must(Array::Open(target, "version"));
  EXPECT_THAT(Must(array.array.Lookup(array.version, {7, 8, 9})).values, ElementsAre(0, 80, 90));
  const OpenedBdd nand = Must(BddManager::Open(target, "nand"));
  EXPECT_THAT(Must(nand.manager.Evaluate(nand.function, {0, 1}, {0, 0, 0, 1, 1, 0, 1, 1})),
              ElementsAre(1, 1, 1, 0));
  EXPECT_THAT(Must(nand.manager.Order()), ElementsAre(2, 0, 1));
  EXPECT_THAT(Must(nand.manager.Names()), ElementsAre("x", "", ""));
  EXPECT_THAT(Must(Must(Selection<int32_t>::Open(target, "selection")).Select({0, 1, 2})),
              ElementsAre(-4, 0, 4));
  EXPECT_THAT(Must(Must(Graph::Open(target, "graph")).Distances(0)).distances, ElementsAre(0, 6));
  EXPECT_THAT(Must(Must(Grid::Open(target, "grid")).Lengths(0, 1)), ElementsAre(1));
}

TEST_P(TunedImageTest, RandomQueueEffectsAgreeWithAModel) {
  using Entries = std::multiset<std::pair<uint64_t, uint64_t>>;
  std::mt19937_64 random(1);
  Entries queued;
  std::map<uint64_t, Entries> claims;
  std::string text = "create { queue { key_type: ELEMENT_TYPE_U64 } }; bind { name: 'queue' }\n";
  for (uint64_t step = 1; step <= 1500; ++step) {
    const uint64_t claim = random() % 2 == 0 ? 0 : step;
    const auto some_claim = claims.lower_bound(random() % step);
    const uint64_t ended = some_claim == claims.end() ? step : some_claim->first;
    if (const uint64_t choice = random() % 100; choice < 50) {
      std::string keys, payloads;
      for (uint64_t rows = 1 + random() % 12; rows > 0; --rows) {
        const auto [key, payload] = *queued.emplace(random() % 1000, random() % 3);
        absl::StrAppend(&keys, " ", key);
        absl::StrAppend(&payloads, " ", payload);
      }
      absl::StrAppend(&text, "queue_insert { keys: u64[", keys, "] payloads: u64[", payloads,
                      "] }");
    } else if (choice < 80) {
      const uint64_t count = step == 700 ? UINT64_MAX : random() % 12;
      for (uint64_t i = 0; i < count && !queued.empty(); ++i) {
        auto first = queued.extract(queued.begin());
        if (claim != 0) claims[claim].insert(std::move(first));
      }
      absl::StrAppend(&text, "queue_delete { count: ", count, " claim: ", claim, " }");
    } else if (choice < 99) {
      if (choice < 90) queued.merge(claims[ended]);
      claims.erase(ended);
      absl::StrAppend(&text, choice < 90 ? "queue_return" : "queue_acknowledge",
                      " { claim: ", ended, " }");
    } else {
      const uint64_t after = 800 + random() % 200;
      queued.erase(queued.lower_bound({after + 1, 0}), queued.end());
      absl::StrAppend(&text, "queue_discard { after: u64[", after, "] }");
    }
    text += random() % 3 == 0 ? "\n" : ";";
  }
  for (auto& [claim, entries] : claims) queued.merge(entries);

  Must(Load(client, FileOf(ParseRecords(text))));
  const auto got = Must(Must(Queue<>::Open(client, "queue")).DeleteMin(queued.size() + 1));
  ASSERT_EQ(got.keys.size(), queued.size());
  size_t row = 0;
  for (const auto& entry : queued) {
    ASSERT_EQ(std::pair(got.keys[row], got.payloads[row]), entry) << row;
    ++row;
  }
}

TEST_F(ReplayTest, BadStructuresAndNamesAreRefused) {
  ExpectRefusals(
      "",
      {{"create {}", "offset [0-9]+: structure 1: it is of no kind"},
       {"structure: 0 create { array {} }", "id is 0"},
       {"structure: 99 create { array {} }", "in use"},
       {"structure: 99", "cannot apply to an array"},
       {"bind { name: 'a' }", "has not been created"},
       {"queue_delete { count: 1 }", "has not been created"},
       {"create { array {} }; forget {}; bind { name: 'a' }", "has ended"},
       {"create { array {} }; bind { name: 'a' }; drop { name: 'a' }\nbind { name: 'b' }",
        "has ended"},
       {"create { array {} }; bind {}", "is empty"},
       {"create { array {} }; bind { name: 'a\\033[2J' }", "control character"},
       {"create { array {} }; bind { name: 'a\\377' }", "cannot be parsed"},
       {"create { array {} }; bind { name: '" + std::string(256, 'n') + "' }", "limit name_bytes"},
       {"create { array {} }; drop { name: 'sound' }", "does not have the name \"sound\""},
       {"create { array {} }; forget { members: u8[1] }", "column members has 1 bytes"}});
}

TEST_F(ReplayTest, BadQueuesAndVectorsAreRefused) {
  ExpectRefusals(
      "", {{"create { queue {} }", "element type 0"},
           {"create { queue { key_type: ELEMENT_TYPE_U8 } }", "key"},
           {"create { queue { key_type: ELEMENT_TYPE_U64 payload_bytes: 257 } }", "256"},
           {"create { vector { length: 1 } }", "element type 0"},
           {"create { vector { type: ELEMENT_TYPE_U8 length: 1000000000000 } }", "memory"},
           {"create { vector { type: ELEMENT_TYPE_U64 length: 0x2000000000000001 } }", "memory"},
           {"create { vector { type: ELEMENT_TYPE_U8 length: 0xFFFFFFFFFFFFFFFF } }", "memory"}});
  ExpectRefusals(
      "create { queue { key_type: ELEMENT_TYPE_F32 } }; bind { name: 'q' }",
      {{"queue_insert { keys: u8[1 2 3] }", "column keys has 3 bytes"},
       {"queue_insert { keys: u32[1 2] payloads: u32[1 2 3] }", "column payloads has 12 bytes"},
       {"queue_insert { keys: u32[1] payloads: u8[1] }", "column payloads has 1 bytes"},
       {"queue_insert { keys: u32[0x7FC00000] }", "NaN"},
       {"queue_insert { keys: u32[0x7FC00000] claim: 1 }", "NaN"},
       {"queue_discard {}", "column after"},
       {"queue_discard { after: u32[0x7FC00000] }", "NaN"},
       {"vector_write {}", "cannot apply to a queue"},
       {"bind { name: 'm' member: 1 }", "only arrays and BDD managers have members"}});
  ExpectRefusals("create { vector { type: ELEMENT_TYPE_U32 length: 2 } }",
                 {{"vector_write { values: u8[1] }", "column values"},
                  {"vector_write { offset: 1 values: u32[1 2] }", "pass the end"},
                  {"vector_write { offset: 0xFFFFFFFFFFFFFFFF values: u32[1 2] }", "pass the end"},
                  {"rows {}", "cannot apply to a vector"}});
}

TEST_F(ReplayTest, BadSelectionsGraphsAndGridsAreRefused) {
  ExpectRefusals(
      "",
      {{"create { selection { key_type: ELEMENT_TYPE_U8 } }", "key"},
       {"create { selection { key_type: ELEMENT_TYPE_U64 cells: 0x2000000000000000 } }", "memory"},
       {"create { graph { vertices: 1 arcs: 0x4000000000000000 } }", "memory"},
       {"create { graph { vertices: 0xFFFFFFFF } }", "memory|vertices"},
       {"create { grid { width: 0xFFFFFFFF height: 0xFFFFFFFF } }", "memory"},
       {"create { grid { width: 0 height: 5 } }", "grid|width"}});
  ExpectRefusals(
      "create { selection { key_type: ELEMENT_TYPE_F32 cells: 2 } }",
      {{"rows { columns: u32[1] }; bind { name: 's' }", "named before its last row"},
       {"rows { columns: u32[1 2 3] }", "more than its 2 rows"},
       {"rows { columns: u32[1 2] }; rows { columns: u32[3] }", "has had all of its 2 rows"},
       {"rows { columns: u8[1 2 3 4 5] }", "has 5 bytes"},
       {"rows {}", "1 columns, not 0"},
       {"rows { columns: u32[1 0x7FC00000] }", "NaN"},
       {"queue_delete {}", "cannot apply to a selection"}});
  ExpectRefusals("create { graph { vertices: 2 arcs: 1 } }",
                 {{"rows { columns: u32[0] columns: u32[1] }", "3 columns, not 2"},
                  {"rows { columns: u32[0] columns: u32[1] columns: u32[1] }", "has 4 bytes"},
                  {"rows { columns: u32[2] columns: u32[1] columns: u64[1] }", "tails"},
                  {"rows { columns: u32[0] columns: u32[0xFFFFFFFF] columns: u64[1] }", "heads"}});
}

TEST_F(ReplayTest, BadVersionsAreRefused) {
  ExpectRefusals(
      "create { array {} }; array_versions { members: u64[1] bases: u64[0] counts: u32[0] }",
      {{"array_versions { members: u32[2] }", "column members"},
       {"array_versions { members: u64[2] counts: u32[0] }", "column bases"},
       {"array_versions { members: u64[2] bases: u64[1] }", "column counts"},
       {"array_versions { members: u64[2] bases: u64[1] counts: u32[0xFFFFFFFF] }",
        "column indices"},
       {"array_versions { members: u64[2] bases: u64[1] counts: u32[1] indices: u32[1] }",
        "column values"},
       {"array_versions { members: u64[2] bases: u64[1] counts: u32[1] indices: u32[1] values: "
        "u64[1] }",
        "column present"},
       {"array_versions { members: u64[0] bases: u64[1] counts: u32[0] }", "id is 0"},
       {"array_versions { members: u64[2 3] bases: u64[3 2] counts: u32[0 0] }", "no member 3"},
       {"bind { name: 'v' member: 1 }; array_versions { members: u64[1] bases: u64[1] counts: "
        "u32[0] }",
        "has a name, and cannot change"},
       {"bind { name: 'v' member: 2 }", "no member 2"},
       {"forget { members: u64[1] }; bind { name: 'v' member: 1 }", "no member 1"},
       {"diagram {}", "cannot apply to an array"}});
}

TEST_F(ReplayTest, BadManagersAreRefused) {
  ExpectRefusals(
      "create { manager {} }; manager_settings { variable_count: 3 }; bind { name: 'm' }",
      {{"manager_settings { variable_count: 0xFFFFFFFF }", "limit bdd_variables"},
       {"manager_settings { order { top: u32[3] } }", "variable 3, but the manager has 3"},
       {"manager_settings { order { top: u32[1 1] } }", "variable 1 twice"},
       {"manager_settings { named: u32[0] }", "column named"},
       {"manager_settings { named: u32[3] names: 'x' }", "variable 3"},
       {"manager_settings { named: u32[0 1] names: 'x' names: 'x' }", "\"x\""},
       {"manager_settings { named: u32[0] names: '" + std::string(4097, 'x') + "' }",
        "limit bdd_name_bytes"},
       {"manager_settings { grouped: u32[0] }", "column groups"},
       {"diagram { nodes: u32[0 0 1] }", "first part has no order"},
       {"diagram { order {} nodes: u32[0 0] }", "column nodes"},
       {"diagram { order {} nodes: u32[3 0 1] }", "tests variable 3"},
       {"diagram { order {} nodes: u32[0 0 2] }", "node 1, which has yet to come"},
       {"diagram { order {} members: u64[1] edges: u32[0xFFFFFFFF] }", "yet to come"},
       {"diagram { order {} members: u64[1] }", "column edges"},
       {"diagram { order {} members: u64[0] edges: u32[1] }", "id is 0"},
       {"diagram { order {} nodes: u32[0 0 1 1 0 2] }", "node 2 is not above its child 1"},
       {"diagram { order { top: u32[2] } nodes: u32[2 0 1] continued: true }\ndiagram { nodes: "
        "u32[0 2 1] }",
        "node 2 is not above"},
       {"diagram { order {} nodes: u32[0 0 1] }; diagram { members: u64[1] edges: u32[2] }",
        "no order"},
       {"array_versions {}", "cannot apply to a BDD manager"}});
}

TEST_F(ReplayTest, WhatOnlyANewerReleaseOrADataDirectoryHoldsIsRefused) {
  const auto refusal = [&](const std::function<void(Record&)>& change) {
    std::vector<Record> records = ParseRecords(kEveryEffect);
    change(records.front());
    const absl::Status status = Load(target, FileOf(records)).status();
    return absl::StrCat(ReasonFor(status), " ", status.message());
  };
  const auto queue = [](Record& record) {
    return record.mutable_effects(0)->mutable_create()->mutable_queue();
  };
  EXPECT_THAT(
      refusal([&](Record& record) {
        queue(record)->GetReflection()->MutableUnknownFields(queue(record))->AddVarint(9, 1);
      }),
      ContainsRegex("UNSUPPORTED offset 28: .*newer release"));
  EXPECT_THAT(refusal([&](Record& record) {
                queue(record)->set_key_type(static_cast<server::records::ElementType>(8));
              }),
              ContainsRegex("UNSUPPORTED offset 28: .*newer release"));
  EXPECT_THAT(refusal([](Record& record) { record.add_receipts(); }), HasSubstr("data directory"));
  EXPECT_THAT(refusal([](Record& record) { record.mutable_checkpoint(); }),
              HasSubstr("data directory"));
  ExpectEmpty(target);
}

// Checksums stop chance damage, so these files are given sound ones.
TEST_F(ReplayTest, AScrambledFileIsLoadedOrRefusedWholeAndWhatIsLoadedCanBeSaved) {
  const std::vector<Record> sound = ParseRecords(kEveryEffect);
  std::mt19937_64 random(1);
  std::map<bool, int> outcomes;
  while (outcomes[true] + outcomes[false] < 120) {
    std::vector<Record> records = sound;
    Record& victim = records[random() % records.size()];
    std::string bytes = victim.SerializeAsString();
    bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    if (!victim.ParseFromString(bytes)) continue;
    if (random() % 4 == 0) std::swap(victim, records[random() % records.size()]);

    const absl::StatusOr<uint64_t> names = Load(target, FileOf(records));
    ++outcomes[names.ok()];
    const std::vector<NameInfo> bound = Must(target.List());
    ASSERT_EQ(bound.size(), names.value_or(0)) << names.status();
    if (names.ok()) {
      EXPECT_EQ(Must(Load(target, Saved(target), /*overwrite=*/true)), *names);
    } else {
      EXPECT_NE(ReasonOf(names.status()), Reason::kUnspecified) << names.status();
    }
    for (const NameInfo& info : bound) Must(target.Drop(info.name));
  }
  EXPECT_GT(std::min(outcomes[true], outcomes[false]), 10);
  ExpectEmpty(target);
}

}  // namespace
}  // namespace hearth::images_test
