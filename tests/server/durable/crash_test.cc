// Kills a real hearthd at random moments, under load. HEARTH_CRASH_ROUNDS sets how many times.
//
// Each client has one program in flight at the kill, and sends it again afterwards. The reply says
// whether it was kept, so the client knows exactly what the daemon must hold.
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <iostream>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/client/cli/process.h"
#include "tests/server/durable/namespace_model.h"

namespace hearth::server_test {
namespace {

class CrashClient {
 public:
  explicit CrashClient(std::string space) : space_(std::move(space)) {}
  virtual ~CrashClient() = default;

  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t recalled() const { return recalled_; }

  // Connects to a new start of the daemon, and learns the fate of the program in flight.
  void Resume(const std::string& address) {
    peer_.emplace(address, PeerOptions{.spaces = {space_}});
    sequence_ = 0;
    if (!in_flight_) return;
    const v1::Results results = peer_->Execute(*std::exchange(in_flight_, {}));
    if (results.results().empty()) {
      EXPECT_EQ(Verdict(results), "LEASE_LOST");
      return Undo();
    }
    EXPECT_THAT(Verdict(results), ::testing::MatchesRegex("OK|LEASE_LOST@.*"));
    ++recalled_;
    Take(results);
  }

  void RunUntilKilled() {
    for (;;) {
      in_flight_ = peer_->Program(Next());
      in_flight_->set_received_through(sequence_);
      in_flight_->set_sequence(++sequence_);
      const absl::StatusOr<std::string> reply =
          peer_->Unary("Execute", in_flight_->SerializeAsString());
      if (!reply.ok()) return;
      v1::Results results;
      ASSERT_TRUE(results.ParseFromString(*reply));
      ASSERT_EQ(Verdict(results), "OK") << results.failure().message();
      in_flight_.reset();
      ++acknowledged_;
      Take(results);
    }
  }

  // After every client has resumed.
  virtual void Check() = 0;

 protected:
  Peer& peer() { return *peer_; }

 private:
  // A program that a crash keeps whole or not at all. Take or Undo follows.
  virtual std::string Next() = 0;
  virtual void Take(const v1::Results& results) = 0;
  virtual void Undo() {}

  const std::string space_;
  std::optional<Peer> peer_;
  uint64_t sequence_ = 0;
  std::optional<v1::Program> in_flight_;
  uint64_t acknowledged_ = 0;
  uint64_t recalled_ = 0;
};

// Every kind of structure, in a namespace of its own.
class ModelCrashClient final : public CrashClient {
 public:
  explicit ModelCrashClient(uint64_t seed)
      : CrashClient(absl::StrCat("model", seed)), model_(seed), before_(seed) {}

  void Check() override {
    model_.Restart();
    model_.Check(peer());
  }

 private:
  std::string Next() override {
    before_ = model_;
    return model_.NextProgram(/*indivisible=*/true);
  }
  void Take(const v1::Results& results) override { model_.TakeResults(results); }
  void Undo() override { model_ = before_; }

  NamespaceModel model_;
  NamespaceModel before_;
};

// One of several that put keys of their own into one queue, and take anyone's out.
class SharingCrashClient final : public CrashClient {
 public:
  // For each client: the keys that it has inserted and deleted since the last check.
  struct Tally {
    std::vector<uint64_t> inserted;
    std::vector<uint64_t> deleted;
  };
  struct Shared {
    std::array<Tally, 3> tallies;
    std::multiset<uint64_t> queued;
  };

  SharingCrashClient(Shared& shared, size_t place)
      : CrashClient("shared"), shared_(shared), tally_(shared.tallies.at(place)), key_(place) {}

  void Check() override {
    for (Tally& tally : shared_.tallies) {
      for (const uint64_t key : std::exchange(tally.inserted, {})) shared_.queued.insert(key);
    }
    for (Tally& tally : shared_.tallies) {
      for (const uint64_t key : std::exchange(tally.deleted, {})) {
        EXPECT_EQ(shared_.queued.erase(key), 1) << key << " was deleted twice, or never inserted";
      }
    }
    // Whichever client comes first makes it.
    peer().Try("queue_create {}; bind { name: 'q' structure @0 }");
    const v1::Results all =
        peer().Succeed(peer().Program("queue_peek { queue &q count: 9999999 }"));
    EXPECT_THAT(all.results(0).columns(0).unsigned_list().values(),
                ::testing::ElementsAreArray(shared_.queued));
  }

