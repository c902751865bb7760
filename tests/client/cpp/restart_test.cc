#include <algorithm>
#include <csignal>
#include <future>
#include <numeric>
#include <string>
#include <vector>

#include "tests/client/cli/daemon_process.h"
#include "tests/client/cpp/relay.h"
#include "tests/client/cpp/ways.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Client ConnectPatiently(const std::string& address, bool shared_memory = true) {
  return Must(Client::Connect({.address = address,
                               .lease = absl::Minutes(10),
                               .shared_memory = shared_memory,
                               .retry_time = absl::Minutes(1)}));
}

TEST(ClientRestartTest, AClientGoesOnWithANewLeaseAndItsOldHandlesAreStale) {
  DaemonProcess daemon;
  for (const bool shared_memory : {false, true}) {
    const Client client = ConnectPatiently(daemon.address(), shared_memory);
    Buffer<uint64_t> keys = Must(client.NewBuffer<uint64_t>(20'000));
    std::iota(keys.begin(), keys.end(), 0);
    for (const int signal : {SIGKILL, SIGTERM}) {
      const auto old = Must(Queue<>::Create(client));
      daemon.Stop(signal);
      Program program;
      const ResultRef queue = program.QueueCreate();
      program.QueueInsert(queue, keys);
      const ResultRef peeked = program.QueuePeek(queue, keys.size()).keys;
      auto results = std::async(std::launch::async, [&] { return client.Run(program); });
      daemon.Start();
      EXPECT_TRUE(std::ranges::equal(Must(results.get().Get<uint64_t>(peeked)), keys));
      const absl::Status stale = old.Size().status();
      EXPECT_EQ(ReasonFor(stale), "STALE_HANDLE");
      EXPECT_THAT(std::string(stale.message()), HasSubstr("lost a lease"));
      EXPECT_EQ(ActivityOf(client).buffer_bytes != 0, shared_memory);
    }
    EXPECT_EQ(ReasonFor(client.FlushReleases()), "OK");
  }
}

TEST(ClientRestartTest, ObjectsOfALostLeaseGoWithoutAWordToTheDaemon) {
  DaemonProcess daemon;
  const Client client = ConnectPatiently(daemon.address());
  Versions old = Must(Must(Array::Create(client)).Empty());
  daemon.Stop(SIGKILL);
  daemon.Start();
  const auto fresh = Must(Queue<>::Create(client));
  const uint64_t programs = ActivityOf(client).programs;
  old = {};
  Must(client.FlushReleases());
  EXPECT_EQ(ActivityOf(client).programs, programs);
}

TEST(ClientRestartTest, AnIdleClientOpensItsNewLeaseAndRingUnasked) {
  DaemonProcess daemon;
  const Client idle =
      Must(Client::Connect({.address = daemon.address(), .lease = absl::Seconds(1)}));
  daemon.Stop(SIGKILL);
  daemon.Start();
  const Client watcher = ConnectPatiently(daemon.address(), false);
  EXPECT_TRUE(Eventually([&] { return ActivityOf(watcher).buffer_bytes != 0; }));
}

class ClientDurableRestartTest : public ::testing::Test {
 protected:
  ClientDurableRestartTest() {
    Must(Must(Queue<>::OpenOrCreate(direct, "jobs")).Insert({1, 2, 3}));
  }

  std::vector<uint64_t> Queued() const {
    return Must(Must(Queue<>::Open(direct, "jobs")).Peek(10)).keys;
  }
  PendingResults StartPop(const Client& client, const DeleteOptions<Operand>& options = {}) {
    Program program;
    program.QueueDeleteMin("jobs", 1, options);
    return client.Start(std::move(program));
  }
  void Restart(int signal) {
    daemon.Stop(signal);
    relay.Cut();
    daemon.Start();
  }

  TemporaryFolder data;
  DaemonProcess daemon{{"--data-dir", data.path() / "data"}};
  Relay relay{daemon.address()};
  const Client direct = ConnectPatiently(daemon.address());
  const Client relayed = ConnectPatiently(relay.address());
};

TEST_F(ClientDurableRestartTest, APopThatWasLoggedGetsItsReplyAndIsNotRepeated) {
  uint64_t key = 0;
  for (const int signal : {SIGKILL, SIGTERM}) {
    ++key;
    Must(Queue<>::Open(relayed, "jobs"));
    relay.LoseReplies();
    PendingResults pending = StartPop(relayed);
    EXPECT_TRUE(Eventually([&] { return Queued().size() == 3 - key; }));
    Restart(signal);
    EXPECT_EQ(Must(pending.Wait().One({0, 0})), key);
    EXPECT_EQ(Queued().size(), 3 - key);
  }
}

TEST_F(ClientDurableRestartTest, APopThatNeverArrivedRunsOnceUnderTheNewLease) {
  relay.LoseRequests();
  PendingResults pending = StartPop(relayed);
  EXPECT_TRUE(Eventually([&] { return relay.has_lost_a_request(); }));
  Restart(SIGKILL);
  EXPECT_EQ(Must(pending.Wait().One({0, 0})), 1);
  EXPECT_THAT(Queued(), ElementsAre(2, 3));
}

TEST_F(ClientDurableRestartTest, AWaitOnANameOutlastsARestart) {
  for (const int signal : {SIGKILL, SIGTERM}) {
    PendingResults pending = StartPop(direct, {.up_to = 0, .wait = absl::Minutes(1)});
    EXPECT_TRUE(Eventually([&] { return !ActivityOf(direct).jobs.empty(); }));
    Restart(signal);
    Must(Must(Queue<>::Open(direct, "jobs")).Insert(0));
    EXPECT_EQ(Must(pending.Wait().One({0, 0})), 0);
  }
  EXPECT_THAT(Queued(), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace hearth::client_test
