// Handles, names and namespaces.
#include <future>

#include "absl/strings/str_join.h"
#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

constexpr char kLookup[] = "array_lookup { array #$0 versions u[$1] indices u[1] }";

// The page's names, with `...` if more follow.
std::string Names(const v1::ListResponse& page) {
  std::vector<std::string> names;
  for (const v1::NameInfo& info : page.names()) names.push_back(info.name());
  if (page.more()) names.emplace_back("...");
  return absl::StrJoin(names, " ");
}

TEST(HandleTest, AReleasedHandleIsNeverTakenForANewerOne) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto old = peer.Do(
      "array_create {}; queue_create {}; release { handles @1 };"
      "array_delete { array @0 versions @0.1 }");
  for (int round = 0; round < 20; ++round) {
    peer.Do("queue_create {}; array_empty { array #$0 }", old[0]);
    EXPECT_EQ(peer.Run("queue_size { queue #$0 }", old[2]), "STALE_HANDLE@0");
    EXPECT_EQ(peer.Run(kLookup, old[0], old[1]), "STALE_HANDLE@0");
  }
  EXPECT_THAT(peer.message(), HasSubstr("row 0 of column versions"));
}

TEST(HandleTest, ABatchWithAStaleHandleReleasesNone) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made = peer.Do("array_create {}");
  EXPECT_EQ(peer.Run("release { handles u[$0,0] }", made[0]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run("array_delete { array #$0 versions u[$1,0] }", made[0], made[1]),
            "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run(kLookup, made[0], made[1]), "u[0] u[0]");
  EXPECT_EQ(peer.Run("release { handles u[$0,$0] }", made[0]), "-");
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
}

TEST(HandleTest, RefusesThoseOfAnotherLeaseOrStructure) {
  const TestDaemon daemon;
  Peer peer(daemon);
  Peer other(daemon);
  const auto made = peer.Do("array_create {}; array_create {}; bind { name: 'a' structure @0 }");
  const uint64_t opened = other.One("open { name: 'a' }");
  EXPECT_EQ(other.Run("array_empty { array #$0 }", made[0]), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("release { handles u[$0] }", made[0]), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run(kLookup, opened, made[1]), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("array_delete { array &a versions u[$0] }", made[1]), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("bind { name: 'v' structure &a member u[$0] }", made[1]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run(kLookup, made[2], made[1]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run(kLookup, made[0], made[0]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run(kLookup, made[1], made[1]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run(kLookup, made[0], made[1]), "u[0] u[0]");
}

TEST(HandleTest, RefusesThoseOfAnEarlierBoot) {
  constexpr char kMake[] = "array_create {}; bind { name: 'a' structure @0 }";
  std::optional<TestDaemon> daemon(std::in_place);
  Peer before(*daemon);
  const auto old = before.Do(kMake);
  const std::string boot_id = before.Info().boot_id();
  daemon.emplace();
  Peer peer(*daemon);
  const auto made = peer.Do(kMake);
  EXPECT_NE(peer.Info().boot_id(), boot_id);
  EXPECT_EQ(peer.Run(kLookup, old[0], made[1]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run(kLookup, made[0], old[1]), "STALE_HANDLE@0");
  EXPECT_EQ(peer.Run("bind { name: 'a' structure &a if_revision: $0 }", old[2]), "NAME_CONFLICT@0");
  EXPECT_EQ(peer.Run("lease: $0; open { name: 'a' }", before.lease()), "LEASE_LOST");
}

TEST(HandleTest, HandlesToMembersGoWithTheLastHandleToTheirStructure) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made = peer.Do(
      "bdd_create { variable_count: 2 }; discard bind { name: 'm' structure @0 };"
      "open { name: 'm' }; bdd_variables { manager @0 variables u[1] }");
  constexpr char kReleaseAndCount[] =
      "release { handles u[$0] }; bdd_collect { manager &m };"
      "bdd_node_count { manager &m functions u[$1] }";
  EXPECT_EQ(peer.Run(kReleaseAndCount, made[0], made[2]), "-; u[1]; u[1]");
  EXPECT_EQ(peer.Run(kReleaseAndCount, made[1], made[2]), "-; u[0]; STALE_HANDLE@2");
}

TEST(HandleTest, MembersMadeThroughANameBelongToTheLease) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do("discard array_create {}; bind { name: 'a' structure @0 }");
  const uint64_t version = peer.One("array_empty { array &a }");
  EXPECT_EQ(peer.Run("array_lookup { array &a versions u[$0] indices u[1] }", version),
            "u[0] u[0]");
}

TEST(NameTest, OpenGivesHandlesOfTheCallersOwnWhichOutliveTheName) {
  const TestDaemon daemon;
  Peer peer(daemon);
  Peer other(daemon);
  const uint64_t revision = peer.One(
      "discard queue_create { key_type: ELEMENT_TYPE_F32 }; bind { name: 'q' structure @0 };"
      "queue_insert { queue &q keys d[1.5] }");
  const v1::Results opened = other.Succeed(other.Program("open { name: 'q' }"));
  const v1::NameInfo& info = opened.results(0).name();
  EXPECT_EQ(info.name(), "q");
  EXPECT_EQ(info.kind(), v1::STRUCTURE_KIND_QUEUE);
  EXPECT_EQ(info.element_type(), v1::ELEMENT_TYPE_F32);
  EXPECT_EQ(info.revision(), revision);
  EXPECT_EQ(info.memory_bytes(), peer.Info().memory_used_bytes());
  EXPECT_EQ(peer.List("").names(0).SerializeAsString(), info.SerializeAsString());
  const uint64_t handle = Numbers(opened).at(0);
  EXPECT_EQ(Show(opened), absl::Substitute("u[$0] u[]", handle));

  EXPECT_EQ(peer.Run("drop { name: 'q' }; drop { name: 'q' }"), "-; NAME_NOT_FOUND@1");
  EXPECT_EQ(other.Run("queue_peek { queue #$0 count: 1 }; release { handles u[$0] }", handle),
            "d[1.5] u[0]; -");
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
}

TEST(NameTest, BindReplacesANameOnlyAsItIsTold) {
  const TestDaemon daemon;
  Peer peer(daemon);
  constexpr char kBind[] = "discard queue_create {}; bind { name: 'q' structure @0 $0 }";
  const auto at = [](uint64_t revision) { return absl::StrCat("if_revision: ", revision); };
  EXPECT_EQ(peer.Try(kBind, at(0)), "NAME_CONFLICT@1");
  const uint64_t first = peer.One(kBind, "");
  peer.Do("queue_insert { queue &q keys u[1] }");
  for (const std::string& replace : {std::string(), std::string("overwrite: false"), at(0)}) {
    EXPECT_EQ(peer.Try(kBind, replace), "NAME_CONFLICT@1");
  }
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[1] u[0]");

  const uint64_t second = peer.One(kBind, at(first));
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[0] u[0]");
  EXPECT_EQ(peer.Try(kBind, at(first)), "NAME_CONFLICT@1");
  peer.Do("drop { name: 'q' }");
  peer.Do(kBind, "overwrite: true");
  peer.Do(kBind, "overwrite: true");
  EXPECT_EQ(peer.Try(kBind, at(first)), "NAME_CONFLICT@1");
  EXPECT_EQ(peer.Try(kBind, at(second)), "NAME_CONFLICT@1");
}

TEST(NameTest, CompareAndSwapLosesNoUpdateAmongRivals) {
  constexpr int kClients = 4;
  constexpr int kIncrements = 25;
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do("array_create {}; bind { name: 'n' structure @0 member @0.1 }");
  constexpr char kRead[] =
      "open { name: 'n' }; array_lookup { array @0 versions @0.1 indices u[0] }";
  std::vector<std::future<void>> rivals(kClients);
  for (auto& rival : rivals) {
    rival = std::async(std::launch::async, [&] {
      Peer own(daemon);
      for (int won = 0; won < kIncrements;) {
        const v1::Results read = own.Succeed(own.Program(kRead));
        const auto seen = Numbers(read);
        const std::string verdict = own.Try(
            "discard array_update { array #$0 versions u[$1] indices u[0] values u[$2] };"
            "bind { name: 'n' structure #$0 member @0 if_revision: $3 }",
            seen[0], seen[1], seen[2] + 1, read.results(0).name().revision());
        ASSERT_THAT(verdict, ::testing::AnyOf("OK", "NAME_CONFLICT@1"));
        won += verdict == "OK";
      }
    });
  }
  for (auto& rival : rivals) rival.get();
  EXPECT_EQ(peer.Do(kRead).at(2), kClients * kIncrements);
}

TEST(NameTest, KeepsAVersionOrFunctionAlivePastItsLease) {
  const TestDaemon daemon;
  Peer maker(daemon);
  maker.Do(
      "array_create {}; array_update { array @0 versions @0.1 indices u[1] values u[42] };"
      "bind { name: 'version' structure @0 member @1 }; bdd_create { variable_count: 3 };"
      "bdd_variables { manager @3 variables u[0] }; bdd_variables { manager @3 variables u[1,2] };"
      "bind { name: 'function' structure @3 member @4 }; bind { name: 'm' structure @3 }");
  ASSERT_EQ(maker.Ask("CloseLease", "lease: $0", maker.lease()), "OK");

  Peer peer(daemon);
  EXPECT_EQ(peer.Run("discard open { name: 'version' };"
                     "array_lookup { array @0 versions @0.1 indices u[1] };"
                     "bdd_collect { manager &m }; discard open { name: 'function' };"
                     "bdd_model_count { manager @3 functions @3.1 }"),
            "-; u[42] u[1]; u[1]; -; t[4]");
  EXPECT_EQ(peer.Run("drop { name: 'function' }; bdd_collect { manager &m }; drop { name: 'm' };"
                     "drop { name: 'version' }"),
            "-; u[0]; -; -");
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
}

TEST(NameTest, AMemberIsOneVersionOrFunction) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Try("queue_create {}; bind { name: 'x' structure @0 member u[1] }"),
            "WRONG_TYPE@1");
  for (const char* values : {"u[]", "u[0,1]"}) {
    EXPECT_EQ(peer.Try("bdd_create {}; bdd_constants { manager @0 values $0 };"
                       "bind { name: 'x' structure @0 member @1 }",
                       values),
              "UNEQUAL_LENGTHS@2");
  }
  EXPECT_EQ(Names(peer.List("")), "");
}

TEST(NameTest, IsPrintableTextOfBoundedLength) {
  const TestDaemon daemon;
  Peer peer(daemon);
  constexpr char kBind[] = "queue_create {}; bind { name: '$0' structure @0 }";
  EXPECT_EQ(peer.Try(kBind, std::string(255, 'n')), "OK");
  EXPECT_EQ(peer.Try(kBind, "../a b/é\"{}"), "OK");
  EXPECT_EQ(peer.Try(kBind, std::string(256, 'n')), "LIMIT_EXCEEDED@1");
  EXPECT_THAT(peer.message(), HasSubstr("name_bytes"));
  EXPECT_EQ(peer.Try(kBind, ""), "INVALID_ARGUMENT@1");
  EXPECT_EQ(peer.Try(kBind, R"(a\033b)"), "INVALID_ARGUMENT@1");
  EXPECT_THAT(peer.message(), ::testing::Not(HasSubstr("\033")));
  // The message cuts this one short, and must still be UTF-8.
  EXPECT_EQ(peer.Try("open { name: '$0ééé' }", std::string(79, 'n')), "NAME_NOT_FOUND@0");
}

TEST(NameTest, ListGoesInByteOrderByPrefixAndInPages) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const char* name : {"b", "é", "a/2", "a", "B", "a/1", "a/3"}) {
    peer.Do("queue_create {}; bind { name: '$0' structure @0 }", name);
  }
  EXPECT_EQ(Names(peer.List("")), "B a a/1 a/2 a/3 b é");
  EXPECT_EQ(Names(peer.List("page_size: 3")), "B a a/1 ...");
  EXPECT_EQ(Names(peer.List("page_size: 4 after: 'a/1'")), "a/2 a/3 b é");
  EXPECT_EQ(Names(peer.List("prefix: 'a'")), "a a/1 a/2 a/3");
  EXPECT_EQ(Names(peer.List("prefix: 'a' after: 'a' page_size: 2")), "a/1 a/2 ...");
  EXPECT_EQ(Names(peer.List("prefix: 'a/' after: 'B' page_size: 3")), "a/1 a/2 a/3");
  EXPECT_EQ(Names(peer.List("prefix: 'a' after: 'b'")), "");
}

