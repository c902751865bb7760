// A daemon on a disk that is slow, full, failing or damaged.
#include <atomic>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <future>
#include <string>
#include <string_view>
#include <thread>

#include "absl/strings/str_cat.h"
#include "server/store/data_directory.h"
#include "server/store/format.h"
#include "server/store/system.h"
#include "tests/server/durable/durable_daemon.h"
#include "tests/server/durable/namespace_model.h"
#include "tests/server/store/model_disk.h"

namespace hearth::server_test {
namespace {

namespace store = server::store;

class WaywardDisk final : public store::System {
 public:
  int Create(int directory, const char* name) override {
    return full || no_new_files ? Fail(ENOSPC) : System::Create(directory, name);
  }
  int Allocate(int /*file*/, uint64_t offset, uint64_t bytes) override {
    return full || offset + bytes > longest_log ? Fail(ENOSPC) : 0;
  }
  ssize_t Write(int file, std::string_view bytes, uint64_t offset) override {
    if (writes_fail) return Fail(EIO);
    if (!short_writes) return System::Write(file, bytes, offset);
    const uint64_t turn = ++writes_;
    if (turn % 5 == 0) return Fail(EINTR);
    return System::Write(file, bytes.substr(0, 1 + turn % 97), offset);
  }
  int SyncFile(int file) override {
    ++syncs_begun;
    syncs_held.wait(true);
    return syncs_fail ? Fail(EIO) : System::SyncFile(file);
  }

  void ReleaseSyncs() {
    syncs_held = false;
    syncs_held.notify_all();
  }

  std::atomic<bool> full = false;
  std::atomic<bool> no_new_files = false;
  std::atomic<uint64_t> longest_log = UINT64_MAX;
  std::atomic<bool> short_writes = false;
  std::atomic<bool> writes_fail = false;
  std::atomic<bool> syncs_fail = false;
  std::atomic<bool> syncs_held = false;
  std::atomic<uint64_t> syncs_begun = 0;

 private:
  static int Fail(int error) {
    errno = error;
    return -1;
  }

  std::atomic<uint64_t> writes_ = 0;
};

class DurableDiskTest : public ::testing::Test {
 protected:
  DurableDiskTest() {
    durable_.storage.store.system = &disk_;
    durable_.storage.store.chunk_bytes = 0;
    durable_.storage.store.emergency_bytes = 4096;
    durable_.storage.snapshot_retry = std::chrono::milliseconds(1);
  }
  ~DurableDiskTest() override { disk_.ReleaseSyncs(); }

  Peer& peer() { return durable_.peer(); }
  void MakeQueue() {
    peer().Do("queue_create {}; bind { name: 'q' structure @0 }");
    for (const int key : {1, 2, 3}) peer().Do("queue_insert { queue &q keys u[$0] }", key);
  }
  // Uses up the room that the log had claimed, with the smallest of writes.
  void FillDisk() {
    disk_.full = true;
    for (int i = 0; i < 1000; ++i) {
      if (peer().Try("queue_discard { queue &q after u[99] }") != "OK") return;
    }
  }
  std::string QueueKeys() { return peer().Run("queue_peek { queue &q count: 9 }"); }
  // Expects the start to fail, and to alter nothing.
  std::string RefusalOf(const DirectoryFiles& files) {
    durable_.SetFiles(files);
    const absl::Status status = durable_.TryStart();
    EXPECT_EQ(ReadFiles(durable_.path()), files);
    return status.ToString();
  }

