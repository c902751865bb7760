// The Unix socket, and what becomes of a ring when either end dies or breaks the rules.
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "server/daemon.h"
#include "server/same_host/socket_file.h"
#include "tests/client/cli/process.h"
#include "tests/harness/secrets.h"
#include "tests/server/same_host/ring_peer.h"

namespace hearth::server_test {
namespace {

using client_test::Must;
using client_test::ReasonFor;

TEST(SocketFileTest, HasItsModeAndReplacesOnlyADeadDaemonsFile) {
  const client_test::TemporaryFolder folder;
  const std::string path = (folder.path() / "socket").string();
  const auto mode = [&] { return static_cast<int>(std::filesystem::status(path).permissions()); };
  {
    const same_host::Descriptor dead(socket(AF_UNIX, SOCK_STREAM, 0));
    const sockaddr_un name = same_host::SocketAddress(path);
    ASSERT_EQ(bind(dead.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name), 0);
  }
  auto first = Must(server::SocketFile::Listen("unix:" + path, 0660));
  EXPECT_EQ(mode(), 0660);
  EXPECT_THAT(std::string(server::SocketFile::Listen("unix:" + path, 0600).status().message()),
              HasSubstr("in use"));
  EXPECT_EQ(mode(), 0660);

  std::filesystem::remove(path);
  auto second = Must(server::SocketFile::Listen("unix:" + path, 0600));
  first.reset();
  EXPECT_EQ(mode(), 0600);
  second.reset();
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(SocketFileTest, ADaemonServesEachAddressAndASecondOneFails) {
  const client_test::TemporaryFolder folder;
  const std::string first = "unix:" + (folder.path() / "first").string();
  const std::string second = "unix:" + (folder.path() / "second").string();
  server::DaemonOptions settings;
  std::optional<TestDaemon> daemon;
  daemon.emplace(testing::DaemonOptions{.adjust = [&](server::DaemonOptions& options) {
    options.listen = {first, "127.0.0.1:0", second};
    options.socket_mode = 0660;
    settings = options;
  }});
  const std::vector<std::string> addresses = daemon->daemon().addresses();
  ASSERT_THAT(addresses,
              ::testing::ElementsAre(first, ::testing::StartsWith("127.0.0.1:"), second));
  EXPECT_EQ(static_cast<int>(std::filesystem::status(SocketPath(second)).permissions()), 0660);
  settings.device.backend = server::BackendChoice::kCpu;
  EXPECT_THAT(std::string(server::Daemon::Start(settings).status().message()),
              ::testing::AllOf(HasSubstr(first), HasSubstr("in use")));

  RingPeer(first).Run(kMakeNamedQueue, "q");
  EXPECT_EQ(Peer(addresses[1]).Run("queue_insert { queue &q keys u[1] }"), "u[1]");
  EXPECT_EQ(RingPeer(second).Run("queue_size { queue &q }"), "u[1] u[0]");
  daemon.reset();
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(RingFailureTest, EachRequestIsJudgedByTheTokensInForce) {
  const client_test::TemporaryFolder folder;
  const std::string token(16, 't');
  const auto grant = [&](const std::string& line) {
    return testing::WriteSecret(folder.path() / "tokens", line);
  };
  const TestDaemon daemon(OnUnixSocket({.adjust = [&](server::DaemonOptions& options) {
    options.tokens = grant(token + " write default");
  }}));
  Peer peer(daemon, {.authorizations = {"Bearer " + token}});
  peer.Do(kMakeNamedQueue, "q");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease())), "UNAUTHENTICATED");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease(), "", token + "t")),
            "UNAUTHENTICATED");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease(), "other", token)),
            "PERMISSION_DENIED");
  const auto ring = Must(OpenRing(daemon.address(), peer.lease(), "", token));
  const auto run = [&](const std::string& text) {
    const v1::Program program = peer.Program(text);
    RingCall call = ring->Send(program, program.ByteSizeLong()).value();
    return Show(Must(AwaitResults(call)));
  };
  const std::string first = "sequence: 1; queue_insert { queue &q keys u[1] }";
  EXPECT_EQ(run(first), "u[1]");

  grant(token + " read default");
  daemon.daemon().Reload();
  EXPECT_EQ(run("queue_size { queue &q }; queue_insert { queue &q keys u[1] }"),
            "u[1] u[0]; PERMISSION_DENIED@1");
  grant(token + "t write default");
  daemon.daemon().Reload();
  EXPECT_EQ(run(first), "UNAUTHENTICATED");
  EXPECT_EQ(ReasonFor(ring->CreateBuffer(1, kRingPatience)), "UNAUTHENTICATED");
}

