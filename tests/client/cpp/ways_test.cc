#include "tests/client/cpp/ways.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <vector>

#include "absl/strings/match.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;

class ClientWaysTest : public EveryWayTest {
 protected:
  PendingResults StartWaitingDelete(const Queue<>& queue, const CallOptions& call = {}) {
    Program program;
    program.QueueDeleteMin(queue, 1, {.wait = absl::Hours(1)});
    PendingResults pending = queue.client().Start(std::move(program), call);
    EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_waiting_deletes") == 1; }));
    return pending;
  }
};

INSTANTIATE_TEST_SUITE_P(, ClientWaysTest, EveryWay(), WayName);

TEST_P(ClientWaysTest, OnlyARingTakesSharedMemory) {
  EXPECT_EQ(ActivityOf(client).buffer_bytes != 0, GetParam() == Way::kRing);
}

TEST_P(ClientWaysTest, ALoneLookupGivesItsValueOrNoneOrTheReasonAndRunsOnce) {
  const Array array = Must(Array::Create(client));
  const std::vector<uint32_t> indices{0, 127, 128, UINT32_MAX};
  const std::vector<uint64_t> values{0, UINT64_MAX, 1, 0x0102030405060708};
  const Versions version = Must(array.Write(Must(array.Empty()), indices, values));
  for (size_t row = 0; row < indices.size(); ++row) {
    EXPECT_EQ(Must(array.Get(version, indices[row])), values[row]);
  }
  EXPECT_EQ(Must(array.Get(version, 1)), std::nullopt);
  EXPECT_EQ(daemon.Metric("hearth_instructions_total{opcode=\"array_lookup\"}"), 5);
  const Versions foreign = Must(Must(Array::Create(client)).Empty());
  EXPECT_EQ(ReasonOf(array.Get(foreign, 0).status()), Reason::kStaleHandle);
  client.Close();
  EXPECT_FALSE(array.Get(version, 0).ok());
}