 private:
  bool inserts() const { return key_ / shared_.tallies.size() % 9 < 5; }
  std::string Next() override {
    key_ += shared_.tallies.size();
    return inserts() ? absl::StrCat("queue_insert { queue &q keys u[", key_, "] }")
                     : "queue_delete_min { queue &q count: 1 }";
  }
  void Take(const v1::Results& results) override {
    if (inserts()) return tally_.inserted.push_back(key_);
    for (const uint64_t key : results.results(0).columns(0).unsigned_list().values()) {
      tally_.deleted.push_back(key);
    }
  }

  Shared& shared_;
  Tally& tally_;
  uint64_t key_;
};

// Replaces a vector whose image takes records of its own, which also makes snapshots many and slow.
class BulkCrashClient final : public CrashClient {
 public:
  BulkCrashClient() : CrashClient("bulk") {}

  void Check() override {
    EXPECT_EQ(peer().Run("vector_read { slice { vector &v length: 1 } };"
                         "vector_read { slice { vector &v offset: 149999 } }"),
              kept_ == 0 ? "NAME_NOT_FOUND@0" : absl::Substitute("u[$0]; u[$0]", kept_));
  }

 private:
  std::string Next() override {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return absl::Substitute(
        "discard vector_create { type: ELEMENT_TYPE_U64 length: 150000 };"
        "vector_write { vector @0 values u[$0] };"
        "vector_write { vector @0 offset u[149999] values u[$0] };"
        "bind { name: 'v' structure @0 overwrite: true }",
        ++stamp_);
  }
  void Take(const v1::Results& /*results*/) override { kept_ = stamp_; }

  uint64_t stamp_ = 0;
  uint64_t kept_ = 0;
};

class KilledDaemon {
 public:
  std::string address() const { return "unix:" + (folder_.path() / "socket").string(); }
  std::filesystem::path data() const { return folder_.path() / "data"; }

  void Start(const char* fsync) {
    process_.emplace(
        testing::BinaryPath("hearthd"),
        std::vector<std::string>{"--listen", address(), "--metrics", "off", "--backend",
                                 testing::Backend(), "--memory", "1GiB", "--data-dir", data(),
                                 "--fsync", fsync, "--snapshot-after", "4KiB"});
  }
  bool Prints(const char* text) {
    return Eventually([&] { return absl::StrContains(process_->OutputSoFar(), text); });
  }
  client_test::Outcome Stop(int signal) {
    process_->Signal(signal);
    return process_->Wait();
  }

 private:
  client_test::TemporaryFolder folder_;
  std::optional<client_test::Process> process_;
};

TEST(CrashTest, NoAcknowledgedChangeIsLostAndNoneIsAppliedTwice) {
  const char* const setting = std::getenv("HEARTH_CRASH_ROUNDS");
  const int rounds = setting == nullptr ? 8 : std::stoi(setting);
  std::mt19937_64 random(rounds);
  const auto sleep_up_to = [&](uint64_t millis) {
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (millis * 1000)));
  };
  SharingCrashClient::Shared shared;
  std::vector<std::unique_ptr<CrashClient>> clients;
  for (size_t place = 0; place < shared.tallies.size(); ++place) {
    clients.push_back(std::make_unique<SharingCrashClient>(shared, place));
    clients.push_back(std::make_unique<ModelCrashClient>(place));
  }
  clients.push_back(std::make_unique<BulkCrashClient>());

