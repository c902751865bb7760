// A data directory on a disk that works.
#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <thread>

#include "server/store/format.h"
#include "tests/server/store/history.h"
#include "tests/server/store/model_disk.h"

namespace hearth::store_test {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Pair;

class StoreLogTest : public ::testing::TestWithParam<store::SyncPolicy> {};

TEST_P(StoreLogTest, KeepsWhatAListWouldThroughSnapshotsAndRestarts) {
  const Folder folder;
  std::mt19937_64 random(1);
  store::Options options = WithoutSyncs();
  options.sync = GetParam();
  Records model;
  for (int run = 0; run < 20; ++run) {
    History history = Must(History::Open(folder.path(), options));
    ASSERT_TRUE(history.records() == model) << "run " << run;
    EXPECT_EQ(history.recovery().next_number, model.size() + 1);
    EXPECT_EQ(history.recovery().snapshot_records + history.recovery().log_records, model.size());
    EXPECT_FALSE(history.recovery().torn_tail.has_value());
    for (uint64_t steps = random() % 30; steps > 0; --steps) {
      const uint64_t choice = random() % 30;
      if (choice < 2) Must(history.Snapshot());
      if (choice == 2) Must(history.DraftSnapshot());
      if (choice == 3) {
        EXPECT_EQ(Must(history.log().Rotate()), model.size() + 1);
      }
      if (choice < 5) continue;
      // Some are empty, and some about as long as a file's buffer.
      model.push_back(Noise(random, choice == 5 ? 262100 + random() % 90 : random() % 9 * 70));
      Must(choice % 2 == 0 ? history.Commit(model.back()) : history.Append(model.back()));
    }
  }
}

TEST_P(StoreLogTest, ConcurrentWritersFindTheirRecordsUnderTheirNumbers) {
  constexpr int kWriters = 6;
  constexpr int kEach = 150;
  const Folder folder;
  ModelDisk disk;
  Records by_number(kWriters * kEach);
  History history =
      Must(History::Open(folder.path(), {.sync = GetParam(),
                                         .sync_interval = std::chrono::milliseconds(1),
                                         .buffer_bytes = 100,
                                         .chunk_bytes = 300,
                                         .emergency_bytes = 0,
                                         .system = &disk}));
  store::LogWriter& log = history.log();
  std::vector<std::jthread> writers(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) {
    writers[writer] = std::jthread([&, writer] {
      for (int i = 0; i < kEach; ++i) {
        const std::string record = std::to_string(writer * kEach + i);
        store::Reservation room = Must(log.Reserve(record.size() + i % 3, patient));
        if (writer == 0 && i % 10 == 0) Must(log.Rotate());
        const uint64_t number = log.Append(std::move(room), record);
        by_number.at(number - 1) = record;
        Must(log.AwaitDurable(number, patient));
        EXPECT_GE(log.durable(), number);
      }
    });
  }
  writers.clear();
  EXPECT_EQ(log.counters().records, by_number.size());
  const bool always = GetParam() == store::SyncPolicy::kAlways;
  EXPECT_EQ(RecoverAndGoOn(Folder(always ? disk.Synced() : disk.AfterKill())), by_number);
}

INSTANTIATE_TEST_SUITE_P(Policy, StoreLogTest,
                         ::testing::Values(store::SyncPolicy::kAlways,
                                           store::SyncPolicy::kEverySecond));

// Holds up the disk's first sync of a file from now on.
class StalledSync {
 public:
  explicit StalledSync(ModelDisk& disk) {
    disk.before = [this](ModelDisk::Call call) {
      if (call == ModelDisk::Call::kSyncFile && armed_.exchange(false)) {
        reached_.count_down();
        released_.wait();
      }
      return 0;
    };
  }
  void Arm() { armed_ = true; }
  void AwaitStall() { reached_.wait(); }
  void Release() { released_.count_down(); }

