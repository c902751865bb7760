#include <algorithm>
#include <future>

#include "absl/time/clock.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::IsEmpty;

class ClientSessionTest : public ConnectedTest {};

// A long chain of gates, each over a diagram of thousands of nodes: slow, in little memory.
Circuit SlowCircuit() {
  constexpr uint32_t kPairs = 12;
  Circuit circuit(2 * kPairs);
  std::vector<Signal> pairs(kPairs);
  for (uint32_t i = 0; i < kPairs; ++i) {
    pairs[i] = circuit.And({Circuit::Input(i), Circuit::Input(kPairs + i)});
  }
  Signal chain = circuit.Or(pairs);
  for (uint32_t i = 0; i < 200'000; ++i) chain = circuit.Xor({chain, pairs[i % kPairs]});
  circuit.AddOutput(chain);
  return circuit;
}

TEST_F(ClientSessionTest, InfoDescribesTheDaemon) {
  const ServerInfo info = Must(client.Info());
  EXPECT_EQ(info.backend, testing::Backend());
  EXPECT_EQ(info.memory_bytes, testing::DaemonOptions().memory_bytes);
  EXPECT_THAT(info.instructions, ::testing::Contains("queue_insert"));
}

TEST_F(ClientSessionTest, BadOptionsAreRefusedBeforeAnythingIsSent) {
  const std::string address = daemon.address();
  for (const ClientOptions& options : std::vector<ClientOptions>{
           {.address = "7411"},
           {.address = "http://" + address},
           {.address = "127.0.0.1:99999"},
           {.address = "unix:"},
           {.address = "unix:/" + std::string(200, 'x')},
           {.address = address, .namespace_name = "two\nlines"},
           {.address = address, .lease = absl::Milliseconds(1)},
           {.address = address, .page_bytes = 0},
           {.address = address, .token = "two words"},
           {.address = address, .tls = TlsOptions{.ca_file = "/no/such/file"}},
           {.address = address, .tls = TlsOptions{.key_file = "alone.key"}},
           {.address = address, .retry_time = absl::Seconds(-1)},
       }) {
    EXPECT_EQ(ReasonFor(Client::Connect(options)), "INVALID_ARGUMENT") << options.address;
  }
}

TEST_F(ClientSessionTest, ANameThatIsNotUtf8IsRefusedAndTheClientGoesOn) {
  for (const char* name : {"caf\xE9", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\x80"}) {
    EXPECT_EQ(ReasonFor(client.Drop(name)), "INVALID_ARGUMENT");
    EXPECT_EQ(ReasonFor(client.List(name)), "INVALID_ARGUMENT");
  }
  EXPECT_EQ(ReasonFor(client.Drop("caf\u00E9\u20AC\U0001F525")), "NAME_NOT_FOUND");
}

TEST_F(ClientSessionTest, NamespacesKeepTheirNamesApart) {
  const Client other = Connect({.namespace_name = "other"});
  Must(Queue<>::OpenOrCreate(other, "jobs"));
  EXPECT_THAT(Must(client.List()), IsEmpty());
  EXPECT_EQ(Must(other.List()).at(0).name, "jobs");
}

TEST_F(ClientSessionTest, ListJoinsThePagesOfALongCatalog) {
  constexpr int kNames = 10'500;
  const auto queue = Must(Queue<>::Create(client));
  Must(queue.Bind("unrelated"));
  for (int first = 0; first < kNames; first += 500) {
    Program program;
    for (int i = first; i < first + 500; ++i)
      program.Bind("n" + std::to_string(100'000 + i), queue);
    Must(client.Run(program).status());
  }
  const std::vector<NameInfo> names = Must(client.List("n"));
  ASSERT_EQ(names.size(), kNames);
  for (int i = 0; i < kNames; ++i) ASSERT_EQ(names[i].name, "n" + std::to_string(100'000 + i));
}

TEST_F(ClientSessionTest, AnIdleClientKeepsItsLease) {
  const auto queue = Must(Queue<>::Create(Connect({.lease = absl::Seconds(1)})));
  absl::SleepFor(absl::Milliseconds(2500));
  EXPECT_EQ(Must(queue.Size()), 0);
}

TEST_F(ClientSessionTest, TheLeaseEndsWithTheLastObjectThatUsesIt) {
  std::optional<Queue<>> queue = Must(Queue<>::Create(Connect({.lease = absl::Hours(1)})));
  EXPECT_EQ(Must(queue->Insert(1)), 1);
  EXPECT_EQ(daemon.Metric("hearth_leases"), 2);
  queue.reset();
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_leases") == 1; }));
}

TEST_F(ClientSessionTest, AClosedClientSaysSo) {
  const auto queue = Must(Queue<>::Create(client));
  client.Close();
  EXPECT_EQ(ReasonFor(queue.Size()), "LEASE_LOST");
}

TEST_F(ClientSessionTest, ThreadsShareAClientAndEachEntryLeavesOnce) {
  constexpr uint64_t kThreads = 20;
  constexpr uint64_t kEach = 25;
  const auto queue = Must(Queue<>::Create(client));
  std::vector<uint64_t> popped(kThreads * kEach);
  std::vector<std::future<void>> threads;
  for (uint64_t first = 0; first < popped.size(); first += kEach) {
    threads.push_back(std::async(std::launch::async, [&, first] {
      for (uint64_t key = first; key < first + kEach; ++key) {
        Must(queue.Insert(key));
        popped[key] = Must(queue.DeleteMin()).keys.at(0);
      }
    }));
  }
  for (auto& thread : threads) thread.get();
  std::ranges::sort(popped);
  for (uint64_t key = 0; key < popped.size(); ++key) ASSERT_EQ(popped[key], key);
}

TEST_F(ClientSessionTest, ATimeoutStopsALongInstructionAndThoseBeforeItStand) {
  Program program;
  const ResultRef manager = program.BddCreate(24);
  const ResultRef built = program.BddBuild(manager, SlowCircuit());
  const Results results = client.Run(program, {.timeout = absl::Seconds(1)});
  EXPECT_EQ(ReasonFor(results), "DEADLINE_EXCEEDED");
  EXPECT_EQ(InstructionOf(results.status()), built.instruction);
  EXPECT_EQ(Must(BddManager::Adopt(client, Must(results.One(manager))).Collect()), 0);
}

TEST_F(ClientSessionTest, AnotherThreadCancelsALongInstruction) {
  const auto manager = Must(BddManager::Create(client, 24));
  const Circuit slow = SlowCircuit();
  Cancellation cancellation;
  const std::jthread canceller([&] {
    absl::SleepFor(absl::Milliseconds(200));
    cancellation.Cancel();
  });
  EXPECT_EQ(ReasonFor(manager.Build(slow, {.cancellation = &cancellation})), "CANCELLED");
  EXPECT_EQ(Must(manager.Collect()), 0);
}

TEST_F(ClientSessionTest, ACallThatIsAlreadyCancelledOrOverdueIsNotSent) {
  const auto queue = Must(Queue<>::Create(client));
  Cancellation cancellation;
  cancellation.Cancel();
  EXPECT_EQ(ReasonFor(queue.Insert(1, 1, {.cancellation = &cancellation})), "CANCELLED");
  EXPECT_EQ(ReasonFor(queue.Insert(1, 1, {.timeout = absl::ZeroDuration()})), "DEADLINE_EXCEEDED");
  EXPECT_EQ(Must(queue.Size()), 0);
}

}  // namespace
}  // namespace hearth::client_test