TEST(RingFailureTest, AWaitingDeleteTakesNothingOnceItsRightHasGone) {
  const client_test::TemporaryFolder folder;
  const std::string token(16, 't');
  const std::string other(16, 'o');
  const auto grant = [&](const std::string& line) {
    return testing::WriteSecret(folder.path() / "tokens", other + " write default\n" + line);
  };
  const TestDaemon daemon(OnUnixSocket(
      {.adjust = [&](server::DaemonOptions& options) { options.tokens = grant(""); }}));
  Peer inserter(daemon, {.authorizations = {"Bearer " + other}});
  for (const std::string& left : {token + " read default", std::string()}) {
    const std::string queue = left.empty() ? "revoked" : "narrowed";
    inserter.Do(kMakeNamedQueue, queue);
    grant(token + " write default");
    daemon.daemon().Reload();
    const Peer peer(daemon, {.authorizations = {"Bearer " + token}});
    const auto ring = Must(OpenRing(daemon.address(), peer.lease(), "", token));
    const v1::Program program = peer.Program(kWaitingDelete, queue);
    RingCall waiting = ring->Send(program, program.ByteSizeLong()).value();
    ASSERT_TRUE(DeletesAreWaiting(daemon, 1));

    grant(left);
    daemon.daemon().Reload();
    inserter.Do("queue_insert { queue &$0 keys u[7] }", queue);
    EXPECT_EQ(Show(Must(AwaitResults(waiting))), "CANCELLED@0");
    EXPECT_EQ(inserter.One("queue_size { queue &$0 }", queue), 1);
  }
}

TEST(RingFailureTest, ThereIsNoRingBeforeRecovery) {
  const TestDaemon daemon(OnUnixSocket({.recover = false}));
  EXPECT_THAT(std::string(OpenRing(daemon.address(), 1).status().message()), HasSubstr("recover"));
  Must(daemon.daemon().Recover());
  EXPECT_EQ(RingPeer(daemon).Run(kMakeNamedQueue, "q"), "-; -");
}

TEST(RingFailureTest, TheSocketIsPrivateAndTheRingIsSealed) {
  const TestDaemon daemon(OnUnixSocket());
  EXPECT_EQ(static_cast<int>(std::filesystem::status(SocketPath(daemon.address())).permissions()),
            0600);
  BareRing ring(daemon.address(), Peer(daemon).lease());
  const auto expect_sealed = [](int file) {
    EXPECT_NE(ftruncate(file, 0), 0);
    EXPECT_NE(ftruncate(file, 64 * kMiB), 0);
    EXPECT_NE(fcntl(file, F_ADD_SEALS, F_SEAL_FUTURE_WRITE), 0);
    EXPECT_EQ(fcntl(file, F_GET_SEALS), F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL);
  };
  expect_sealed(ring.connection().file());
  ring.connection().Send(same_host::Request{.kind = same_host::Request::kCreateBuffer, .bytes = 1});
  ASSERT_EQ(ring.connection().Receive(), "OK");
  expect_sealed(ring.connection().file());
}

TEST(RingFailureTest, AWrongHelloIsRefusedWithItsReason) {
  const TestDaemon daemon(OnUnixSocket());
  const Peer peer(daemon);
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease(), "default")), "OK");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease(), "other")), "LEASE_LOST");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease() + 1)), "LEASE_LOST");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), 0)), "LEASE_LOST");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease(), "a\nb")), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address() + "-not", peer.lease())), "UNAVAILABLE");
  for (const auto& [hello, reason] :
       {std::pair(same_host::Hello{.magic = {'G', 'E', 'T'}}, "UNSUPPORTED"),
        {{.version = same_host::kVersion + 1}, "UNSUPPORTED"},
        {{.token_bytes = UINT16_MAX}, "LIMIT_EXCEEDED"}}) {
    BareConnection connection(daemon.address());
    connection.Send(hello);
    EXPECT_EQ(connection.Receive(), reason);
    EXPECT_EQ(connection.Receive(), "END");
  }
}

