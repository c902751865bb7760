// The real hearthd: its flags, what it prints, its endpoints and how it ends.
#include "tests/server/hearthd.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace hearth::server_test {
namespace {

using client_test::Outcome;
using client_test::TemporaryFolder;
using ::testing::MatchesRegex;

// The whole response, from a port on loopback.
std::string GetMetrics(const std::string& address) {
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const absl::Cleanup closer = [&] { close(connection); };
  const timeval patience{.tv_sec = 60};
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in to{.sin_family = AF_INET,
                       .sin_port = htons(std::stoi(address.substr(address.rfind(':') + 1))),
                       .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const std::string request = "GET /metrics HTTP/1.0\r\n\r\n";
  if (connect(connection, reinterpret_cast<const sockaddr*>(&to), sizeof to) != 0 ||
      send(connection, request.data(), request.size(), MSG_NOSIGNAL) < 0) {
    return "";
  }
  std::string response;
  char buffer[4096];
  for (ssize_t got = 0; (got = read(connection, buffer, sizeof buffer)) > 0;) {
    response.append(buffer, got);
  }
  return response;
}

TEST(HearthdTest, PrintsThePortsThatItTookAndServesOnThem) {
  const Hearthd daemon({.metrics = "127.0.0.1:0"});
  const auto loopback_port = MatchesRegex(R"(127\.0\.0\.1:[1-9][0-9]*)");
  ASSERT_THAT(daemon.address(), loopback_port);
  ASSERT_THAT(daemon.Printed("metrics on "), loopback_port);
  EXPECT_THAT(daemon.Printed("backend: "), ::testing::StartsWith(testing::Backend()));
  EXPECT_THAT(daemon.Printed("memory: "), HasSubstr("as a cache"));
  Peer(daemon.address(), {.spaces = {"chosen"}})
      .Do("queue_create {}; bind { name: 'chosen' structure @0 }");

  const std::string response = GetMetrics(daemon.Printed("metrics on "));
  EXPECT_THAT(response, HasSubstr(" 200 OK\r\n"));
  EXPECT_THAT(response, HasSubstr("\nhearth_instructions_total{opcode=\"bind\"} 1\n"));
  EXPECT_EQ(response.find("chosen"), std::string::npos);
  std::set<std::string> families;
  for (absl::string_view line : absl::StrSplit(response, '\n')) {
    if (absl::ConsumePrefix(&line, "# TYPE hearth_")) families.emplace(line);
  }
  EXPECT_EQ(families, (std::set<std::string>{"batch_size histogram",
                                             "claims gauge",
                                             "claims_expired_total counter",
                                             "elements_total counter",
                                             "errors_total counter",
                                             "host_memory_bytes gauge",
                                             "instructions_total counter",
                                             "kernel_busy_seconds_total counter",
                                             "kernel_launches_total counter",
                                             "leases gauge",
                                             "leases_expired_total counter",
                                             "log_bytes_total counter",
                                             "log_syncs_total counter",
                                             "snapshots_total counter",
                                             "snapshot_failures_total counter",
                                             "memory_bytes gauge",
                                             "memory_limit_bytes gauge",
                                             "merged_requests histogram",
                                             "running_seconds histogram",
                                             "waiting_deletes gauge",
                                             "waiting_seconds histogram"}));
}

TEST(HearthdTest, ASecondDaemonOnATakenPortFailsAndLeavesTheFirstServing) {
  const Hearthd first({.metrics = "127.0.0.1:0"});
  const std::string metrics = first.Printed("metrics on ");
  ExpectRefusal({.listen = first.address()}, 3, first.address() + ": Address already in use");
  ExpectRefusal({.metrics = metrics}, 3, metrics + ": Address already in use");
  EXPECT_EQ(Peer(first.address()).Try("array_create {}"), "OK");
  EXPECT_THAT(GetMetrics(metrics), HasSubstr("\nhearth_leases 1\n"));
}

TEST(HearthdTest, TakesOverASocketFileOnlyIfItsDaemonIsGone) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "socket";
  const Flags flags{.listen = "unix:" + path.string()};
  Hearthd first(flags);
  ASSERT_EQ(first.address(), flags.listen);
  EXPECT_EQ(first.Printed("metrics"), "");
  const std::string boot_id = Peer(flags.listen).Info().boot_id();
  ExpectRefusal(flags, 3, flags.listen + ": Address already in use");
  EXPECT_EQ(Peer(flags.listen).Info().boot_id(), boot_id);

  first.Stop(SIGKILL);
  ASSERT_TRUE(std::filesystem::is_socket(path));
  Hearthd next(flags);
  EXPECT_NE(Peer(next.address()).Info().boot_id(), boot_id);
  EXPECT_EQ(next.Stop(SIGINT).status, 0);
  EXPECT_FALSE(std::filesystem::exists(path));

  std::ofstream(path) << "precious";
  ExpectRefusal(flags, 3, "no socket");
  EXPECT_EQ(client_test::ReadFile(path), "precious");
}

TEST(HearthdTest, TakesMemoryAsBytesOrWithAUnit) {
  for (const auto& [size, bytes] :
       {std::pair("8388608", 8 * kMiB), std::pair("1.5GiB", 1536 * kMiB)}) {
    const Hearthd daemon({.memory = size});
    EXPECT_EQ(Peer(daemon.address()).Info().memory_bytes(), bytes);
  }
}

TEST(HearthdTest, RefusesBadFlagsAsUsage) {
  ExpectRefusal({.memory = "lots"}, 2, "\"lots\" is not a size");
  ExpectRefusal({.memory = "8"}, 2, "8MiB or more");
  ExpectRefusal({.backend = "tpu"}, 2, "--backend");
  ExpectRefusal({.listen = "127.0.0.1:65536"}, 2, "is not an address");
  ExpectRefusal({.listen = "unix:"}, 2, "path");
  ExpectRefusal({.metrics = "on"}, 2, "is not an address");
}

TEST(HearthdTest, WithNoGpuAutoSaysWhyItTookTheCpuAndCudaFailsForThatReason) {
  const Hearthd daemon({.backend = "auto", .hide_gpus = true});
  const v1::InfoResponse info = Peer(daemon.address()).Info();
  EXPECT_EQ(daemon.Printed("backend: "), "cpu (" + info.backend_detail() + ")");
  absl::string_view reason = info.backend_detail();
  ASSERT_TRUE(absl::ConsumePrefix(&reason, "2 threads; ")) << reason;
  EXPECT_THAT(std::string(reason), ::testing::ContainsRegex("CUDA|NVIDIA"));
  ExpectRefusal({.backend = "cuda", .hide_gpus = true}, 3, std::string(reason));
}

TEST(HearthdTest, ExitsCleanlyOnSigtermWithAStreamOpen) {
  Hearthd daemon({.metrics = "127.0.0.1:0"});
  const Peer peer(daemon.address());
  Call stream(peer, "Stream");
  stream.Send(peer.Program("array_create {}; bind { name: 'a' structure @0 member @0.1 }"));
  EXPECT_EQ(Verdict(stream.Reply()), "OK");
  const Outcome outcome = daemon.Stop(SIGTERM);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(daemon.Logged("stop").size(), 1) << outcome.err;
  EXPECT_TRUE(daemon.Logged("drain_overdue").empty());
  EXPECT_TRUE(absl::IsUnavailable(stream.Receive().status()));
}

}  // namespace
}  // namespace hearth::server_test
