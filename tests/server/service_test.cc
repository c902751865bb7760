// What the daemon says of itself: Info, health, reflection and metrics, with the kernel's launches.
#include <grpc/grpc.h>

#include <thread>

#include "tests/server/endless_build.h"

namespace hearth::server_test {
namespace {

// A message whose one field is this short text.
std::string TextField(int number, const std::string& text) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(text.size())} + text;
}

TEST(InfoTest, ListsJustTheInstructionsOfTheProtocol) {
  const TestDaemon daemon({.memory_bytes = 64 * kMiB});
  const v1::InfoResponse info = Peer(daemon).Info();
  const auto& operations = *v1::Instruction::descriptor()->FindOneofByName("operation");
  std::vector<std::string> fields(operations.field_count());
  for (int i = 0; i < operations.field_count(); ++i) fields[i] = operations.field(i)->name();
  EXPECT_THAT(info.instructions(), ::testing::UnorderedElementsAreArray(fields));
  EXPECT_EQ(info.backend(), testing::Backend());
  EXPECT_EQ(info.memory_bytes(), 64 * kMiB);
  EXPECT_NE(info.version(), "");
}

TEST(HealthTest, ServesUntilTheDaemonStops) {
  constexpr char kServing[] = "\x08\x01";
  std::optional<TestDaemon> daemon(std::in_place);
  Peer peer(*daemon);
  const auto check = [&](const std::string& service) {
    const auto response = peer.Unary("/grpc.health.v1.Health/Check", TextField(1, service));
    return response.value_or(absl::StatusCodeToString(response.status().code()));
  };
  EXPECT_EQ(check(""), kServing);
  EXPECT_EQ(check("other.Service"), "NOT_FOUND");

  MakeDeepManager(peer);
  Call build(peer, "Stream");
  StartEndless(*daemon, build, peer.Program("bdd_build { manager &m }"));
  EXPECT_EQ(check("hearth.v1.HearthService"), kServing);
  const std::jthread stopper([&] { daemon.reset(); });
  EXPECT_TRUE(Eventually([&] { return check("hearth.v1.HearthService") != kServing; }));
  // The call may end before the reply leaves.
  const absl::StatusOr<std::string> reply = build.Receive();
  v1::Results results;
  if (reply.ok() && results.ParseFromString(*reply)) {
    EXPECT_EQ(Show(results), "UNAVAILABLE@0");
  } else {
    EXPECT_FALSE(absl::IsDeadlineExceeded(reply.status()));
  }
}

// That would hold up the daemon's exit for seconds.
TEST(StoppingTest, DoesNotShutGrpcDown) {
  {
    const TestDaemon daemon;
  }
  EXPECT_TRUE(grpc_is_initialized());
}