 private:
  std::atomic<bool> armed_ = false;
  std::latch reached_{1};
  std::latch released_{1};
};

TEST(StoreCommitTest, RecordsThatComeDuringASyncShareTheNextAndAreBounded) {
  const Folder folder;
  ModelDisk disk;
  StalledSync stall(disk);
  History history = Must(History::Open(folder.path(), {.buffer_bytes = 1000, .system = &disk}));
  stall.Arm();
  Must(history.Append("first"));
  stall.AwaitStall();
  for (int i = 0; i < 10; ++i) Must(history.Append(std::string(80, 'x')));
  FixedWaiter impatient(true);
  EXPECT_TRUE(absl::IsCancelled(history.log().Reserve(1, impatient).status()));
  EXPECT_EQ(history.log().durable(), 0);
  stall.Release();
  Must(history.log().AwaitDurable(11, impatient));
  EXPECT_EQ(history.log().counters().syncs, 2);
  EXPECT_EQ(history.log().counters().bytes, 11 * store::kFrameHeaderBytes + 805);
}

TEST(StoreCommitTest, EverySecondSyncsByItselfAndNoCommitWaitsForIt) {
  const Folder folder;
  ModelDisk disk;
  StalledSync stall(disk);
  History history =
      Must(History::Open(folder.path(), {.sync = store::SyncPolicy::kEverySecond,
                                         .sync_interval = std::chrono::milliseconds(5),
                                         .system = &disk}));
  stall.Arm();
  Must(history.Commit("a"));
  stall.AwaitStall();
  Must(history.Commit("b"));
  EXPECT_EQ(RecoverAndGoOn(Folder(disk.Synced())), Records{});
  stall.Release();
  Must(history.log().Sync());
  EXPECT_EQ(RecoverAndGoOn(Folder(disk.Synced())), (Records{"a", "b"}));
}

TEST(StoreDirectoryTest, ASnapshotReplacesTheOlderFilesAndNoOthers) {
  const Folder folder({{"log-01", "mine"}, {"log-1.bak", "mine"}, {"notes", "mine"}});
  History history = Must(History::Open(folder.path(), {}));
  for (const char* record : {"a", "b"}) {
    Must(history.Commit(record));
    Must(history.Snapshot());
  }
  Must(history.DraftSnapshot());
  EXPECT_THAT(folder.Read(), ElementsAre(Pair("log-01", "mine"), Pair("log-1.bak", "mine"),
                                         Key("log-3"), Pair("notes", "mine"), Key("snapshot-3")));
}

TEST(StoreDirectoryTest, OneOwnerAtATimeHasIt) {
  const Folder folder;
  const std::string path = folder.PathOf("made/on demand");
  std::filesystem::create_directory_symlink(path, folder.PathOf("link"));
  {
    History owner = Must(History::Open(path, {}));
    for (const std::string& spelling : {path, path + "/", folder.PathOf("link")}) {
      const absl::Status refusal = History::Open(spelling).status();
      EXPECT_TRUE(absl::IsFailedPrecondition(refusal));
      EXPECT_THAT(refusal.ToString(), HasSubstr(spelling + " is in use"));
    }
    Must(owner.Commit("kept"));
  }
  EXPECT_EQ(Must(History::Open(path)).records(), Records{"kept"});
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_all);
  EXPECT_EQ(std::filesystem::status(path + "/log-1").permissions(),
            perms::owner_read | perms::owner_write);
}

TEST(StoreDirectoryTest, APathThatIsNoFolderIsNamed) {
  const Folder folder(Files{{"file", "x"}});
  for (const char* name : {"file", "file/below"}) {
    EXPECT_THAT(History::Open(folder.PathOf(name)).status().ToString(),
                HasSubstr(folder.PathOf(name) + ": Not a directory"));
  }
  EXPECT_THAT(folder.Read(), ElementsAre(Pair(_, "x")));
}

TEST(StoreDirectoryTest, ARecordThatItsUserRefusesIsPlacedAndNothingIsWritten) {
  const Folder folder;
  Must(Must(History::Open(folder.path())).Commit("a"));
  const auto directory = Must(store::DataDirectory::Open(folder.path()));
  const auto refuse = [](uint64_t, std::string_view) { return absl::AbortedError("no"); };
  EXPECT_EQ(directory->Recover({.log_record = refuse}).status(),
            absl::AbortedError(folder.PathOf("log-1") + ", offset 28: no"));
  EXPECT_TRUE(absl::IsFailedPrecondition(directory->BeginWriting()));
}

}  // namespace
}  // namespace hearth::store_test