TEST(RingFailureTest, HalfAHelloHoldsUpNoOne) {
  const TestDaemon daemon(OnUnixSocket());
  const same_host::Hello hello{.lease = Peer(daemon).lease()};
  const BareConnection silent(daemon.address());
  BareConnection slow(daemon.address());
  slow.Send(&hello, 5);
  BareConnection(daemon.address()).Send(&hello, 12);
  EXPECT_EQ(RingPeer(daemon).Run(kMakeNamedQueue, "q"), "-; -");
  slow.Send(reinterpret_cast<const char*>(&hello) + 5, sizeof hello - 5);
  EXPECT_EQ(slow.Receive(), "OK");
}

TEST(RingFailureTest, AnEncodingIsCheckedAsGrpcsAre) {
  const TestDaemon daemon(OnUnixSocket({.limits = {.instructions = 2}}));
  Peer peer(daemon);
  const BareRing ring(daemon.address(), peer.lease());
  const std::string tagged = peer.Program("tag: 9").SerializeAsString();
  for (const std::string& encoding :
       {tagged + "\x78\x01", tagged + "\x0a\x7f", tagged + std::string(5000, '\x78'),
        peer.Program("queue_create {}; queue_create {}; queue_create {}").SerializeAsString()}) {
    ring.Post(0, encoding);
    ring.Wake();
    const v1::Results results = ring.AwaitReply(0);
    EXPECT_TRUE(results.has_failure());
    EXPECT_EQ(results.DebugString(), peer.Execute(encoding).DebugString());
  }
}

TEST(RingFailureTest, AClientThatBreaksTheRulesLosesItsRing) {
  const TestDaemon daemon(OnUnixSocket());
  Peer peer(daemon);
  peer.Do(kMakeNamedQueue, "q");
  const auto post_length = [](uint32_t bytes) {
    return [bytes](BareRing& ring) {
      ring.memory().slots[1].request_bytes = bytes;
      ++ring.memory().posted[1];
    };
  };
  for (const std::function<void(BareRing&)>& offend :
       std::initializer_list<std::function<void(BareRing&)>>{
           post_length(same_host::kSlotBytes + 1), post_length(same_host::kNextPiece),
           [](BareRing& ring) { ring.Post(0, ""); },
           [](BareRing& ring) { ring.connection().Send(same_host::Request{.kind = 99}); }}) {
    BareRing ring(daemon.address(), peer.lease());
    ring.Post(0, peer.Program(kWaitingDelete, "q").SerializeAsString());
    ring.Wake();
    ASSERT_TRUE(DeletesAreWaiting(daemon, 1));
    offend(ring);
    ring.Wake();
    EXPECT_EQ(ring.connection().Receive(), "END");
    EXPECT_EQ(ring.memory().closed, 1);
    ASSERT_TRUE(DeletesAreWaiting(daemon, 0));
  }
}

TEST(RingFailureTest, ScribblingHarmsNoOneElse) {
  const TestDaemon daemon(OnUnixSocket());
  const RingPeer bystander(daemon, {.spaces = {"bystander"}});
  bystander.Run(kMakeNamedQueue, "q");
  Peer peer(daemon);
  peer.Do(kMakeNamedQueue, "q");
  const std::string insert =
      peer.Program("queue_insert { queue &q keys u[1] }").SerializeAsString();
  std::minstd_rand random;
  for (int round = 1; round <= 20; ++round) {
    const BareRing ring(daemon.address(), peer.lease());
    for (uint32_t slot = 0; slot < same_host::kSlots; ++slot) ring.Post(slot, insert);
    ring.Wake();
    // In odd rounds only the programs, so that the ring lasts.
    const size_t first = round % 2 == 1 ? offsetof(same_host::Slot, data) : 0;
    auto* const start = reinterpret_cast<volatile uint8_t*>(&ring.memory());
    for (int count = 0; count < 20000; ++count) {
      const size_t slot =
          offsetof(same_host::Ring, slots) + random() % same_host::kSlots * sizeof(same_host::Slot);
      start[slot + first + random() % 64] = count % 512 == 0 ? random() : 0;
      if (first == 0 && count % 512 == 0) start[random() % 256] = random();
    }
    ASSERT_EQ(bystander.Run("queue_insert { queue &q keys u[1] }"), absl::StrCat("u[", round, "]"));
  }
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
}