TEST(ReflectionTest, ListsTheServiceAndDescribesItsMessages) {
  constexpr int kFileContainingSymbol = 4;
  constexpr int kListServices = 7;
  const TestDaemon daemon;
  const Peer peer(daemon);
  Call call(peer, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo");
  call.Send(TextField(kListServices, ""));
  EXPECT_THAT(client_test::Must(call.Receive()), HasSubstr("hearth.v1.HearthService"));
  call.Send(TextField(kFileContainingSymbol, "hearth.v1.HearthService"));
  EXPECT_THAT(client_test::Must(call.Receive()), HasSubstr("QueueDeleteMin"));
}

TEST(MetricsTest, CountInstructionsElementsErrorsMemoryAndLeases) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(
      peer.Try("queue_create {}; queue_insert { queue @0 keys u[1,2,3] };"
               "queue_insert { queue @0 keys u[4,5] }; queue_delete_min { queue @0 count: 9 };"
               "queue_insert { queue @0 keys u[6] payloads u[] }; queue_size { queue @0 }"),
      "UNEQUAL_LENGTHS@4");
  peer.Do("vector_create { type: ELEMENT_TYPE_U32 length: 1024 }");
  peer.Execute("\x78\x01");
  const std::pair<const char*, double> samples[] = {
      {"hearth_instructions_total", 5},
      {R"(hearth_instructions_total{opcode="queue_insert"})", 2},
      {R"(hearth_elements_total{opcode="queue_insert"})", 5},
      {R"(hearth_elements_total{opcode="queue_delete_min"})", 5},
      {R"(hearth_batch_size_sum{opcode="vector_create"})", 1024},
      {"hearth_running_seconds_count", 5},
      {"hearth_waiting_seconds_count", 1},
      {"hearth_errors_total", 2},
      {R"(hearth_errors_total{code="UNEQUAL_LENGTHS"})", 1},
      {R"(hearth_errors_total{code="UNSUPPORTED"})", 1},
      {R"(hearth_memory_bytes{kind="vector"})", 4096},
      {R"(hearth_memory_bytes{kind="scratch"})", 0},
      {"hearth_memory_bytes", peer.Info().memory_used_bytes()},
      {"hearth_memory_limit_bytes", peer.Info().memory_bytes()},
      {"hearth_leases ", 1},
  };
  for (const auto& [name, value] : samples) EXPECT_EQ(daemon.Metric(name), value) << name;

  peer.Do("array_create {}; bdd_create {}");
  for (const char* name :
       {R"(hearth_memory_bytes{kind="queue"})", R"(hearth_memory_bytes{kind="array"})",
        R"(hearth_memory_bytes{kind="bdd"})", "hearth_running_seconds_sum"}) {
    EXPECT_GT(daemon.Metric(name), 0) << name;
  }
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_kernel_busy_seconds_total") > 0; }));
}

double Launches(const TestDaemon& daemon) { return daemon.Metric("hearth_kernel_launches_total"); }

// Adds to one queue, a request at a time, until the kernel has been launched ten more times.
void ExpectStructuresToOutlastLaunches(const testing::DaemonOptions& options) {
  const TestDaemon daemon(options);
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create {}");
  const double before = Launches(daemon);
  uint64_t size = 0;
  EXPECT_TRUE(Eventually([&] {
    EXPECT_EQ(peer.One("queue_insert { queue #$0 keys u[1] }", queue), ++size);
    return Launches(daemon) >= before + 10;
  }));
}

TEST(KernelTest, StaysResidentBetweenRequests) {
  const char* mode = std::getenv("HEARTH_TEST_RUN_TO_COMPLETION");
  if (mode != nullptr && *mode == '1') GTEST_SKIP() << "the kernel runs to completion";
  const TestDaemon daemon({.resident_millis = 3'600'000, .idle_millis = 3'600'000});
  Peer peer(daemon);
  for (int i = 0; i < 20; ++i) peer.Do("array_create {}");
  EXPECT_EQ(Launches(daemon), 1);
}

TEST(KernelTest, ParksWhenIdleAndIsLaunchedAgainWithItsStructuresInPlace) {
  ExpectStructuresToOutlastLaunches({.idle_millis = 1});
}

TEST(KernelTest, RunningToCompletionItNeverWaitsForWork) {
  ExpectStructuresToOutlastLaunches({.run_to_completion = true, .idle_millis = 3'600'000});
}

TEST(KernelTest, UnderAWatchdogItParksInTheMiddleOfAJob) {
  const TestDaemon daemon({.resident_millis = 1});
  Peer peer(daemon);
  MakeDeepManager(peer);
  Call build(peer, "Execute");
  StartEndless(daemon, build, peer.Program("sequence: 1; bdd_build { manager &m }"));
  const double before = Launches(daemon);
  EXPECT_TRUE(Eventually([&] { return Launches(daemon) >= before + 100; }));
  EXPECT_EQ(peer.Run("discard queue_create {};"
                     "discard vector_create { type: ELEMENT_TYPE_U64 length: 200000 };"
                     "vector_write { vector @1 values u[5] };"
                     "queue_insert { queue @0 keys { vector { vector @1 } } };"
                     "discard queue_delete_min { queue @0 count: 199998 };"
                     "queue_peek { queue @0 count: 9 }"),
            "-; -; -; u[200000]; -; u[0,5] u[0,0]");
  ASSERT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  EXPECT_EQ(Show(build.Reply()), "CANCELLED@0");
}

}  // namespace
}  // namespace hearth::server_test