  KilledDaemon daemon;
  int in_snapshots = 0, torn_tails = 0;
  const auto kill = [&] {
    const client_test::Outcome outcome = daemon.Stop(SIGKILL);
    EXPECT_EQ(outcome.status, -SIGKILL) << outcome.err;
    EXPECT_THAT(outcome.err, ::testing::Not(HasSubstr("snapshot_failed")));
    torn_tails += absl::StrContains(outcome.err, "torn_tail_dropped") ? 1 : 0;
  };
  const auto start_and_check = [&](const char* fsync) {
    daemon.Start(fsync);
    ASSERT_TRUE(daemon.Prints("ready\n")) << daemon.Stop(SIGKILL).err;
    for (const auto& client : clients) client->Resume(daemon.address());
    for (const auto& client : clients) client->Check();
  };
  for (int round = 0; round < rounds; ++round) {
    SCOPED_TRACE(absl::StrCat("round ", round));
    if (round % 5 == 4) {
      // While it recovers.
      daemon.Start("always");
      ASSERT_TRUE(daemon.Prints("listening"));
      sleep_up_to(30);
      kill();
    }
    // What is written survives the process under either policy.
    start_and_check(round % 3 == 2 ? "everysec" : "always");
    ASSERT_FALSE(HasFailure());
    std::vector<std::future<void>> running;
    running.reserve(clients.size());
    for (const auto& client : clients) {
      running.push_back(std::async(std::launch::async, [&] { client->RunUntilKilled(); }));
    }
    const std::filesystem::path draft = daemon.data() / "snapshot.tmp";
    if (round % 2 == 1) {
      EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(draft); }));
    }
    sleep_up_to(round % 2 == 1 ? 60 : 500);
    kill();
    in_snapshots += std::filesystem::exists(draft) ? 1 : 0;
    for (std::future<void>& client : running) client.get();
  }
  start_and_check("always");
  EXPECT_EQ(daemon.Stop(SIGTERM).status, 0);

  uint64_t acknowledged = 0, recalled = 0;
  for (const auto& client : clients) {
    acknowledged += client->acknowledged();
    recalled += client->recalled();
  }
  EXPECT_GT(acknowledged, 0);
  std::cout << rounds << " kills under load, " << in_snapshots << " of them in a snapshot; "
            << torn_tails << " torn tails; " << acknowledged << " programs acknowledged, and "
            << recalled << " more answered from the log\n";
}

TEST(CrashTest, HearthdSaysWhereItKeepsDataAndWhatItFindsWrongThere) {
  KilledDaemon daemon;
  daemon.Start("EverySec");
  ASSERT_TRUE(daemon.Prints("ready\n"));
  EXPECT_TRUE(daemon.Prints(("kept in " + daemon.data().string()).c_str()));
  Peer peer(daemon.address());
  EXPECT_EQ(peer.Info().durability(), "everysec");
  peer.Do("queue_create {}; bind { name: 'q' structure @0 }");
  EXPECT_EQ(daemon.Stop(SIGTERM).status, 0);

  const std::filesystem::path log = daemon.data() / "log-1";
  std::string sound = client_test::ReadFile(log);
  client_test::WriteFile(log, sound + "torn");
  daemon.Start("always");
  ASSERT_TRUE(daemon.Prints("ready\n"));
  EXPECT_THAT(daemon.Stop(SIGTERM).err, HasSubstr("torn_tail_dropped"));

  sound[60] ^= 1;
  client_test::WriteFile(log, sound);
  daemon.Start("always");
  const client_test::Outcome refused = daemon.Stop(0);
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr(log.string() + ", offset 28"));
  EXPECT_THAT(refused.out, ::testing::Not(HasSubstr("ready")));
}

TEST(CrashTest, HearthdRefusesStorageFlagsThatMeanNothing) {
  for (const std::vector<std::string>& flags : std::vector<std::vector<std::string>>{
           {"--fsync", "always"},
           {"--snapshot-after", "1MiB"},
           {"--data-dir", ""},
           {"--fsync", "never", "--data-dir", "/dev/null"},
           {"--snapshot-after", "soon", "--data-dir", "/dev/null"}}) {
    const client_test::Outcome outcome =
        client_test::Process(testing::BinaryPath("hearthd"), flags).Wait();
    EXPECT_EQ(outcome.status, 2) << flags.front();
    EXPECT_THAT(outcome.err, HasSubstr(flags.front()));
  }
}

}  // namespace
}  // namespace hearth::server_test