TEST(RingFailureTest, AKilledClientsProgramsAreCancelledAndItsRingIsFreed) {
  const TestDaemon daemon(OnUnixSocket({.quota = {.buffer_bytes = 3 * kMiB}}));
  Peer peer(daemon);
  peer.Do(kMakeNamedQueue, "q");
  BareRing ring(daemon.address(), peer.lease());
  ring.Post(0, peer.Program(kWaitingDelete, "q").SerializeAsString());
  ring.Wake();
  ASSERT_TRUE(DeletesAreWaiting(daemon, 1));
  const pid_t holder = fork();
  if (holder == 0) {
    sleep(60);
    _exit(0);
  }
  ASSERT_GT(holder, 0);
  ring.connection().Close();
  EXPECT_EQ(ReasonFor(OpenRing(daemon.address(), peer.lease())), "OUT_OF_MEMORY");
  kill(holder, SIGKILL);
  waitpid(holder, nullptr, 0);

  peer.Do("queue_insert { queue &q keys u[1] }");
  ASSERT_TRUE(DeletesAreWaiting(daemon, 0));
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[1] u[0]");
  EXPECT_TRUE(Eventually([&] { return OpenRing(daemon.address(), peer.lease()).ok(); }));
}

TEST(RingFailureTest, AKilledClientsProgramsAreCancelledThoughItsChildHasTheConnection) {
  const TestDaemon daemon(OnUnixSocket());
  Peer peer(daemon);
  peer.Do(kMakeNamedQueue, "q");
  const std::string wait = peer.Program(kWaitingDelete, "q").SerializeAsString();
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  same_host::Descriptor life(ends[0]);
  const same_host::Descriptor watch(ends[1]);
  const pid_t client = fork();
  if (client == 0) {
    try {
      life = {};
      const BareRing ring(daemon.address(), peer.lease());
      if (fork() != 0) {
        ring.Post(0, wait);
        ring.Wake();
      }
      // Both stay until the test ends.
      char unused = 0;
      _exit(read(watch.get(), &unused, 1) == 0 ? 0 : 1);
    } catch (...) {
      _exit(1);
    }
  }
  ASSERT_GT(client, 0);
  EXPECT_TRUE(DeletesAreWaiting(daemon, 1));
  kill(client, SIGKILL);
  waitpid(client, nullptr, 0);

  peer.Do("queue_insert { queue &q keys u[1] }");
  ASSERT_TRUE(DeletesAreWaiting(daemon, 0));
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[1] u[0]");
}

