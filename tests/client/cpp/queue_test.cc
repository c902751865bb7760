// Queue's options, waits and claims.
#include <cmath>
#include <future>
#include <numeric>

#include "absl/time/clock.h"
#include "tests/client/cpp/fixture.h"
#include "tests/client/cpp/relay.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

constexpr absl::Duration kLong = absl::Seconds(50);

class ClientQueueTest : public ConnectedTest {
 protected:
  static auto WaitInBackground(const Queue<>& waited, const CallOptions& call = {}) {
    auto taken = std::async(std::launch::async,
                            [waited, call] { return waited.DeleteMin(5, {.wait = kLong}, call); });
    EXPECT_EQ(taken.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
    return taken;
  }
  Queue<> OpenThrough(const Relay& relay) const {
    return Must(Queue<>::Open(Connect({.address = relay.address()}), "jobs"));
  }

  const Queue<> queue = Must(Queue<>::OpenOrCreate(client, "jobs"));
};

TEST_F(ClientQueueTest, UpToAndDiscardFollowTheQueuesOrder) {
  const auto greatest = Must(Queue<float>::Create(client, {.greatest_first = true}));
  Must(greatest.Insert({-2.5F, 0.1F, 7, 0.1F, -1}, {1, 9, 3, 4, 5}));
  const auto taken = Must(greatest.DeleteMin(9, {.up_to = 0.1F}));
  EXPECT_THAT(taken.keys, ElementsAre(7, 0.1F, 0.1F));
  EXPECT_THAT(taken.payloads, ElementsAre(3, 4, 9));
  EXPECT_EQ(Must(greatest.Discard(-1)), 1);
  EXPECT_THAT(Must(greatest.Peek(9)).keys, ElementsAre(-1));
}

TEST_F(ClientQueueTest, MergingCopiesTheSource) {
  const auto source = Must(Queue<>::Create(client));
  Must(source.Insert({1, 3}));
  Must(queue.Insert(2));
  EXPECT_EQ(Must(queue.Merge(source)), 3);
  EXPECT_THAT(Must(queue.Peek(9)).keys, ElementsAre(1, 2, 3));
  EXPECT_EQ(Must(source.Size()), 2);
}

TEST_F(ClientQueueTest, WidePayloadsComeBackWholeThroughPages) {
  const Client paging = Connect({.page_bytes = 300});
  for (const uint32_t width : {1, 13, 256}) {
    const auto wide = Must(WideQueue<int32_t>::Create(paging, {.payload_bytes = width}));
    std::vector<uint8_t> payloads(3 * width);
    std::iota(payloads.begin(), payloads.end(), 1);
    Must(wide.Insert({-1, 0, 1}, payloads));
    Must(wide.Insert(2));
    Must(wide.Insert(3, std::vector<uint8_t>(width, 7)));
    payloads.resize(4 * width, 0);
    payloads.resize(5 * width, 7);
    auto claim = Must(wide.Claim(5, kLong));
    EXPECT_THAT(claim.keys(), ElementsAre(-1, 0, 1, 2, 3));
    EXPECT_EQ(claim.payloads(), payloads);
    EXPECT_EQ(Must(claim.Acknowledge()), 0);
  }
}

TEST_F(ClientQueueTest, AQueueIsOpenedWithItsOptionsAndRefusedWithOthers) {
  const QueueOptions options{.greatest_first = true, .payload_bytes = 24};
  Must(WideQueue<>::OpenOrCreate(client, "wide", options));
  EXPECT_EQ(Must(WideQueue<>::Open(client, "wide")).options(), options);
  EXPECT_EQ(Queue<>::Open(client, "wide").status().message(),
            "\"wide\" is a max-queue with 24-byte payloads, not one with numbers");
  EXPECT_EQ(ReasonFor(WideQueue<>::Open(client, "jobs")), "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(Queue<>::OpenOrCreate(client, "jobs", {.greatest_first = true})),
            "WRONG_TYPE");
  EXPECT_EQ(ReasonFor(WideQueue<>::Create(client)), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(Queue<>::Create(client, options)), "INVALID_ARGUMENT");
}

TEST_F(ClientQueueTest, AWaitHoldsUpNeitherTheClientsOtherCallsNorItsLease) {
  const Client brief = Connect({.lease = absl::Milliseconds(800)});
  const auto own = Must(Queue<>::Create(brief));
  auto taken = WaitInBackground(own);
  absl::SleepFor(absl::Seconds(1));
  EXPECT_EQ(Must(own.Size()), 0);
  Must(own.Insert({4, 2}));
  EXPECT_THAT(Must(taken.get()).keys, ElementsAre(2, 4));
}

TEST_F(ClientQueueTest, AWaitThatEndsOrIsStoppedTakesNothingLater) {
  EXPECT_THAT(Must(queue.DeleteMin(1, {.wait = absl::Milliseconds(10)})).keys, IsEmpty());
  EXPECT_EQ(ReasonFor(queue.DeleteMin(1, {.wait = kLong}, {.timeout = absl::Milliseconds(20)})),
            "DEADLINE_EXCEEDED");
  Cancellation stop;
  auto taken = WaitInBackground(queue, {.cancellation = &stop});
  stop.Cancel();
  EXPECT_EQ(ReasonFor(taken.get()), "CANCELLED");
  Must(queue.Insert(1));
  EXPECT_EQ(Must(queue.Size()), 1);
}

TEST_F(ClientQueueTest, AWaitOutlastsABrokenConnection) {
  Relay relay(daemon.address());
  auto taken = WaitInBackground(OpenThrough(relay));
  relay.Cut();
  EXPECT_EQ(taken.wait_for(std::chrono::milliseconds(300)), std::future_status::timeout);
  Must(queue.Insert(7));
  EXPECT_THAT(Must(taken.get()).keys, ElementsAre(7));
}

TEST_F(ClientQueueTest, AWaitWhoseReplyIsLostIsNeitherLostNorRepeated) {
  Relay relay(daemon.address());
  auto taken = WaitInBackground(OpenThrough(relay));
  relay.LoseReplies();
  Must(queue.Insert({1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(Eventually([&] { return Must(queue.Size()) == 1; }));
  relay.Cut();
  EXPECT_THAT(Must(taken.get()).keys, ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(Must(queue.Peek(9)).keys, ElementsAre(6));
}

TEST_F(ClientQueueTest, AClaimEndsOnceAndTheQueueIsThenDrained) {
  Must(queue.Insert({1, 2}, {10, 20}));
  auto claim = Must(queue.Claim(5, kLong, {.up_to = 1}));
  EXPECT_THAT(claim.payloads(), ElementsAre(10));
  EXPECT_THAT(Must(queue.Counts()), FieldsAre(1, 1));
  EXPECT_EQ(Must(claim.Acknowledge({3, 4}, 30)), 3);
  EXPECT_EQ(ReasonFor(claim.Acknowledge(5)), "CLAIM_LOST");
  EXPECT_EQ(ReasonFor(claim.Return()), "CLAIM_LOST");

  claim = Must(queue.Claim(5, kLong));
  EXPECT_THAT(claim.keys(), ElementsAre(2, 3, 4));
  EXPECT_FALSE(Must(queue.Claim(1, kLong)).drained());
  Must(claim.Acknowledge());
  EXPECT_TRUE(Must(queue.Claim(1, kLong)).drained());
  EXPECT_TRUE(Must(queue.DeleteMin(1, {.wait = kLong, .until_drained = true})).drained);
}

TEST_F(ClientQueueTest, ClaimsThatAreReturnedReplacedOrDestroyedGoBack) {
  Must(queue.Insert({1, 2, 3, 4}));
  Must(Must(queue.Claim(4, kLong)).Return());
  EXPECT_EQ(Must(queue.Size()), 4);
  {
    auto first = Must(queue.Claim(1, kLong));
    auto moved = std::move(first);
    Must(client.FlushReleases());
    EXPECT_THAT(Must(queue.Counts()), FieldsAre(3, 1));
    moved = Must(queue.Claim(1, kLong));
    const auto third = Must(queue.Claim(1, kLong));
    // Its return fails, which must not stop the others.
    const auto expired = Must(queue.Claim(1, absl::Nanoseconds(1)));
  }
  Must(client.FlushReleases());
  EXPECT_TRUE(Eventually([&] { return Must(queue.Counts()).claimed == 0; }));
  EXPECT_THAT(Must(queue.Peek(9)).keys, ElementsAre(1, 2, 3, 4));
}

TEST_F(ClientQueueTest, ALateAcknowledgementInsertsNothing) {
  Must(queue.Insert(1));
  auto claim = Must(queue.Claim(1, absl::Milliseconds(1)));
  EXPECT_TRUE(Eventually([&] { return Must(queue.Size()) == 1; }));
  EXPECT_EQ(ReasonOf(claim.Acknowledge(2).status()), Reason::kClaimLost);
  EXPECT_THAT(Must(queue.Peek(9)).keys, ElementsAre(1));
}

TEST_F(ClientQueueTest, ARefusedAcknowledgementLeavesTheClaim) {
  const auto reals = Must(Queue<double>::Create(client));
  Must(reals.Insert(1.5));
  auto claim = Must(reals.Claim(1, kLong));
  EXPECT_EQ(ReasonFor(claim.Acknowledge(std::nan(""))), "INVALID_ARGUMENT");
  EXPECT_EQ(Must(claim.Acknowledge(2.5)), 1);
}

TEST_F(ClientQueueTest, AClaimWithNoTimeIsNotTakenForADelete) {
  Must(queue.Insert(1));
  EXPECT_EQ(ReasonFor(queue.Claim(1, absl::ZeroDuration())), "INVALID_ARGUMENT");
  EXPECT_NE(ReasonFor(queue.Claim(1, absl::InfiniteDuration())), "OK");
  EXPECT_THAT(Must(queue.Counts()), FieldsAre(1, 0));
}

TEST_F(ClientQueueTest, AProgramClaimsByNameAndAcknowledgesByNumber) {
  Must(queue.Insert({1, 2, 3}));
  Program program;
  const ResultRef keys = program.QueueClaim("jobs", 9, kLong, {.up_to = 2}).keys;
  const Program::SizeRefs sizes = program.QueueSize("jobs");
  const Results results = client.Run(program);
  EXPECT_THAT(Must(results.Get<uint64_t>(keys)), ElementsAre(1, 2));
  EXPECT_FALSE(Must(results.Drained(keys)));
  EXPECT_EQ(Must(results.One(sizes.claimed)), 2);
  program.Clear();
  program.QueueAcknowledge("jobs", Must(results.Claim(keys)));
  Must(client.Run(program).status());
  EXPECT_THAT(Must(queue.Counts()), FieldsAre(1, 0));
}

}  // namespace
}  // namespace hearth::client_test
