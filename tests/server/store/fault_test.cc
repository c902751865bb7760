// A data directory on a disk that fails, fills up or loses power.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <set>

#include "tests/server/store/history.h"
#include "tests/server/store/model_disk.h"

namespace hearth::store_test {
namespace {

using Call = ModelDisk::Call;
using store::SyncPolicy;

// Two runs of a directory's user, which goes on whatever fails.
class Workload {
 public:
  explicit Workload(SyncPolicy policy) : policy_(policy) {}

  ModelDisk& disk() { return disk_; }
  const Folder& folder() const { return folder_; }
  // How many records it has been told are durable under its policy, and how many are synced.
  size_t acknowledged() const { return acknowledged_; }
  size_t synced() const { return synced_; }
  int failures() const { return failures_; }

  // Whatever was lost, the record with a number is always the same.
  static std::string RecordAt(size_t index) {
    std::mt19937_64 random(index);
    return Noise(random, random() % 4 * 333);
  }

  static void ExpectAtLeast(size_t count, const Records& records) {
    EXPECT_GE(records.size(), count);
    for (size_t i = 0; i < records.size(); ++i) EXPECT_TRUE(records[i] == RecordAt(i)) << i;
  }

  void Run() {
    for (int run = 0; run < 2; ++run) {
      fatal_ = false;
      auto history = History::Open(
          folder_.path(),
          {.sync = policy_,
           .sync_interval = std::chrono::hours(1),
           .chunk_bytes = 1000,
           .emergency_bytes = 100,
           .spare_bytes = 0,
           .on_fatal = [&](const absl::Status&) { EXPECT_FALSE(fatal_.exchange(true)); },
           .system = &disk_});
      if (Note(history.status())) Use(*history);
    }
  }

 private:
  bool Note(const absl::Status& status) {
    failures_ += !status.ok();
    return status.ok();
  }

  void Commit(History& history) {
    const bool broken = fatal_;
    if (!Note(history.Commit(RecordAt(history.records().size())))) return;
    EXPECT_FALSE(broken);
    acknowledged_ = history.records().size();
    if (policy_ == SyncPolicy::kAlways) synced_ = history.records().size();
  }

  void Use(History& history) {
    ExpectAtLeast(acknowledged_, history.records());
    for (int i = 0; i < 3; ++i) Commit(history);
    const auto snapshot = history.DraftSnapshot();
    Commit(history);
    if (Note(snapshot.status()) && Note((*snapshot)->Publish())) synced_ = acknowledged();
    Note(history.log().Rotate().status());
    for (int i = 0; i < 2; ++i) Commit(history);
  }

  const SyncPolicy policy_;
  const Folder folder_;
  ModelDisk disk_;
  std::atomic<size_t> acknowledged_ = 0;
  std::atomic<size_t> synced_ = 0;
  std::atomic<bool> fatal_ = false;
  int failures_ = 0;
};

class StoreFaultTest : public ::testing::TestWithParam<SyncPolicy> {
 protected:
  // In a run with no fault.
  static int CountCalls(uint64_t longest_write) {
    Workload workload(GetParam());
    int calls = 0;
    workload.disk().longest_write = longest_write;
    workload.disk().before = [&](Call) {
      ++calls;
      return 0;
    };
    workload.Run();
    return calls;
  }
};

TEST_P(StoreFaultTest, ACrashBeforeAnyCallLosesNothingThatWasPromised) {
  Workload workload(GetParam());
  std::mt19937_64 random(1);
  // Each with the least number of records that it must hold.
  std::set<std::pair<Files, size_t>> crashes;
  workload.disk().before = [&](Call) {
    crashes.emplace(workload.disk().AfterKill(), workload.acknowledged());
    crashes.emplace(workload.disk().Synced(), workload.synced());
    for (int i = 0; i < 12; ++i) {
      crashes.emplace(workload.disk().AfterPowerCut(random), workload.synced());
    }
    return 0;
  };
  workload.Run();
  EXPECT_EQ(workload.failures(), 0);
  EXPECT_GT(crashes.size(), 100);
  for (const auto& [files, least] : crashes) {
    const Folder folder(files);
    Workload::ExpectAtLeast(least, RecoverAndGoOn(folder));
    for (const auto& [name, bytes] : folder.Read()) EXPECT_FALSE(name.ends_with(".tmp"));
  }
  Workload::ExpectAtLeast(12, RecoverAndGoOn(Folder(workload.disk().Synced())));
}

TEST_P(StoreFaultTest, AFailureOfAnyCallLosesNothingThatWasPromised) {
  // So that a write may also fail half way.
  constexpr uint64_t kLongestWrite = 700;
  std::mt19937_64 random(1);
  int failures = 0;
  for (int fault = CountCalls(kLongestWrite) - 1; fault >= 0; --fault) {
    for (const auto& [error, lasting] : {std::pair(EIO, false), {ENOSPC, false}, {EIO, true}}) {
      SCOPED_TRACE(::testing::Message()
                   << "call " << fault << ", error " << error << ", lasting " << lasting);
      Workload workload(GetParam());
      workload.disk().longest_write = kLongestWrite;
      workload.disk().before = [fault, error = error, lasting = lasting, calls = 0](Call) mutable {
        const int call = calls++;
        return call == fault || (lasting && call > fault) ? error : 0;
      };
      workload.Run();
      failures += workload.failures();
      Workload::ExpectAtLeast(workload.acknowledged(), RecoverAndGoOn(workload.folder()));
      Workload::ExpectAtLeast(workload.synced(),
                              RecoverAndGoOn(Folder(workload.disk().AfterPowerCut(random))));
    }
  }
  EXPECT_GT(failures, 100);
}

TEST_P(StoreFaultTest, ShortAndInterruptedCallsFailNothing) {
  Workload workload(GetParam());
  workload.disk().longest_write = 13;
  workload.disk().before = [calls = 0](Call call) mutable {
    return call != Call::kRename && call != Call::kRemove && ++calls % 2 == 0 ? EINTR : 0;
  };
  workload.Run();
  EXPECT_EQ(workload.failures(), 0);
  Workload::ExpectAtLeast(12, RecoverAndGoOn(workload.folder()));
}

INSTANTIATE_TEST_SUITE_P(Policy, StoreFaultTest,
                         ::testing::Values(SyncPolicy::kAlways, SyncPolicy::kEverySecond));

TEST(StoreDeathTest, AFailedWriteOrSyncEndsTheProcessAndSaysWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const Call failing : {Call::kWrite, Call::kSyncFile}) {
    const auto commit = [&] {
      ModelDisk disk;
      // The folder goes at once, since nothing could remove it later.
      History history = Must(History::Open(Folder().path(), {.system = &disk}));
      disk.before = [&](Call call) { return call == failing ? EIO : 0; };
      Must(history.Commit("lost"));
    };
    EXPECT_EXIT(commit(), ::testing::ExitedWithCode(3), "log_failed.*log-1: Input/output error");
  }
}

enum class Shortage : uint8_t { kBlocks, kBlocksThatCannotBeClaimed, kFileSize };

class StoreFullTest : public ::testing::TestWithParam<Shortage> {
 protected:
  StoreFullTest() {
    if (GetParam() != Shortage::kBlocksThatCannotBeClaimed) return;
    disk_.before = [](Call call) { return call == Call::kAllocate ? EOPNOTSUPP : 0; };
  }

