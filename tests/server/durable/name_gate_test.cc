#include "server/durable/name_gate.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "server/images/plain_stopper.h"
#include "tests/client/assertions.h"

namespace hearth::server_test {
namespace {

TEST(NameGateTest, ASnapshotWaitsForALongChangeAndHoldsUpNoOtherForGood) {
  server::durable::NameGate gate;
  server::PlainStopper patient;
  ASSERT_TRUE(gate.Enter(patient));
  std::atomic<bool> waiting = false, worked = false;
  auto snapshot = std::async(std::launch::async, [&] {
    server::PlainStopper waiter([&] {
      waiting = true;
      return absl::OkStatus();
    });
    return gate.WhileEmpty(waiter, [&] {
      server::PlainStopper hasty([] { return absl::CancelledError(""); });
      EXPECT_FALSE(gate.Enter(hasty));
      worked = true;
    });
  });
  EXPECT_TRUE(client_test::Eventually([&] { return waiting.load(); }));
  EXPECT_TRUE(gate.Enter(patient));
  gate.Leave();
  EXPECT_FALSE(worked);
  gate.Leave();
  EXPECT_TRUE(snapshot.get());
  EXPECT_TRUE(worked);
}

TEST(NameGateTest, ASnapshotThatIsStoppedLeavesItOpen) {
  server::durable::NameGate gate;
  server::PlainStopper hasty([] { return absl::CancelledError(""); });
  ASSERT_TRUE(gate.Enter(hasty));
  EXPECT_FALSE(gate.WhileEmpty(hasty, [] { ADD_FAILURE(); }));
  EXPECT_TRUE(gate.Enter(hasty));
}

}  // namespace
}  // namespace hearth::server_test
