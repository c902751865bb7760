// `hearth top` and `hearth cancel`.
#include <algorithm>
#include <csignal>
#include <future>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/client/cli/command_fixture.h"
#include "tests/client/cli/daemon_process.h"
#include "tests/client/cli/terminal.h"

namespace hearth::client_test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

class TopTest : public CommandTest {
 protected:
  // Gives the namespace a queue, and a job that waits for its entries.
  Process& StartWaiting(const std::string& space) {
    Must(Queue<>::OpenOrCreate(Connect({.namespace_name = space}), "jobs"));
    return waiting.emplace_back(program, Words("queue pop jobs --wait 5m --namespace " + space),
                                environment);
  }

  // 0 if it has none.
  uint64_t FindJob(const std::string& space, const std::string& operation) const {
    for (const NamespaceActivity& each : Must(client.Activity())) {
      for (const JobInfo& job : each.jobs) {
        if (each.name == space && job.operation == operation) return job.id;
      }
    }
    return 0;
  }

  uint64_t WaitingJob(const std::string& space) const {
    uint64_t id = 0;
    EXPECT_TRUE(Eventually([&] { return (id = FindJob(space, "queue_delete_min")) != 0; }));
    return id;
  }

  Process StartOn(const Terminal& terminal, const std::string& line) const {
    return {program, Words(line),     {environment[0], "TERM=xterm"},
            "",      terminal.path(), TerminalUse::kEverything};
  }

  std::list<Process> waiting;
};