  void Allow(uint64_t bytes) {
    (GetParam() == Shortage::kFileSize ? disk_.size_limit : disk_.capacity) = bytes;
  }

  History Start() {
    return Must(History::Open(folder_.path(),
                              {.chunk_bytes = 2000,
                               .emergency_bytes = 500,
                               .spare_bytes = 0,
                               .on_fatal = [](const absl::Status& why) { ADD_FAILURE() << why; },
                               .system = &disk_}));
  }

  static void Fill(History& history, store::Urgency urgency) {
    absl::Status status;
    for (int i = 0; i < 1000 && status.ok(); ++i)
      status = history.Commit(std::string(i % 50, 'x'), urgency);
    EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
  }

  const Folder folder_;
  ModelDisk disk_;
};

TEST_P(StoreFullTest, RefusesRecordsBeforehandUntilThereIsRoom) {
  Allow(8000);
  Records kept;
  {
    History history = Start();
    store::Reservation early = Must(history.log().Reserve(300, patient));
    early.Merge(Must(history.log().Reserve(300, patient)));
    Fill(history, store::Urgency::kOrdinary);
    EXPECT_GT(history.log().segment_bytes(), 6500);
    const size_t ordinary = history.records().size();
    Fill(history, store::Urgency::kUrgent);
    EXPECT_GT(history.records().size(), ordinary + 5);
    EXPECT_EQ(history.log().counters().refusals, 2);
    kept = history.records();
    kept.emplace_back(early.bytes(), 'y');
    Must(history.log().AwaitDurable(history.log().Append(std::move(early), kept.back()), patient));
  }
  History history = Start();
  EXPECT_EQ(history.records(), kept);
  EXPECT_TRUE(absl::IsResourceExhausted(history.Commit("refused")));
  Allow(100000);
  Must(history.Commit("taken"));
  Must(history.Snapshot());
  EXPECT_EQ(RecoverAndGoOn(Folder(disk_.Synced())), history.records());
}

TEST_P(StoreFullTest, AnUnusedReservationGivesItsRoomBack) {
  Allow(8000);
  History history = Start();
  for (int i = 0; i < 3; ++i) {
    const store::Reservation room = Must(history.log().Reserve(5000, patient));
    EXPECT_TRUE(absl::IsResourceExhausted(history.log().Reserve(5000, patient).status()));
  }
  EXPECT_TRUE(absl::IsResourceExhausted(history.log().Reserve(UINT64_MAX, patient).status()));
}

TEST_P(StoreFullTest, ASnapshotThatFindsNoRoomLeavesNoTrace) {
  Allow(8000);
  History history = Start();
  Must(history.Commit("a"));
  {
    const auto snapshot = Must(history.DraftSnapshot());
    EXPECT_TRUE(absl::IsResourceExhausted(snapshot->Add(std::string(300000, 'x'))));
    EXPECT_FALSE(snapshot->Publish().ok());
  }
  Must(history.Commit("b"));
  using ::testing::Key;
  EXPECT_THAT(folder_.Read(), ::testing::ElementsAre(Key("log-1"), Key("log-2")));
  EXPECT_EQ(RecoverAndGoOn(Folder(disk_.Synced())), (Records{"a", "b"}));
}

INSTANTIATE_TEST_SUITE_P(Of, StoreFullTest,
                         ::testing::Values(Shortage::kBlocks, Shortage::kBlocksThatCannotBeClaimed,
                                           Shortage::kFileSize));

}  // namespace
}  // namespace hearth::store_test
