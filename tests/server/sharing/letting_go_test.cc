// What a client holds cannot be held for ever: locks, a released structure, a stalled transfer.
#include <cstdint>
#include <string>

#include "tests/client/cli/process.h"
#include "tests/harness/secrets.h"
#include "tests/server/activity.h"
#include "tests/server/endless_build.h"
#include "tests/server/sharing/faulty_backend.h"

namespace hearth::server_test {
namespace {

TEST(LettingGoTest, AnAtomicProgramThatCanChangeNothingSharedCanBeStopped) {
  const client_test::TemporaryFolder folder;
  const auto tokens = testing::WriteSecret(
      folder.path() / "tokens", "the-token-of-a-writer write *\nthe-token-of-a-reader read *\n");
  const TestDaemon daemon(
      {.adjust = [&](server::DaemonOptions& options) { options.tokens = tokens; }});
  Peer writer(daemon, {.authorizations = {"Bearer the-token-of-a-writer"}});
  Peer reader(daemon, {.authorizations = {"Bearer the-token-of-a-reader"}});
  writer.Do("queue_create {}; bind { name: 'q' structure @0 }");
  const auto expect_to_stop = [&](Peer& peer, const std::string& first) {
    const auto program = [&](int timeout_micros) {
      return Endless(peer.Program(
          "atomic: true timeout_micros: $0; $1; discard bdd_create { variable_count: $2 };"
          "bdd_build { manager @1 }",
          timeout_micros, first, kEndlessVariables));
    };
    EXPECT_THAT(Verdict(peer.Execute(program(200'000))), HasSubstr("DEADLINE_EXCEEDED"));
    Call call(peer, "Stream");
    call.Send(program(0));
    EXPECT_EQ(writer.Ask("Cancel", "job: $0", AwaitJob(writer, "bdd_build").id()), "OK");
    EXPECT_EQ(Verdict(call.Reply()), "CANCELLED@2");
    EXPECT_EQ(writer.Try("queue_insert { queue &q keys u[1] }"), "OK");
  };
  expect_to_stop(reader, "queue_size { queue &q }");
  expect_to_stop(writer, "queue_create {}");
  EXPECT_EQ(reader.Run("queue_size { queue &q }; guard { condition @0 };"
                       "repeat { first: 0 condition @0 most_rounds: 2 };"
                       "queue_delete_min { queue &q count: 1 }"),
            "u[2] u[0]; u[1]; u[2] u[1]; PERMISSION_DENIED@3");
}

TEST(LettingGoTest, AStructureThatIsReleasedWhileAProgramUsesItGoesWithTheProgram) {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults));
  Peer peer(daemon);
  const uint64_t array = peer.One("array_create {}");
  const uint64_t queue = peer.One("queue_create {}");
  const auto held = [&] { return daemon.Metric("hearth_memory_bytes{kind=\"array\"}"); };
  ASSERT_GT(held(), 0);
  faults.Stall();
  Call call(peer, "Stream");
  // The queue's run is sent once the array has been found.
  call.Send(peer.Program("queue_size { queue #$0 }; array_empty { array #$1 }", queue, array));
  ASSERT_TRUE(Eventually([&] { return faults.holds_a_launch(); }));
  EXPECT_EQ(peer.Try("release { handles u[$0] }", array), "OK");
  faults.Resume();
  EXPECT_EQ(Verdict(call.Reply()), "OK");
  EXPECT_TRUE(Eventually([&] { return held() == 0; }));
}

TEST(LettingGoTest, ASaveOrLoadWhoseClientStallsIsCut) {
  const TestDaemon daemon({.limits = {.archive_idle_millis = 1000}});
  Peer peer(daemon);
  Call load(peer, "Load");
  EXPECT_EQ(load.Receive().status().code(), absl::StatusCode::kCancelled);

  // More than a connection buffers.
  const uint64_t vector = peer.One("vector_create { type: ELEMENT_TYPE_U8 length: $0 }", 32 * kMiB);
  v1::Program fill = peer.Program("vector_write { vector #$0 values U8[1] }", vector);
  auto& packed = *fill.mutable_instructions(0)->mutable_vector_write()->mutable_values();
  packed.mutable_packed()->mutable_data()->assign(32 * kMiB, 1);
  peer.Succeed(fill);
  peer.Do("bind { name: 'v' structure #$0 }; release { handles u[$0] }", vector);
  const Peer stalled(daemon);
  Call save(stalled, "Save");
  save.Send("");
  save.CloseSending();
  // It has the vector by now, unless this machine is so slow that the call has been cut already.
  absl::Status status = save.Receive().status();
  peer.Do("drop { name: 'v' }");
  EXPECT_TRUE(Eventually([&] { return ActivityIn(peer).memory_bytes() == 0; }));
  while (status.ok()) status = save.Receive().status();
  EXPECT_EQ(status.code(), absl::StatusCode::kCancelled);
}

}  // namespace
}  // namespace hearth::server_test