  WaywardDisk disk_;
  DurableDaemon durable_;
};

TEST_F(DurableDiskTest, NoReplyThatSawAChangeLeavesBeforeItIsSynced) {
  MakeQueue();
  peer().Do(
      "vector_create { type: ELEMENT_TYPE_U8 length: 1 }; bind { name: 'v' structure @0 };"
      "bind { name: 'old' structure @0 }; bdd_create {}; bind { name: 'm' structure @3 };"
      "queue_create {}; bind { name: 'calm' structure @5 }");
  const auto start = [&](const char* text) {
    return std::async(std::launch::async, [&, text] {
      Peer reader(durable_.daemon());
      std::string shown =
          *text == 0 ? absl::StrCat(reader.List("prefix: 'o'").names_size()) : reader.Run(text);
      return disk_.syncs_held ? "too early" : shown;
    });
  };
  const uint64_t syncs = disk_.syncs_begun;
  disk_.syncs_held = true;
  auto writer = start(
      "atomic: true; queue_insert { queue &q keys u[0] }; vector_write { vector &v values u[5] };"
      "bdd_add_variables { manager &m count: 1 }; drop { name: 'old' }");
  EXPECT_TRUE(Eventually([&] { return disk_.syncs_begun > syncs; }));
  // Once this has run, the writer has given up its locks.
  const double programs =
      durable_.daemon().Metric("hearth_instructions_total{opcode=\"queue_peek\"}");
  auto queue = start("queue_peek { queue &q count: 1 }");
  EXPECT_TRUE(Eventually([&] {
    return durable_.daemon().Metric("hearth_instructions_total{opcode=\"queue_peek\"}") > programs;
  }));
  auto vector = start("vector_read { slice { vector &v } }");
  auto manager = start("bdd_names { manager &m }");
  auto name = start("open { name: 'old' }");
  auto list = start("");
  EXPECT_EQ(peer().Run("queue_size { queue &calm }"), "u[0] u[0]");
  // A reply that does not wait gets the time to show it.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  disk_.ReleaseSyncs();
  EXPECT_EQ(writer.get(), "u[4]; -; u[0]; -");
  EXPECT_EQ(queue.get(), "u[0] u[0]");
  EXPECT_EQ(vector.get(), "u[5]");
  EXPECT_EQ(manager.get(), "t[]");
  EXPECT_EQ(name.get(), "NAME_NOT_FOUND@0");
  EXPECT_EQ(list.get(), "0");
}

TEST_F(DurableDiskTest, UnderEverySecondRepliesWaitForNoSyncAndAStopMakesOne) {
  durable_.storage.store.sync = store::SyncPolicy::kEverySecond;
  durable_.storage.store.sync_interval = std::chrono::hours(1);
  peer();
  const uint64_t syncs = disk_.syncs_begun;
  MakeQueue();
  EXPECT_EQ(disk_.syncs_begun, syncs);
  const DirectoryFiles written = ReadFiles(durable_.path());
  durable_.Stop();
  EXPECT_GT(disk_.syncs_begun, syncs);
  durable_.SetFiles(written);
  EXPECT_EQ(QueueKeys(), "u[1,2,3] u[0,0,0]");
}

TEST_F(DurableDiskTest, AFullDiskFailsWritesAndKeepsReadsGoing) {
  MakeQueue();
  peer().Do(
      "vector_create { type: ELEMENT_TYPE_U8 length: 1 }; bind { name: 'v' structure @0 };"
      "bdd_create {}; bind { name: 'm' structure @2 }; bind { name: 'spare' structure @0 }");
  FillDisk();
  for (const char* write :
       {"queue_insert { queue &q keys u[0] }", "queue_delete_min { queue &q count: 1 }",
        "queue_discard { queue &q after u[0] }", "vector_write { vector &v values u[1] }",
        "bdd_add_variables { manager &m count: 1 }", "bind { name: 'new' structure &q }"}) {
    EXPECT_EQ(peer().Run("queue_size { queue &q }; $0", write), "u[3] u[0]; STORAGE_FULL@1");
  }
  EXPECT_EQ(peer().Try("queue_create {}; queue_insert { queue @0 keys u[1] };"
                       "bind { name: 'new' structure @0 }"),
            "STORAGE_FULL@2");
  EXPECT_EQ(peer().Try("drop { name: 'spare' }"), "OK");
  const auto expect_unchanged = [&] {
    EXPECT_EQ(peer().List("").names_size(), 3);
    EXPECT_EQ(peer().Run("queue_size { queue &q }; vector_read { slice { vector &v } };"
                         "bdd_order { manager &m }"),
              "u[3] u[0]; u[0]; u[]");
  };
  expect_unchanged();
  durable_.Stop();
  expect_unchanged();

  disk_.full = false;
  peer().Do("queue_discard { queue &q after u[2] }");
  durable_.Stop();
  EXPECT_EQ(QueueKeys(), "u[1,2] u[0,0]");
}

TEST_F(DurableDiskTest, ClaimsLapseOnAFullDisk) {
  MakeQueue();
  Peer worker(durable_.daemon());
  worker.Do("queue_delete_min { queue &q count: 2 claim_micros: 3600000000 }");
  FillDisk();
  ASSERT_EQ(worker.Ask("CloseLease", "lease: $0", worker.lease()), "OK");
  EXPECT_EQ(peer().One("queue_size { queue &q }"), 3);
  disk_.full = false;
  peer().Do("queue_delete_min { queue &q count: 1 }");
  durable_.Stop();
  EXPECT_EQ(QueueKeys(), "u[2,3] u[0,0]");
}

TEST_F(DurableDiskTest, AnImageThatFillsTheDiskGetsNoNameAndASnapshotFreesItsRoom) {
  durable_.storage.snapshot_after_bytes = UINT64_MAX;
  MakeQueue();
  const uint64_t vector = peer().One(
      "vector_create { type: ELEMENT_TYPE_U8 length: 4000000 };"
      "vector_write { vector @0 values u[1] }; vector_write { vector @0 offset u[3999999] values "
      "u[2] }");
  disk_.longest_log = 3 * kMiB;
  disk_.no_new_files = true;
  EXPECT_EQ(peer().Try("bind { name: 'v' structure #$0 }", vector), "STORAGE_FULL@0");
  peer().Do("vector_write { vector #$0 values u[3] }", vector);
  const DirectoryFiles spoilt = ReadFiles(durable_.path());
  EXPECT_GT(spoilt.at("log-1").size(), kMiB);

  disk_.no_new_files = false;
  ASSERT_TRUE(Eventually([&] { return durable_.daemon().Metric("hearth_snapshots_total") > 0; }));
  EXPECT_FALSE(std::filesystem::exists(durable_.path() / "log-1"));
  disk_.longest_log = UINT64_MAX;
  peer().Do("bind { name: 'v' structure #$0 }", vector);
  durable_.Stop();
  EXPECT_EQ(peer().Run("vector_read { slice { vector &v length: 1 } }"), "u[3]");

  durable_.SetFiles(spoilt);
  EXPECT_EQ(peer().List("").names_size(), 1);
}

TEST(DurableVolumeTest, DroppingFreesADiskThatTheLogAloneHasFilled) {
  store_test::ModelDisk disk;
  disk.capacity = 64 << 10;
  DurableDaemon durable;
  durable.storage.store = {.emergency_bytes = 4096, .spare_bytes = 8192, .system = &disk};
  durable.storage.snapshot_retry = std::chrono::milliseconds(1);
  Peer& peer = durable.peer();
  peer.Do(
      "queue_create {}; bind { name: 'large' structure @0 };"
      "queue_create {}; bind { name: 'small' structure @2 }");
  constexpr char kInsert[] =
      "vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
      "queue_insert { queue &$1 keys { vector { vector @0 } } }";
  int inserts = 0;
  while (inserts < 100 && peer.Try(kInsert, 200, "large") == "OK") ++inserts;
  ASSERT_LT(inserts, 100);
  const auto snapshots = [&] { return durable.daemon().Metric("hearth_snapshots_total"); };
  EXPECT_TRUE(
      Eventually([&] { return durable.daemon().Metric("hearth_snapshot_failures_total") > 0; }));
  EXPECT_EQ(snapshots(), 0);

  peer.Do("drop { name: 'large' }");
  ASSERT_TRUE(Eventually([&] { return snapshots() > 0; }));
  EXPECT_EQ(peer.Try(kInsert, 2000, "small"), "OK");
  durable.Stop();
  EXPECT_EQ(durable.peer().Run("queue_size { queue &small }"), "u[2000] u[0]");
}

TEST_F(DurableDiskTest, ASnapshotThatFailsLosesNothingAndIsTriedAgain) {
  MakeQueue();
  disk_.no_new_files = true;
  durable_.LengthenLog();
  ASSERT_TRUE(
      Eventually([&] { return durable_.daemon().Metric("hearth_snapshot_failures_total") > 1; }));
  peer().Do("queue_insert { queue &q keys u[4] }");
  disk_.no_new_files = false;
  ASSERT_TRUE(Eventually([&] { return durable_.daemon().Metric("hearth_snapshots_total") > 0; }));
  durable_.Stop();
  EXPECT_EQ(QueueKeys(), "u[1,2,3,4] u[0,0,0,0]");
}

TEST_F(DurableDiskTest, ShortAndInterruptedWritesLoseNothing) {
  disk_.short_writes = true;
  NamespaceModel model(6);
  for (int i = 0; i < 60; ++i) {
    model.TakeResults(peer().Succeed(peer().Program(model.NextProgram(false))));
    if (i == 30) durable_.AwaitSnapshot();
  }
  durable_.Stop();
  model.Restart();
  model.Check(peer());
}

TEST_F(DurableDiskTest, AFailedWriteOrSyncEndsTheProcessWithNoReply) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (std::atomic<bool>* fault : {&disk_.writes_fail, &disk_.syncs_fail}) {
    const auto insert = [&] {
      MakeQueue();
      // The process that ends cannot clear up, and needs only the file that it has open.
      std::filesystem::remove_all(durable_.path().parent_path());
      *fault = true;
      peer().Try("queue_insert { queue &q keys u[4] }");
    };
    EXPECT_EXIT(insert(), ::testing::ExitedWithCode(3), "log-1: Input/output error");
  }
}

TEST_F(DurableDiskTest, ATornTailIsDroppedAndTheLogGoesOn) {
  MakeQueue();
  const std::string log = ReadFiles(durable_.path()).at("log-1");
  durable_.SetFiles({{"log-1", log.substr(0, log.size() - 3)}});
  EXPECT_EQ(QueueKeys(), "u[1,2] u[0,0]");
  peer().Do("queue_insert { queue &q keys u[7] }");
  durable_.Crash();
  EXPECT_EQ(QueueKeys(), "u[1,2,7] u[0,0,0]");
}

TEST_F(DurableDiskTest, DamageOrANewerFormatStopsTheStartAndAltersNothing) {
  MakeQueue();
  durable_.AwaitSnapshot();
  peer().Do("queue_insert { queue &q keys u[4] }");
  durable_.Stop();
  const DirectoryFiles sound = ReadFiles(durable_.path());
  ASSERT_EQ(sound.size(), 2);
  for (const auto& [name, contents] : sound) {
    const std::string file = durable_.path() / name;
    // After a clean stop, even the log's last record is not taken for a torn tail.
    DirectoryFiles files = sound;
    files[name][store::kFileHeaderBytes + store::kFrameHeaderBytes] ^= 1;
    EXPECT_THAT(RefusalOf(files), HasSubstr(absl::StrCat("DATA_LOSS: ", file, ", offset 28: ")));
    files = sound;
    files[name][8] = store::kFormatVersion + 1;
    EXPECT_THAT(RefusalOf(files), HasSubstr(file + ", offset 0: format version 2 is newer"));
    files.erase(name);
    EXPECT_THAT(RefusalOf(files), HasSubstr(file + " is missing"));
  }
  durable_.SetFiles(sound);
  EXPECT_EQ(QueueKeys(), "u[1,2,3,4] u[0,0,0,0]");
}

TEST_F(DurableDiskTest, ASoundRecordThatMakesNoSenseStopsTheStart) {
  struct Patience final : server::Waiter {
    bool Poll() override { return false; }
  } patience;
  MakeQueue();
  durable_.Stop();
  const DirectoryFiles sound = ReadFiles(durable_.path());
  // No encoding; a field from the future; a receipt whose result is no encoding.
  for (const std::string record : {"\xff\xff", "\x78\x01", "\x12\x03\x32\x01\xff"}) {
    durable_.SetFiles(sound);
    {
      const auto directory = client_test::Must(store::DataDirectory::Open(durable_.path()));
      client_test::Must(directory->Recover(
          {.log_record = [](uint64_t, std::string_view) { return absl::OkStatus(); }}));
      client_test::Must(directory->BeginWriting());
      store::LogWriter& log = directory->log();
      log.Append(client_test::Must(log.Reserve(record.size(), patience)), record);
    }
    EXPECT_THAT(RefusalOf(ReadFiles(durable_.path())),
                HasSubstr(absl::StrCat("log-1, offset ", sound.at("log-1").size(), ": ")));
  }
}

}  // namespace
}  // namespace hearth::server_test
