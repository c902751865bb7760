// A namespace meets its own quota, and the others go on.
#include <deque>
#include <map>

#include "server/daemon.h"
#include "server/quota_text.h"
#include "tests/server/activity.h"
#include "tests/server/hearthd.h"

namespace hearth::server_test {
namespace {

// The namespace `tight` has a quota, and `ample` has none.
class QuotaTest : public ::testing::Test {
 protected:
  void Start(const server::Quota& quota) {
    daemon_.emplace(testing::DaemonOptions{.adjust = [&](server::DaemonOptions& options) {
      options.engine.quotas_by_namespace["tight"] = quota;
    }});
    tight_.emplace(*daemon_, PeerOptions{.spaces = {"tight"}});
    ample_.emplace(*daemon_, PeerOptions{.spaces = {"ample"}});
  }

  void ExpectExhausted(const v1::Results& results, const char* verdict, const char* quota) {
    EXPECT_EQ(Verdict(results), verdict);
    EXPECT_EQ(results.failure().code(), static_cast<int>(absl::StatusCode::kResourceExhausted));
    EXPECT_THAT(results.failure().message(), HasSubstr(quota));
  }

  v1::NamespaceActivity Used() { return ActivityIn(*ample_, "tight"); }

  std::optional<TestDaemon> daemon_;
  std::optional<Peer> tight_;
  std::optional<Peer> ample_;
};

TEST_F(QuotaTest, MemoryIsSharedByTheNamespacesLeasesAndComesBack) {
  Start({.memory_bytes = 8 * kMiB});
  constexpr char kSixMiB[] = "vector_create { type: ELEMENT_TYPE_U8 length: 6291456 }";
  const uint64_t vector = tight_->One(kSixMiB);
  EXPECT_EQ(Used().memory_bytes(), 6 * kMiB);
  Peer second(*daemon_, {.spaces = {"tight"}});
  ExpectExhausted(second.Execute(second.Program(kSixMiB)), "OUT_OF_MEMORY@0", "(quota memory)");
  for (int i = 0; i < 3; ++i) ample_->Do(kSixMiB);
  tight_->Do("release { handles u[$0] }", vector);
  EXPECT_EQ(second.Try(kSixMiB), "OK");
}

TEST_F(QuotaTest, AStructureStopsGrowingAtItAndKeepsItsEntries) {
  Start({.memory_bytes = 4 * kMiB});
  const auto handles =
      tight_->Do("queue_create {}; vector_create { type: ELEMENT_TYPE_U64 length: 20000 }");
  const v1::Program insert = tight_->Program(
      "queue_insert { queue #$0 keys { vector { vector #$1 } } }", handles[0], handles[1]);
  uint64_t size = 0;
  v1::Results results;
  while (size < 1'000'000 && !(results = tight_->Execute(insert)).has_failure()) size += 20'000;
  ExpectExhausted(results, "OUT_OF_MEMORY@0", "(quota memory)");
  EXPECT_GT(size, 0);
  EXPECT_LE(Used().memory_bytes(), 4 * kMiB);
  EXPECT_EQ(tight_->One("queue_size { queue #$0 }", handles[0]), size);
  EXPECT_EQ(tight_->Run("queue_delete_min { queue #$0 count: 1 }", handles[0]), "u[0] u[0]");
}

TEST_F(QuotaTest, HandlesAreCountedOverItsLeases) {
  Start({.handles = 3});
  constexpr char kTwo[] = "queue_create {}; queue_create {}";
  tight_->Do(kTwo);
  Peer second(*daemon_, {.spaces = {"tight"}});
  ExpectExhausted(second.Execute(second.Program(kTwo)), "LIMIT_EXCEEDED@1", "(quota handles)");
  EXPECT_EQ(Used().handles(), 3);
  for (int i = 0; i < 3; ++i) ample_->Do(kTwo);
  ASSERT_EQ(tight_->Ask("CloseLease", "lease: $0", tight_->lease()), "OK");
  EXPECT_TRUE(Eventually([&] { return Used().handles() == 1; }));
  EXPECT_EQ(second.Try(kTwo), "OK");
}

TEST_F(QuotaTest, QueuedBytesCoverRequestsAndKeptRepliesUntilTheyAreAcknowledged) {
  Start({.queued_bytes = kMiB});
  constexpr char kRead[] =
      "sequence: $0; discard vector_create { type: ELEMENT_TYPE_U8 length: 400000 };"
      "packed vector_read { slice { vector @0 } }";
  for (const int sequence : {1, 2}) tight_->Do(kRead, sequence);
  ExpectExhausted(tight_->Execute(tight_->Program(kRead, 3)), "OVERLOADED@1", "(quota queued)");
  EXPECT_GE(Used().queued_bytes(), 800'000);
  for (const int sequence : {1, 2, 3, 4}) ample_->Do(kRead, sequence);

  v1::Program large = tight_->Program("selection_create { keys U64[] }");
  auto& keys = *large.mutable_instructions(0)->mutable_selection_create()->mutable_keys();
  keys.mutable_packed()->set_data(std::string(400'000, 0));
  ExpectExhausted(tight_->Execute(large), "OVERLOADED", "(quota queued)");

  ASSERT_EQ(tight_->Ask("RenewLease", "lease: $0 received_through: 3", tight_->lease()), "OK");
  EXPECT_TRUE(Eventually([&] { return Used().queued_bytes() == 0; }));
  EXPECT_EQ(Verdict(tight_->Execute(large)), "OK");
}

TEST_F(QuotaTest, ClientsThatDoNotReadFillOnlyTheirOwnNamespace) {
  Start({.queued_bytes = 20 * kMiB});
  constexpr char kName[] =
      "vector_create { type: ELEMENT_TYPE_U8 length: 8388608 }; bind { name: 'v' structure @0 }";
  constexpr char kRead[] = "packed vector_read { slice { vector &v } }";
  tight_->Do(kName);
  ample_->Do(kName);
  std::deque<Peer> deaf;
  std::deque<Call> streams;
  for (int client = 0; client < 4; ++client) {
    const Peer& peer = deaf.emplace_back(*daemon_, PeerOptions{.spaces = {"tight"}});
    Call& stream = streams.emplace_back(peer, "Stream");
    for (int i = 0; i < 20; ++i) stream.Send(peer.Program(kRead));
  }
  EXPECT_TRUE(Eventually([&] { return daemon_->Metric("hearth_errors_total") > 0; }));
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(ample_->Try(kRead), "OK");
    EXPECT_LE(Used().queued_bytes(), 20 * kMiB);
  }
  streams.clear();
  EXPECT_TRUE(Eventually([&] { return Used().queued_bytes() == 0; }));
  EXPECT_EQ(tight_->Try(kRead), "OK");
}

TEST(NamespaceLimitTest, OneThatHoldsNothingMakesWayAndLeavesNothingBehind) {
  const TestDaemon daemon({.limits = {.namespaces = 2}, .adjust = [](server::DaemonOptions& all) {
                             all.engine.quotas_by_namespace["b"].handles = 1;
                           }});
  const auto in = [&](const char* space) {
    return Peer(daemon, {.spaces = {space}, .lease_millis = std::nullopt});
  };
  for (const char* space : {"a", "b"})
    in(space).Do("queue_create {}; bind { name: 'q' structure @0 }");
  Peer third = in("c");
  EXPECT_EQ(third.Ask("Info", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(third.message(), HasSubstr("(limit namespaces)"));
  in("b").Do("drop { name: 'q' }");
  ASSERT_TRUE(Eventually([&] { return third.Ask("Info", "") == "OK"; }));
  third.Do("queue_create {}; queue_create {}; bind { name: 'q' structure @0 }");
  EXPECT_EQ(ActivityIn(third, "c").programs(), 1);
  EXPECT_EQ(in("a").Try("open { name: 'q' }"), "OK");
}

TEST(NamespaceLimitTest, OneLeavesAQuarterOfTheLeases) {
  const TestDaemon daemon({.limits = {.leases = 8}});
  Peer greedy(daemon, {.spaces = {"greedy"}});
  for (int count = 1; count < 6; ++count) ASSERT_EQ(greedy.Ask("OpenLease", ""), "OK");
  EXPECT_EQ(greedy.Ask("OpenLease", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(greedy.message(), HasSubstr("6 leases are open in this namespace"));

  Peer other(daemon, {.spaces = {"other"}});
  EXPECT_EQ(other.Ask("OpenLease", ""), "OK");
  EXPECT_EQ(other.Ask("OpenLease", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(other.message(), HasSubstr("8 leases are open (limit leases)"));

  // A place comes back whether its lease is closed or runs out.
  ASSERT_EQ(greedy.Ask("CloseLease", "lease: $0", greedy.lease()), "OK");
  EXPECT_EQ(greedy.Ask("OpenLease", "duration_millis: 100"), "OK");
  EXPECT_TRUE(Eventually([&] { return greedy.Ask("OpenLease", "") == "OK"; }));
}

TEST(NamespaceLimitTest, OneLeavesAQuarterOfTheCalls) {
  const TestDaemon daemon({.limits = {.calls = 8}});
  Peer greedy(daemon, {.spaces = {"greedy"}});
  Peer other(daemon, {.spaces = {"other"}});
  std::deque<Call> streams;
  const auto open = [&](const Peer& peer, int count) {
    for (int i = 0; i < count; ++i) {
      Call& stream = streams.emplace_back(peer, "Stream");
      stream.Send(peer.Program(""));
      EXPECT_EQ(Verdict(stream.Reply()), "OK");
    }
  };
  open(greedy, 6);
  EXPECT_EQ(greedy.Ask("Execute", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(greedy.message(), HasSubstr("6 calls are in progress in this namespace"));
  EXPECT_EQ(greedy.Ask("RenewLease", "lease: $0", greedy.lease()), "OK");

  open(other, 2);
  EXPECT_EQ(other.Ask("Execute", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(other.message(), HasSubstr("8 calls are in progress (limit calls)"));
  streams.pop_front();
  EXPECT_TRUE(Eventually([&] { return greedy.Ask("Execute", "") == "OK"; }));
}

TEST(QuotaFlagTest, ANamespaceInheritsWhatItDoesNotSet) {
  const Hearthd daemon({.more = {"--quota", "big:memory=32MiB, Handles=none", "--quota",
                                 "memory=8MiB,handles=10,queued=1MB"}});
  using Quotas = std::map<std::string, uint64_t>;
  const auto quotas = [&](const char* space) {
    const v1::InfoResponse info = Peer(daemon.address(), {.spaces = {space}}).Info();
    return Quotas(info.quotas().begin(), info.quotas().end());
  };
  EXPECT_EQ(quotas("any"), (Quotas{{"memory", 8 * kMiB}, {"handles", 10}, {"queued", 1'000'000}}));
  EXPECT_EQ(quotas("big"), (Quotas{{"memory", 32 * kMiB}, {"queued", 1'000'000}}));
}

TEST(QuotaFlagTest, RefusesWhatItCannotRead) {
  for (const char* text : {"", "memory", "memory=", "disk=1", "memory=lots", "handles=1KiB",
                           "handles=-1", "memory=1,", ":memory=1", "a b:memory=1", "a:"}) {
    server::EngineOptions options;
    EXPECT_TRUE(absl::IsInvalidArgument(server::ParseQuotas({text}, options))) << text;
  }
  ExpectRefusal({.more = {"--quota", "disk=1"}}, 2, "--quota: \"disk=1\" is not memory=SIZE");
}

}  // namespace
}  // namespace hearth::server_test