TEST(RingFailureTest, TheChildOfAForkLeavesTheRingAlone) {
  const TestDaemon daemon(OnUnixSocket());
  const RingPeer peer(daemon);
  peer.Run(kMakeNamedQueue, "q");
  std::optional<RingCall> wait = peer.Start(kWaitingDelete, "q");
  const v1::Program nothing;
  const pid_t child = fork();
  if (child == 0) {
    wait.reset();
    _exit(peer.channel().broken() && !peer.channel().Send(nothing, 0) ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  peer.Run("queue_insert { queue &q keys u[6] }");
  EXPECT_EQ(Show(Must(AwaitResults(*wait))), "u[6] u[0]");
}

TEST(RingFailureTest, ARingGoesWithItsLeaseAndDoesNotRenewIt) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer closed(daemon);
  const RingPeer expired(daemon, {.lease_millis = 1000});
  ASSERT_EQ(closed.grpc().Ask("CloseLease", "lease: $0", closed.lease()), "OK");
  EXPECT_TRUE(Eventually([&] { return closed.channel().broken() && expired.channel().broken(); }));
  EXPECT_FALSE(expired.channel().Send(v1::Program(), 0));
  EXPECT_EQ(ReasonFor(expired.channel().CreateBuffer(1, kRingPatience)), "UNAVAILABLE");
}

TEST(RingFailureTest, ADaemonThatStopsAnswersFirst) {
  std::optional<TestDaemon> daemon(std::in_place, OnUnixSocket());
  const RingPeer peer(*daemon);
  peer.Run(kMakeNamedQueue, "q");
  RingCall wait = peer.Start(kWaitingDelete, "q");
  ASSERT_TRUE(DeletesAreWaiting(*daemon, 1));
  daemon.reset();
  EXPECT_EQ(Verdict(Must(AwaitResults(wait))), "UNAVAILABLE@0");
  EXPECT_TRUE(peer.channel().broken());
}

// Until the ring ends. An insert's reply is the queue's size, so no two may be the same.
void InsertUntilTheEnd(const RingPeer& peer, bool atomic, std::vector<uint64_t>& sizes,
                       std::atomic<int>& answers) {
  v1::Program insert = peer.Program("queue_insert { queue &q keys u[1] }");
  insert.set_atomic(atomic);
  while (auto call = peer.channel().Send(insert, insert.ByteSizeLong())) {
    const absl::StatusOr<v1::Results> results = AwaitResults(*call);
    if (!results.ok()) {
      EXPECT_THAT(std::string(results.status().message()), HasSubstr("it hung up"));
    } else if (results->has_failure()) {
      EXPECT_EQ(results->failure().reason(), v1::REASON_UNAVAILABLE);
    } else {
      sizes.push_back(Numbers(*results).at(0));
      ++answers;
    }
  }
}

TEST(RingFailureTest, ADaemonThatStopsUnderLoadLeavesNoCallWaiting) {
  for (int round = 0; round < 5; ++round) {
    const TestDaemon daemon(OnUnixSocket({.adjust = [](server::DaemonOptions& options) {
      options.pollers = 2;
      options.drain = {};
    }}));
    const RingPeer peer(daemon);
    peer.Run(kMakeNamedQueue, "q");
    std::vector<std::vector<uint64_t>> sizes(4);
    std::atomic<int> answers = 0;
    std::vector<std::jthread> threads(sizes.size());
    for (size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([&, i] { InsertUntilTheEnd(peer, i == 0, sizes[i], answers); });
    }
    EXPECT_TRUE(Eventually([&] { return answers > 50; }));
    daemon.daemon().Stop();
    threads.clear();

    std::vector<uint64_t> all;
    for (const std::vector<uint64_t>& own : sizes) all.insert(all.end(), own.begin(), own.end());
    std::ranges::sort(all);
    // No gap: each insert that was applied was answered.
    EXPECT_EQ(std::ranges::adjacent_find(all), all.end());
    EXPECT_EQ(all.back(), all.size());
  }
}

TEST(RingFailureTest, ADaemonThatIsKilledIsMissed) {
  const client_test::TemporaryFolder folder;
  const std::string address = "unix:" + (folder.path() / "socket").string();
  client_test::Process daemon(testing::BinaryPath("hearthd"),
                              {"--listen", address, "--metrics=off", "--backend",
                               testing::Backend(), "--memory=64MiB", "--threads=2"});
  ASSERT_TRUE(Eventually([&] { return ReasonFor(OpenRing(address, 0)) == "LEASE_LOST"; }));
  const RingPeer sleeper(address);
  const RingPeer poller(address);
  sleeper.Run(kMakeNamedQueue, "q");
  RingCall slept_on = sleeper.Start(kWaitingDelete, "q");
  const RingCall polled = poller.Start(kWaitingDelete, "q");
  daemon.Signal(SIGKILL);
  EXPECT_THAT(std::string(AwaitResults(slept_on).status().message()), HasSubstr("it hung up"));
  EXPECT_TRUE(Eventually([&] { return polled.ready(); }));
  EXPECT_TRUE(sleeper.channel().broken() && poller.channel().broken());
}

TEST(RingFailureTest, ADaemonThatHasGoneSilentIsMissedAndOneThatIsOnlySlowIsNot) {
  const client_test::TemporaryFolder folder;
  const std::string address = "unix:" + (folder.path() / "socket").string();
  client_test::Process daemon(testing::BinaryPath("hearthd"),
                              {"--listen", address, "--metrics=off", "--backend",
                               testing::Backend(), "--memory=64MiB", "--threads=2"});
  ASSERT_TRUE(Eventually([&] { return ReasonFor(OpenRing(address, 0)) == "LEASE_LOST"; }));
  Peer peer(address);
  peer.Do(kMakeNamedQueue, "q");
  const auto ring = Must(internal::SameHostChannel::Open(SocketPath(address), "", "", peer.lease(),
                                                         kRingPatience, absl::Seconds(2)));
  const v1::Program wait =
      peer.Program("queue_delete_min { queue &q count: 1 wait_micros: 2500000 }");
  const auto run = [&] {
    std::optional<RingCall> call = ring->Send(wait, wait.ByteSizeLong());
    return call ? AwaitResults(*call).status() : absl::InternalError("not sent");
  };
  EXPECT_EQ(run(), absl::OkStatus());
  daemon.Signal(SIGSTOP);
  EXPECT_THAT(std::string(run().message()), HasSubstr("gone silent"));
  EXPECT_TRUE(ring->broken());
  daemon.Signal(SIGKILL);
}

}  // namespace
}  // namespace hearth::server_test
