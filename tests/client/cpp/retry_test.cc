#include <algorithm>
#include <future>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "tests/client/cpp/fixture.h"
#include "tests/client/cpp/relay.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ClientRetryTest : public ConnectedTest {
 protected:
  ClientRetryTest() { Must(watched.Insert({1, 2, 3})); }

  Queue<> OpenRelayed(ClientOptions options = {.retry_time = absl::Minutes(1)}) const {
    options.address = relay->address();
    return Must(Queue<>::Open(Connect(options), "jobs"));
  }
  static auto DeleteAside(const Queue<>& queue) {
    return std::async(std::launch::async, [queue] { return queue.DeleteMin(); });
  }
  bool ShrinksTo(uint64_t size) const {
    return Eventually([&] { return Must(watched.Size()) == size; });
  }

  std::unique_ptr<Relay> relay = std::make_unique<Relay>(daemon.address());
  const Queue<> watched = Must(Queue<>::OpenOrCreate(client, "jobs"));
};

TEST_F(ClientRetryTest, APopWhoseReplyIsLostIsNeitherLostNorRepeated) {
  const auto relayed = OpenRelayed();
  relay->LoseReplies();
  auto popped = DeleteAside(relayed);
  EXPECT_TRUE(ShrinksTo(2));
  relay->Cut();
  EXPECT_THAT(Must(popped.get()).keys, ElementsAre(1));
  EXPECT_THAT(Must(watched.Peek(3)).keys, ElementsAre(2, 3));
}

TEST_F(ClientRetryTest, APopThatIsLostOnItsWayIsSentAgain) {
  const auto relayed = OpenRelayed();
  relay->LoseRequests();
  auto popped = DeleteAside(relayed);
  EXPECT_TRUE(Eventually([&] { return relay->has_lost_a_request(); }));
  EXPECT_EQ(Must(watched.Size()), 3);
  relay->Cut();
  EXPECT_THAT(Must(popped.get()).keys, ElementsAre(1));
  EXPECT_THAT(Must(watched.Peek(3)).keys, ElementsAre(2, 3));
}

TEST_F(ClientRetryTest, StartedPopsWhoseRepliesAreLostAreKeptUntilEachIsWaitedFor) {
  const auto relayed = OpenRelayed();
  relay->LoseReplies();
  std::vector<PendingResults> pending;
  for (uint64_t left = 3; left-- > 0;) {
    Program program;
    program.QueueDeleteMin(relayed, 1);
    pending.push_back(relayed.client().Start(std::move(program)));
    EXPECT_TRUE(ShrinksTo(left));
  }
  relay->Cut();
  Must(watched.Insert(0));
  for (const uint64_t key : {3, 1, 2}) {
    EXPECT_EQ(Must(pending[key - 1].Wait().One({0, 0})), key);
    EXPECT_EQ(Must(relayed.Size()), 1);
  }
}

TEST_F(ClientRetryTest, EachEntryLeavesOnceWhileConnectionsKeepBreaking) {
  std::vector<uint64_t> keys(300);
  std::iota(keys.begin(), keys.end(), 1);
  Must(watched.Insert(absl::MakeConstSpan(keys).subspan(3)));
  const auto relayed = OpenRelayed();
  std::vector<uint64_t> popped;
  std::mt19937 random(4);
  while (popped.size() < keys.size()) {
    auto some = std::async(std::launch::async, [&] {
      for (int pop = 0; pop < 30; ++pop) popped.push_back(Must(relayed.DeleteMin()).keys.at(0));
    });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    random() % 2 == 0 ? relay->LoseReplies() : relay->LoseRequests();
    relay->Cut();
    some.get();
  }
  EXPECT_EQ(popped, keys);
}

TEST_F(ClientRetryTest, AWaitGoesOnOverANewConnection) {
  const auto relayed = OpenRelayed();
  auto popped = std::async(std::launch::async, [&] {
    return relayed.DeleteMin(1, {.up_to = 0, .wait = absl::Minutes(1)});
  });
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_waiting_deletes") == 1; }));
  relay->Refuse(true);
  relay->Cut();
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_waiting_deletes") == 0; }));
  relay->Refuse(false);
  Must(watched.Insert(0));
  EXPECT_THAT(Must(popped.get()).keys, ElementsAre(0));
}

TEST_F(ClientRetryTest, APopWhoseLeaseRanOutMeanwhileIsNotRunAgain) {
  const Client relayed =
      OpenRelayed({.lease = absl::Seconds(1), .retry_time = absl::Minutes(1)}).client();
  relay->LoseReplies();
  Program program;
  program.QueueDeleteMin("jobs", 1);
  PendingResults pending = relayed.Start(std::move(program));
  EXPECT_TRUE(ShrinksTo(2));
  relay->Refuse(true);
  relay->Cut();
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_leases ") == 1; }));
  relay->Refuse(false);
  EXPECT_EQ(ReasonFor(pending.Wait()), "OUTCOME_UNKNOWN");
  EXPECT_THAT(Must(Must(Queue<>::Open(relayed, "jobs")).Peek(3)).keys, ElementsAre(2, 3));
}

TEST_F(ClientRetryTest, ATimeoutBoundsTheWaitForADaemonThatHasGoneSilent) {
  const auto queue = OpenRelayed();
  relay->LoseReplies();
  EXPECT_EQ(ReasonFor(queue.Insert(1, 1, {.timeout = absl::Milliseconds(50)})), "OUTCOME_UNKNOWN");
  relay->Cut();
  EXPECT_EQ(ReasonFor(queue.Size()), "OK");
}

TEST_F(ClientRetryTest, ADaemonThatIsGoneIsReportedWithItsAddress) {
  const std::string address = relay->address();
  const auto brief = OpenRelayed({.retry_time = absl::Milliseconds(50)});
  const auto dogged = OpenRelayed({.retry_time = absl::InfiniteDuration()});
  relay.reset();
  const absl::Status status = brief.Size().status();
  EXPECT_EQ(ReasonFor(status), "UNAVAILABLE");
  EXPECT_THAT(std::string(status.message()), HasSubstr(address));
  EXPECT_EQ(ReasonFor(brief.client().Info()), "UNAVAILABLE");
  EXPECT_EQ(ReasonFor(brief.DeleteMin()), "OUTCOME_UNKNOWN");
  // Its own timeout, or closing the client, ends any retries.
  EXPECT_FALSE(dogged.Size({.timeout = absl::Milliseconds(50)}).ok());
  auto popped = DeleteAside(dogged);
  dogged.client().Close();
  EXPECT_FALSE(popped.get().ok());
}

}  // namespace
}  // namespace hearth::client_test