TEST(NameTest, APageHasAtMostTenThousand) {
  const TestDaemon daemon;
  Peer peer(daemon);
  v1::Program program = peer.Program("queue_create {}; discard bind { name: 'q' structure @0 }");
  for (int i = 0; i < 10'000; ++i) {
    *program.add_instructions() = program.instructions(1);
    program.mutable_instructions()->rbegin()->mutable_bind()->set_name(absl::StrCat(i));
  }
  peer.Succeed(program);
  for (const char* request : {"", "page_size: 4294967295"}) {
    const v1::ListResponse page = peer.List(request);
    EXPECT_EQ(page.names_size(), 10'000);
    EXPECT_TRUE(page.more());
  }
}

TEST(NamespaceTest, KeepsNamesLeasesAndHandlesApart) {
  const TestDaemon daemon;
  Peer plain(daemon);
  Peer other(daemon, {.spaces = {"default.2"}});
  const uint64_t queue = plain.One(
      "queue_create {}; bind { name: 'q' structure @0 }; queue_insert { queue @0 keys u[1] }");
  EXPECT_EQ(Peer(daemon, {.spaces = {"default"}}).Run("queue_size { queue &q }"), "u[1] u[0]");
  EXPECT_EQ(other.Run("queue_size { queue &q }"), "NAME_NOT_FOUND@0");
  EXPECT_EQ(other.Run("queue_size { queue #$0 }", queue), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("lease: $0; queue_size { queue #$1 }", plain.lease(), queue), "LEASE_LOST");
  for (const char* method : {"Cancel", "RenewLease", "CloseLease"}) {
    EXPECT_EQ(other.Ask(method, "lease: $0", plain.lease()), "NOT_FOUND");
  }
  other.Do("queue_create {}; bind { name: 'q' structure @0 }; bind { name: 'r' structure @0 }");
  EXPECT_EQ(Names(plain.List("")), "q");
  EXPECT_EQ(Names(other.List("")), "q r");
  EXPECT_EQ(plain.Run("queue_size { queue &q }"), "u[1] u[0]");
}

TEST(HandleTest, AReleasedArrayIsFreedWhateverWasReleasedBeforeIt) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (int round = 0; round < 30; ++round) {
    peer.Do("queue_create {}; release { handles @0 }");
    peer.Do(
        "array_create {}; array_update { array @0 versions @0.1 indices u[1] values u[2] };"
        "release { handles @0 }");
  }
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_memory_bytes") == 0; }));
}

