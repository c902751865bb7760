// What an operator sees of clients: Activity and its jobs, the log, and the metrics.
#include <algorithm>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "server/daemon.h"
#include "server/log.h"
#include "tests/server/activity.h"
#include "tests/server/endless_build.h"
#include "tests/server/hearthd.h"

namespace hearth::server_test {
namespace {

TEST(ActivityTest, CountsEachNamespacesWorkAndHoldings) {
  const TestDaemon daemon;
  Peer second(daemon, {.spaces = {"b"}});
  Peer first(daemon, {.spaces = {"a"}});
  second.Do("vector_create { type: ELEMENT_TYPE_U8 length: 4096 }");
  const uint64_t queue = first.One("queue_create {}");
  const uint64_t rows = ActivityIn(first, "a").rows();
  first.Try("queue_insert { queue #$0 keys u[1,2,3] }; open { name: 'absent' }", queue);

  const v1::ActivityResponse response = ActivityFor(first);
  ASSERT_EQ(response.namespaces_size(), 2);
  const v1::NamespaceActivity& a = response.namespaces(0);
  const v1::NamespaceActivity& b = response.namespaces(1);
  EXPECT_EQ(a.name() + b.name(), "ab");
  EXPECT_EQ(a.programs(), 2);
  EXPECT_EQ(a.instructions(), 2);
  EXPECT_EQ(a.rows(), rows + 3);
  EXPECT_GT(a.running_nanos(), 0);
  EXPECT_EQ(a.handles(), 1);
  EXPECT_EQ(a.jobs_size(), 0);
  EXPECT_EQ(b.memory_bytes(), 4096);
  EXPECT_EQ(a.memory_bytes() + b.memory_bytes(), first.Info().memory_used_bytes());
}

TEST(ActivityTest, ListsARunningJobWhichAnotherClientCanCancel) {
  const TestDaemon daemon;
  Peer builder(daemon, kNoLease);
  Peer watcher(daemon);
  MakeDeepManager(builder);
  Call build(builder, "Execute");
  build.Send(
      Endless(builder.Program("discard open { name: 'm' }; bdd_build { manager &m };"
                              "drop { name: 'm' }")));
  const v1::Job job = AwaitJob(watcher, "bdd_build");
  EXPECT_EQ(job.instruction(), 1);
  EXPECT_EQ(job.instructions(), 3);
  EXPECT_FALSE(job.atomic());
  EXPECT_GE(job.age_micros(), 1000);

  EXPECT_EQ(watcher.Ask("Cancel", "job: $0", job.id() + 1), "NOT_FOUND");
  EXPECT_EQ(watcher.Ask("Cancel", "job: $0 sequence: 1", job.id()), "INVALID_ARGUMENT");
  EXPECT_EQ(watcher.Ask("Cancel", "job: $0", job.id()), "OK");
  const v1::Results results = build.Reply();
  EXPECT_EQ(Show(results), "-; CANCELLED@1");
  EXPECT_THAT(results.failure().message(), HasSubstr(absl::StrCat("as job ", job.id())));
  EXPECT_EQ(ActivityIn(watcher).jobs_size(), 0);
  EXPECT_EQ(watcher.Ask("Cancel", "job: $0", job.id()), "NOT_FOUND");
  EXPECT_EQ(watcher.Run("bdd_collect { manager &m }"), "u[0]");
}

TEST(ActivityTest, AClientThatVanishesInMidJobLeavesOnlyWhatItNamed) {
  const TestDaemon daemon;
  Peer watcher(daemon);
  {
    Peer client(daemon, kNoLease);
    v1::Program program = Endless(client.Program(
        "vector_create { type: ELEMENT_TYPE_U8 length: 4096 }; bind { name: 'v' structure @0 };"
        "sequence: 1; queue_create {}; bdd_create { variable_count: $0 }; bdd_build { manager @3 }",
        kEndlessVariables));
    Call stream(client, "Stream");
    program.set_lease(client.OpenLease(2000).lease());
    stream.Send(program);
    AwaitJob(watcher, "bdd_build");
    EXPECT_EQ(ActivityIn(watcher).handles(), 3);
  }
  EXPECT_TRUE(Eventually([&] {
    const v1::NamespaceActivity left = ActivityIn(watcher);
    return left.jobs().empty() && left.handles() == 0 && left.queued_bytes() == 0 &&
           left.memory_bytes() == 4096;
  })) << ActivityIn(watcher).DebugString();
  EXPECT_EQ(daemon.Metric("hearth_leases_expired_total"), 1);
}

TEST(MetricLabelsTest, DoNotGrowWithNamespacesNamesOrHandles) {
  const TestDaemon daemon;
  const auto series_after = [&](int first, int last) {
    for (int i = first; i <= last; ++i) {
      Peer peer(daemon, {.spaces = {absl::StrCat("chosen", i)}});
      EXPECT_EQ(peer.Try("queue_create {}; bind { name: 'chosen\"}$0' structure @0 };"
                         "open { name: 'chosen$0' }",
                         i),
                "NAME_NOT_FOUND@2");
    }
    const std::string text = daemon.daemon().MetricsText();
    EXPECT_EQ(text.find("chosen"), std::string::npos);
    return std::ranges::count(text, '\n');
  };
  const auto series = series_after(0, 0);
  EXPECT_EQ(series_after(1, 30), series);
}

TEST(DaemonLogTest, TellsOfTheStartSlowProgramsAndTheStop) {
  Hearthd daemon({.memory = "256MiB", .more = {"--slow-request", "0.05"}});
  Peer peer(daemon.address(), {.spaces = {"slow"}});
  MakeDeepManager(peer);
  peer.Do("queue_create {}; queue_delete_min { queue @0 count: 1 wait_micros: 500000 }");
  EXPECT_EQ(Verdict(peer.Execute(Endless(peer.Program(
                "timeout_micros: 200000; bdd_build { manager &m }; bdd_order { manager &m }")))),
            "DEADLINE_EXCEEDED@0");
  ASSERT_EQ(daemon.Stop(SIGTERM).status, 0);

  for (const char* event : {"start", "ready", "drain", "stop"}) {
    ASSERT_EQ(daemon.Logged(event).size(), 1) << event;
    const nlohmann::json entry = daemon.Logged(event)[0];
    EXPECT_EQ(entry.at("level"), "info");
    EXPECT_THAT(entry.at("time").get<std::string>(),
                ::testing::MatchesRegex(R"([0-9-]{10}T[0-9:]{8}\.[0-9]{3}Z)"));
  }
  const std::vector<nlohmann::json> slow = daemon.Logged("slow_request");
  ASSERT_FALSE(slow.empty());
  EXPECT_EQ(slow.back().at("level"), "warning");
  EXPECT_EQ(slow.back().at("namespace"), "slow");
  EXPECT_EQ(slow.back().at("instructions"), 2);
  EXPECT_EQ(slow.back().at("first_operation"), "bdd_build");
  EXPECT_EQ(slow.back().at("last_operation"), "bdd_order");
  EXPECT_GE(slow.back().at("seconds").get<double>(), 0.2);
  for (const nlohmann::json& entry : slow) {
    EXPECT_NE(entry.at("last_operation"), "queue_delete_min") << "it asked to wait";
  }
}

TEST(DaemonLogTest, LeavesOutQuickProgramsAndCountsWhatItDropsOfAFlood) {
  constexpr uint64_t kPrograms = 1000;
  const auto logged = [&](const char* seconds) {
    Hearthd daemon({.more = {"--slow-request", seconds}});
    const Peer peer(daemon.address());
    Call stream(peer, "Stream");
    for (uint64_t i = 0; i < kPrograms; ++i) stream.Send(peer.Program(""));
    for (uint64_t i = 0; i < kPrograms; ++i) stream.Reply();
    daemon.Stop(SIGTERM);
    uint64_t dropped = 0;
    for (const auto& entry : daemon.Logged("dropped")) dropped += entry.at("count").get<uint64_t>();
    return std::pair<uint64_t, uint64_t>(daemon.Logged("slow_request").size(), dropped);
  };
  EXPECT_THAT(logged("3600"), ::testing::Pair(0, 0));
  const auto [written, dropped] = logged("0");
  EXPECT_GE(written, 100);
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(written + dropped, kPrograms);
}

TEST(DaemonLogTest, AnyTextStaysTextOnOneLine) {
  const std::string text = "\"}\n{\"event\":\"fatal\"}\r\x1b[2J\\ \xe2\x80\xae";
  server::FlushLog();
  ::testing::internal::CaptureStderr();
  server::Log(server::Severity::kInfo, "text", {{"valid", text}, {"invalid", "a\xff"}});
  server::FlushLog();
  const std::string line = ::testing::internal::GetCapturedStderr();
  ASSERT_TRUE(line.ends_with('\n'));
  EXPECT_TRUE(std::all_of(line.begin(), line.end() - 1, [](char c) { return c >= ' '; })) << line;
  const nlohmann::json entry = nlohmann::json::parse(line);
  EXPECT_EQ(entry.at("valid"), text);
  EXPECT_EQ(entry.at("invalid"), "a\xef\xbf\xbd");
}

}  // namespace
}  // namespace hearth::server_test