// The sizes lie on both sides of what fits a slot, of what gets a room, and of a page.
TEST_P(ClientWaysTest, AQueueMatchesItsModelAtEverySizeOfBatch) {
  std::mt19937_64 random(1);
  for (const size_t page_bytes : {size_t{64} << 20, size_t{150'000}}) {
    const auto queue = Must(Queue<>::Create(Connect({.page_bytes = page_bytes})));
    std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> model;
    for (const size_t rows : {0, 1, 100, 1790, 1800, 2100, 8000, 8300, 20'000}) {
      std::vector<uint64_t> keys(rows);
      std::vector<uint64_t> payloads(rows);
      for (size_t row = 0; row < rows; ++row) {
        model.push(keys[row] = random());
        payloads[row] = ~keys[row];
      }
      ASSERT_EQ(Must(queue.Insert(keys, payloads)), model.size());
      const auto taken = Must(queue.DeleteMin(rows == 20'000 ? UINT64_MAX : rows));
      ASSERT_EQ(taken.keys.size(), rows);
      for (size_t row = 0; row < rows; ++row, model.pop()) {
        ASSERT_EQ(taken.keys[row], model.top());
        ASSERT_EQ(taken.payloads[row], ~model.top());
      }
    }
  }
}

TEST_P(ClientWaysTest, AProgramOfLargeColumnsGivesTheSameResultsEachTimeItRuns) {
  constexpr uint32_t kRows = 20'000;
  std::vector<uint32_t> indices(kRows);
  std::vector<uint64_t> values(kRows);
  std::iota(indices.begin(), indices.end(), 0);
  std::iota(values.begin(), values.end(), 500);
  const Array array = Must(Array::Create(client));
  const Versions version = Must(array.Write(Must(array.Empty()), indices, values));
  Buffer<uint32_t> asked = Must(client.NewBuffer<uint32_t>(kRows));
  Program program;
  const auto copied = program.ArrayLookup(array, version, indices);
  const auto lent = program.ArrayLookup(array, version, asked);
  const auto listed = program.ArrayRange(array, version, 0, UINT32_MAX, kRows);
  // Earlier results are kept, and must not be written over.
  std::vector<Results> runs;
  for (uint32_t shift = 0; shift < 3; ++shift) {
    std::iota(asked.begin(), asked.end(), shift);
    runs.push_back(client.Run(program));
  }
  for (uint32_t shift = 0; shift < 3; ++shift) {
    std::vector<uint64_t> shifted(values.begin() + shift, values.end());
    shifted.resize(kRows);
    EXPECT_EQ(Must(runs[shift].Get<uint64_t>(copied.values)), values);
    EXPECT_EQ(Must(runs[shift].Get<uint64_t>(lent.values)), shifted);
    EXPECT_EQ(std::ranges::count(Must(runs[shift].View<uint8_t>(lent.found)), 0), shift);
    EXPECT_EQ(Must(runs[shift].Get<uint32_t>(listed.indices)), indices);
    EXPECT_EQ(ReasonFor(runs[shift].View<double>(lent.values)), "WRONG_TYPE");
  }
}

TEST_P(ClientWaysTest, VectorsAndDiagramsTakeLargeColumns) {
  std::vector<uint8_t> bytes(700'001);
  std::mt19937 random(2);
  std::ranges::generate(bytes, [&] { return random() % 2; });
  EXPECT_EQ(Must(Must(Vector<uint8_t>::Upload(Connect({.page_bytes = 300'000}), bytes)).Read()),
            bytes);

  bytes.resize(100'000);
  const auto manager = Must(BddManager::Create(client, 2));
  const Functions x = Must(manager.Variables({0, 1}));
  const auto flags =
      Must(manager.Evaluate(Must(manager.Apply(BddOperator::kXor, x[0], x[1])), {0, 1}, bytes));
  ASSERT_EQ(flags.size(), bytes.size() / 2);
  for (size_t row = 0; row < flags.size(); ++row)
    ASSERT_EQ(flags[row], bytes[2 * row] ^ bytes[2 * row + 1]);
}

TEST_P(ClientWaysTest, AProgramOfManySmallInstructionsNeedNotFitASlot) {
  const auto queue = Must(Queue<>::Create(client));
  Program program;
  ResultRef size;
  for (uint64_t key = 0; key < 2000; ++key) size = program.QueueInsert(queue, key, key);
  EXPECT_EQ(Must(client.Run(program).One(size)), 2000);
}

// More than the ring and the streams take together.
TEST_P(ClientWaysTest, ProgramsInFlightGetTheirOwnRepliesInAnyOrder) {
  constexpr uint64_t kPrograms = 250;
  const auto queue = Must(Queue<>::Create(client));
  std::vector<uint64_t> keys(kPrograms);
  std::iota(keys.begin(), keys.end(), 0);
  const auto vector = Must(Vector<uint64_t>::Upload(client, keys));
  std::vector<PendingResults> pending;
  for (const uint64_t key : keys) {
    Program program;
    program.QueueInsert(queue, program.VectorRead(vector.slice(key, 1)));
    pending.push_back(client.Start(std::move(program)));
  }
  std::vector<uint64_t> order = keys;
  std::ranges::shuffle(order, std::mt19937(3));
  for (const uint64_t key : order) ASSERT_EQ(Must(pending[key].Wait().One({0, 0})), key);
  EXPECT_EQ(Must(queue.DeleteMin(2 * kPrograms)).keys, keys);
  EXPECT_EQ(ReasonFor(pending[0].Wait()), "INVALID_ARGUMENT");
}

TEST_P(ClientWaysTest, AStartedProgramRunsBeforeItIsWaitedForAndKeepsItsClient) {
  const auto queue = Must(Queue<>::OpenOrCreate(client, "jobs"));
  Program program;
  const ResultRef size = program.QueueInsert("jobs", std::vector<uint64_t>(30'000, 7));
  PendingResults pending = Connect().Start(std::move(program));
  EXPECT_TRUE(Eventually([&] { return Must(queue.Size()) == 30'000; }));
  EXPECT_EQ(Must(pending.Wait().One(size)), 30'000);
}

TEST_P(ClientWaysTest, AStartedProgramThatCannotBeSentSaysSoWhenItIsWaitedFor) {
  Program misnamed;
  misnamed.Drop("\x80");
  EXPECT_EQ(ReasonFor(client.Start(std::move(misnamed)).Wait()), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(client.Start(Program(), {.timeout = absl::ZeroDuration()}).Wait()),
            "DEADLINE_EXCEEDED");
  EXPECT_EQ(ReasonFor(Connect({.lease = absl::ZeroDuration()}).Start(Program()).Wait()),
            "INVALID_ARGUMENT");
}

TEST_P(ClientWaysTest, AWaitingDeleteHoldsUpNoOtherProgram) {
  const auto queue = Must(Queue<>::Create(client));
  PendingResults pending = StartWaitingDelete(queue);
  Must(queue.Insert(5));
  EXPECT_EQ(Must(pending.Wait().One({0, 0})), 5);
}

TEST_P(ClientWaysTest, AProgramThatIsNotWaitedForIsCancelled) {
  const auto queue = Must(Queue<>::Create(client));
  static_cast<void>(StartWaitingDelete(queue));
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_waiting_deletes") == 0; }));
  Must(queue.Insert(5));
  EXPECT_THAT(Must(queue.Peek()).keys, ElementsAre(5));
}

TEST_P(ClientWaysTest, CancellationsAndTimeoutsStopAWait) {
  const auto queue = Must(Queue<>::Create(client));
  Cancellation cancellation;
  PendingResults pending = StartWaitingDelete(queue, {.cancellation = &cancellation});
  cancellation.Cancel();
  EXPECT_EQ(ReasonFor(pending.Wait()), "CANCELLED");
  EXPECT_EQ(
      ReasonFor(queue.DeleteMin(1, {.wait = absl::Hours(1)}, {.timeout = absl::Milliseconds(20)})),
      "DEADLINE_EXCEEDED");
}

TEST_P(ClientWaysTest, AJobIsListedAndStaysCancelled) {
  PendingResults pending = StartWaitingDelete(Must(Queue<>::OpenOrCreate(client, "jobs")));
  const Client watcher = Connect({.lease = absl::ZeroDuration()});
  std::optional<JobInfo> listed;
  ASSERT_TRUE(Eventually([&] {
    for (const JobInfo& job : ActivityOf(watcher).jobs) {
      if (job.operation == "queue_delete_min") listed = job;
    }
    return listed.has_value();
  }));
  EXPECT_EQ(listed->instructions, 1);
  EXPECT_FALSE(listed->atomic);
  EXPECT_GE(ActivityOf(watcher).programs, 1);
  Must(watcher.CancelJob(listed->id));
  EXPECT_EQ(ReasonFor(pending.Wait()), "CANCELLED");
  EXPECT_TRUE(absl::IsNotFound(watcher.CancelJob(listed->id)));
  EXPECT_EQ(ReasonFor(watcher.CancelJob(0)), "INVALID_ARGUMENT");
}

TEST_P(ClientWaysTest, NoOneSeesAnAtomicProgramHalfDone) {
  const auto left = Must(Queue<>::Create(client));
  const auto right = Must(Queue<>::Create(client));
  Must(left.Insert({1, 2, 3}));
  Must(right.Insert({4, 5, 6}));
  const auto shift = [&](const Queue<>& from, const Queue<>& to) {
    Program program;
    program.SetAtomic();
    program.QueueInsert(to, program.QueueDeleteMin(from, 1, Delivery::kDiscard).keys);
    for (int run = 0; run < 100; ++run) Must(client.Run(program).status());
  };
  auto rightward = std::async(std::launch::async, shift, left, right);
  auto leftward = std::async(std::launch::async, shift, right, left);
  Program count;
  count.SetAtomic();
  const ResultRef on_left = count.QueueSize(left);
  const ResultRef on_right = count.QueueSize(right);
  for (int run = 0; run < 100; ++run) {
    const Results results = client.Run(count);
    ASSERT_EQ(Must(results.One(on_left)) + Must(results.One(on_right)), 6);
  }
  rightward.get();
  leftward.get();
}

TEST_P(ClientWaysTest, MoreThreadsThanSlotsShareAClientAndEachEntryLeavesOnce) {
  constexpr uint64_t kThreads = 70;
  const auto queue = Must(Queue<>::Create(client));
  std::vector<std::future<uint64_t>> threads(kThreads);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      return Must(queue.DeleteMin(1, {.wait = absl::Minutes(1)})).keys.at(0);
    });
  }
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_waiting_deletes") == kThreads; }));
  std::vector<uint64_t> keys(kThreads);
  std::iota(keys.begin(), keys.end(), 0);
  Must(queue.Insert(keys));
  std::vector<uint64_t> popped(kThreads);
  std::ranges::transform(threads, popped.begin(), [](auto& thread) { return thread.get(); });
  std::ranges::sort(popped);
  EXPECT_EQ(popped, keys);
}

TEST_P(ClientWaysTest, AForkedChildIsToldWhyAndLeavesWhatIsItsParentsAlone) {
  std::optional<Queue<>> queue = Must(Queue<>::Create(Connect()));
  Buffer<uint64_t> keys = Must(queue->client().NewBuffer<uint64_t>(10'000));
  std::ranges::fill(keys, 9);
  std::optional<PendingResults> pending = StartWaitingDelete(*queue);
  const pid_t child = fork();
  if (child == 0) {
    const auto names_fork = [](const absl::Status& status) {
      return absl::StrContains(status.message(), "fork");
    };
    const bool told = names_fork(queue->Size().status()) &&
                      names_fork(queue->Insert(keys).status()) &&
                      names_fork(pending->Wait().status()) &&
                      names_fork(client.Start(Program()).Wait().status()) &&
                      names_fork(client.NewBuffer<float>(1).status()) &&
                      names_fork(Client::Connect(client.options()).status());
    pending.reset();
    keys = {};
    queue.reset();
    _exit(told ? 0 : 1);
  }
  int status = -1;
  ASSERT_TRUE(Eventually([&] { return waitpid(child, &status, WNOHANG) == child; }));
  EXPECT_EQ(status, 0);
  Must(queue->Insert(keys));
  EXPECT_EQ(Must(pending->Wait().One({0, 0})), 9);
}

}  // namespace
}  // namespace hearth::client_test