TEST(HandleTest, ADiscardedOpenLeavesWhatWasMadeThroughTheName) {
  const TestDaemon daemon;
  Peer(daemon).Do("array_create {}; bind { name: 'a' structure @0 }");
  Peer peer(daemon);
  const uint64_t version = peer.One("array_empty { array &a }");
  peer.Do("discard open { name: 'a' }");
  EXPECT_EQ(peer.Run("array_lookup { array &a versions u[$0] indices u[1] }", version),
            "u[0] u[0]");
}

TEST(HandleTest, AnInstructionThatIsRefusedKeepsNoRoomForItsHandles) {
  const TestDaemon daemon({.limits = {.message_bytes = kMiB}});
  Peer peer(daemon);
  const uint64_t manager = peer.One("bdd_create { variable_count: 1 }");
  EXPECT_EQ(peer.Try("discard vector_create { type: ELEMENT_TYPE_U8 length: 1000000 };"
                     "bdd_constants { manager #$0 values { vector { vector @0 } } }",
                     manager),
            "LIMIT_EXCEEDED@1");
  EXPECT_LT(daemon.Metric("hearth_memory_bytes{kind=\"bdd\"}"), kMiB);
}

TEST(HandleTest, TheFunctionsOfManyDroppedNamesAreAllReleased) {
  constexpr int kNames = 1000;
  const TestDaemon daemon;
  Peer peer(daemon, kNoLease);
  peer.Do("bdd_create { variable_count: $0 }; bind { name: 'm' structure @0 }", kNames);
  for (int i = 0; i < kNames; ++i) {
    peer.Do(
        "bdd_variables { manager &m variables u[$0] }; bind { name: '$0' structure &m member @0 }",
        i);
  }
  EXPECT_EQ(peer.One("bdd_collect { manager &m }"), kNames);
  for (int i = 1; i < kNames; ++i) peer.Do("drop { name: '$0' }", i);
  EXPECT_EQ(peer.One("bdd_collect { manager &m }"), 1);
}

TEST(NamespaceTest, AnIllFormedHeaderFailsTheCall) {
  const TestDaemon daemon;
  const std::vector<std::string> headers[] = {
      {""}, {"a/b"}, {".."}, {std::string(64, 'n')}, {"one", "two"}};
  for (const auto& spaces : headers) {
    Peer peer(daemon, {.spaces = spaces, .lease_millis = std::nullopt});
    for (const char* method : {"Execute", "Stream", "List"}) {
      EXPECT_EQ(peer.Ask(method, ""), "INVALID_ARGUMENT") << method << " in " << spaces[0];
    }
  }
  EXPECT_EQ(Peer(daemon, {.spaces = {std::string(63, 'n')}}).Ask("List", ""), "OK");
}

}  // namespace
}  // namespace hearth::server_test