TEST_F(TopTest, OffATerminalItPrintsOneSampleOfNamespacesAndJobs) {
  StartWaiting("team");
  const uint64_t id = WaitingJob("team");
  const std::string text = Output("top --interval 10ms");
  EXPECT_THAT(text, ContainsRegex("\nteam +0 +0 +0 +0% +[0-9.]+ K?i?B +1 "));
  EXPECT_THAT(text, ContainsRegex(absl::StrCat("\n", id, " +team +[0-9.]+m?s +1 of 1 +queue_del")));
  EXPECT_EQ(text.find("PROG/S"), text.rfind("PROG/S"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(Output("top --interval 10ms --namespace default"),
              AllOf(HasSubstr("No job"), Not(HasSubstr("team"))));

  const json sample = json::parse(Output("top --interval 10ms --json --namespace team"));
  ASSERT_THAT(sample["jobs"], SizeIs(1));
  EXPECT_EQ(sample["jobs"][0]["id"], id);
  EXPECT_EQ(sample["jobs"][0]["namespace"], "team");
  EXPECT_EQ(sample["jobs"][0]["operation"], "queue_delete_min");
  EXPECT_GT(sample["jobs"][0]["age_seconds"], 0.01);
  EXPECT_EQ(sample["namespaces"][0]["handles"], 1);
}

TEST_F(TopTest, TheRatesOfAllSamplesAddUpToTheWorkThatWasDone) {
  const auto queue = Must(Queue<>::OpenOrCreate(client, "jobs"));
  Process top(program, Words("top --json --interval 20ms --count 0"), environment);
  const auto lines = [&] { return std::ranges::count(top.OutputSoFar(), '\n'); };
  ASSERT_TRUE(Eventually([&] { return lines() > 0; }));
  for (int i = 0; i < 25; ++i) {
    Program two;
    two.QueueInsert(queue, std::vector<uint64_t>{1, 2, 3});
    two.QueueInsert(queue, std::vector<uint64_t>{4, 5, 6, 7});
    Must(client.Run(two).status());
  }
  ASSERT_TRUE(Eventually([&, before = lines()] { return lines() > before + 1; }));
  top.Signal(SIGINT);
  const Outcome outcome = top.Wait();
  EXPECT_EQ(outcome.status, -SIGINT);
  EXPECT_EQ(outcome.err, "");

  const auto total = [&](const char* rate) {
    double sum = 0;
    for (const std::string& line : Words(outcome.out)) {
      const json sample = json::parse(line);
      sum += sample["namespaces"][0][rate].get<double>() * sample["seconds"].get<double>();
    }
    return sum;
  };
  EXPECT_NEAR(total("programs_per_second"), 25, 1e-6);
  EXPECT_NEAR(total("instructions_per_second"), 50, 1e-6);
  EXPECT_NEAR(total("rows_per_second"), 175, 1e-6);
  EXPECT_GT(total("device_share"), 0);
}

TEST_F(TopTest, ItCountsItsSamplesAndRefusesBadFlags) {
  EXPECT_THAT(Words(Output("top --json --interval 10ms --count 3")), SizeIs(3));
  EXPECT_THAT(Refusal("top --interval 1us"), HasSubstr("at least 10ms"));
  EXPECT_THAT(Refusal("top --interval never"), HasSubstr("--interval"));
  EXPECT_THAT(Refusal("top --count some"), HasSubstr("the count \"some\""));
  EXPECT_EQ(Hearth("top --interval 1h --timeout 0.2").status, 3);
}

TEST_F(TopTest, OnATerminalItFitsTheWindowAndEndsAtQ) {
  for (int i = 0; i < 9; ++i) {
    Must(Queue<>::OpenOrCreate(Connect({.namespace_name = absl::StrCat("team", i)}), "jobs"));
  }
  Terminal terminal;
  terminal.Resize(40, 120);
  Process top = StartOn(terminal, "top --interval 1h");
  ASSERT_TRUE(terminal.Shows("BUFFERS.*team8.*No job.*\x1b\\[J"));
  terminal.Forget();
  terminal.Resize(10, 30);
  ASSERT_TRUE(terminal.Shows("and 7 more.*No job.*\x1b\\[J"));
  const std::vector<std::string> lines = absl::StrSplit(
      absl::StrReplaceAll(terminal.shown(), {{"\x1b[H", ""}, {"\x1b[K\r", ""}}), '\n');
  EXPECT_LE(lines.size(), 10);
  for (const std::string& line : lines) EXPECT_LT(line.size(), 30) << line;

  EXPECT_TRUE(Eventually([&] { return !terminal.Echoes(); }));
  terminal.Type('q');
  EXPECT_EQ(top.Wait().status, 0);
  EXPECT_TRUE(terminal.Echoes());
}

TEST_F(TopTest, OnATerminalItOutlastsARestartAndEndsAtCtrlC) {
  DaemonProcess real;
  Terminal terminal;
  Process top = StartOn(terminal, "top --interval 20ms --server " + real.address());
  ASSERT_TRUE(terminal.Shows("NAMESPACE"));
  real.Stop(SIGKILL);
  ASSERT_TRUE(terminal.Shows("does not answer"));
  real.Start();
  ASSERT_EQ(real.Command(Words("queue push jobs 1 --namespace reborn")).Wait().status, 0);
  EXPECT_TRUE(terminal.Shows("reborn"));
  top.Signal(SIGINT);
  EXPECT_EQ(top.Wait().status, -SIGINT);
  EXPECT_TRUE(terminal.Echoes());
}

TEST_F(TopTest, CancelFindsEachJobInItsNamespace) {
  Process& red = StartWaiting("red");
  const uint64_t red_id = WaitingJob("red");
  Process& blue = StartWaiting("blue");
  const uint64_t blue_id = WaitingJob("blue");

  const Outcome elsewhere = Hearth(absl::StrCat("cancel --namespace blue ", red_id));
  EXPECT_EQ(elsewhere.status, 1);
  EXPECT_THAT(elsewhere.out, HasSubstr("is not running"));
  EXPECT_THAT(Refusal(absl::StrCat("cancel ", red_id, " all")), HasSubstr("the job \"all\""));
  EXPECT_EQ(Output(absl::StrCat("cancel ", blue_id, " ", red_id, " ", red_id)),
            absl::StrCat("job ", red_id, " is cancelled\njob ", blue_id, " is cancelled\n"));
  for (Process* pop : {&red, &blue}) {
    const Outcome outcome = pop->Wait();
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("cancelled as job"));
  }
  const Outcome again = Hearth(absl::StrCat("cancel --json 0 ", red_id));
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(again.out,
            absl::StrCat(R"({"cancelled":[],"not_running":[0,)", red_id, "],\"atomic\":[]}\n"));
}

TEST_F(TopTest, CancelSaysThatAnAtomicJobRunsOn) {
  const auto keys = Must(Vector<uint64_t>::Create(client, 1 << 16));
  const auto queue = Must(Queue<>::OpenOrCreate(client, "shared"));
  // Ever longer, until one outlasts the command.
  for (int rounds = 4; rounds <= 1 << 16; rounds *= 4) {
    Program atomic;
    atomic.SetAtomic();
    for (int i = 0; i < rounds; ++i) {
      atomic.QueueInsert(queue, keys);
      atomic.QueueDeleteMin(queue, keys.size(), Delivery::kDiscard);
    }
    auto outcome = std::async(std::launch::async, [&] { return client.Run(atomic).status(); });
    uint64_t id = 0;
    Eventually([&] {
      // A job shows the first instruction of its run, which may be of either kind.
      id = std::max(FindJob("default", "queue_insert"), FindJob("default", "queue_delete_min"));
      return id != 0 || outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const Outcome cancel = Hearth(absl::StrCat("cancel ", id));
    ASSERT_EQ(cancel.status, 1);
    Must(outcome.get());
    if (absl::StrContains(cancel.out, "is atomic")) return;
  }
  FAIL() << "every job ended too soon";
}

}  // namespace
}  // namespace hearth::client_test
