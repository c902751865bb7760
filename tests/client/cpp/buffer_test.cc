#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/time/clock.h"
#include "tests/client/cpp/ways.h"

namespace hearth::client_test {
namespace {

constexpr uint64_t kMebibyte = 1 << 20;

class ClientBufferTest : public ConnectedTest {
 protected:
  // The quota holds the ring and four mebibytes of buffers.
  ClientBufferTest()
      : ConnectedTest({.quota = {.buffer_bytes = 13 * kMebibyte / 2}, .unix_socket = true}) {}

  uint64_t SharedBytes() const { return ActivityOf(client).buffer_bytes - ring_bytes; }

  const uint64_t ring_bytes = ActivityOf(client).buffer_bytes;
};

Buffer<uint64_t> CountingBuffer(const Client& client, size_t length, uint64_t first = 0) {
  Buffer<uint64_t> buffer = Must(client.NewBuffer<uint64_t>(length));
  std::iota(buffer.begin(), buffer.end(), first);
  return buffer;
}

// Whether the daemon reads in it what this process does.
bool ArrivesWhole(const Client& client, const Buffer<uint64_t>& buffer) {
  const auto vector = Must(Vector<uint64_t>::Create(client, buffer.size()));
  Must(vector.Write(0, buffer));
  return std::ranges::equal(Must(vector.Read()), buffer);
}

TEST_F(ClientBufferTest, EverySliceIsReadWhereItLies) {
  const Buffer<uint64_t> whole = CountingBuffer(client, 15'000);
  for (const auto& [offset, length] : std::vector<std::pair<size_t, size_t>>{
           {0, 15'000}, {1, 5000}, {777, 1}, {3, 129}, {14'000, SIZE_MAX}, {20'000, 5}}) {
    const Buffer<uint64_t> slice = whole.Slice(offset, length);
    EXPECT_EQ(slice.size(), std::min(length, 15'000 - std::min<size_t>(offset, 15'000)));
    EXPECT_TRUE(ArrivesWhole(client, slice)) << offset;
  }
  // A copy would have taken a second buffer.
  EXPECT_EQ(SharedBytes(), kMebibyte);
}

TEST_F(ClientBufferTest, ShortAndEmptyOnesAreOrdinaryMemory) {
  EXPECT_TRUE(ArrivesWhole(client, CountingBuffer(client, 100)));
  EXPECT_TRUE(ArrivesWhole(client, CountingBuffer(client, 0)));
  EXPECT_TRUE(ArrivesWhole(client, Buffer<uint64_t>()));
  EXPECT_EQ(SharedBytes(), 0);
  EXPECT_EQ(ReasonFor(client.NewBuffer<uint64_t>(SIZE_MAX / 4)), "OUT_OF_MEMORY");
}

TEST_F(ClientBufferTest, AProgramKeepsItsBufferFromBeingLentAgain) {
  const auto vector = Must(Vector<uint64_t>::Create(client, 10'000));
  Program program;
  program.VectorWrite(vector, 0, CountingBuffer(client, 10'000, 1));
  const Buffer<uint64_t> other = CountingBuffer(client, 10'000, 50'000);
  Must(client.Run(program).status());
  EXPECT_EQ(Must(vector.Read()).back(), 10'000);
}

TEST_F(ClientBufferTest, RepeatedCallsUseTheSameMemory) {
  const std::vector<uint64_t> values(50'000, 3);
  const auto vector = Must(Vector<uint64_t>::Create(client, values.size()));
  Program program;
  program.VectorWrite(vector, 0, values);
  const ResultRef read = program.VectorRead(vector.slice());
  for (int run = 0; run < 10; ++run) {
    EXPECT_EQ(Must(client.Run(program).Get<uint64_t>(read)), values);
    EXPECT_EQ(SharedBytes(), 2 * kMebibyte);
  }
}

TEST_F(ClientBufferTest, ALongResultIsReadWhereTheDaemonWroteIt) {
  const auto vector = Must(Vector<uint64_t>::Create(client, 50'000));
  const uint64_t* const pooled = CountingBuffer(client, 50'000, 1).data();
  Program program;
  const ResultRef read = program.VectorRead(vector.slice());
  const Results results = client.Run(program);
  EXPECT_EQ(Must(results.View<uint64_t>(read)).data(), pooled);
  EXPECT_EQ(std::ranges::count(Must(results.View<uint64_t>(read)), 0), 50'000);
}

TEST_F(ClientBufferTest, ALookupOfManyPagesIsOneProgramInTheSameMemoryEachTime) {
  const Client own = Connect({.page_bytes = 1000});
  const Array array = Must(Array::Create(own));
  const Versions empty = Must(array.Empty());
  const Versions version = Must(array.Update(empty, 7, 70));
  const Buffer<uint32_t> indices = Must(own.NewBuffer<uint32_t>(50'000));
  std::iota(indices.begin(), indices.end(), 0);
  const uint64_t programs = ActivityOf(client).programs;
  std::vector<const uint64_t*> places;
  while (places.size() < 2) {
    Program program;
    const ResultRef found = program.ArrayLookup(array, version, indices).values;
    const Results results = own.Run(program);
    const auto values = Must(results.View<uint64_t>(found));
    EXPECT_EQ(values.at(7), 70);
    EXPECT_EQ(std::ranges::count(values, 0), 49'999);
    places.push_back(values.data());
  }
  EXPECT_EQ(places[0], places[1]);
  EXPECT_EQ(ActivityOf(client).programs, programs + 2);
}

TEST_F(ClientBufferTest, AResultThatTurnsOutShortHoldsNoBuffer) {
  const auto queue = Must(Queue<>::Create(client));
  Program program;
  const ResultRef keys = program.QueuePeek(queue, 50'000).keys;
  std::vector<Results> kept;
  for (uint64_t key = 0; key < 3; ++key) {
    Must(queue.Insert(key));
    kept.push_back(client.Run(program));
  }
  EXPECT_EQ(SharedBytes(), kMebibyte);
  EXPECT_EQ(Must(kept[1].Get<uint64_t>(keys)), (std::vector<uint64_t>{0, 1}));
}

TEST_F(ClientBufferTest, TheBufferOfAnAbandonedProgramIsNeverLentAgain) {
  const auto queue = Must(Queue<>::Create(client));
  {
    Program program;
    program.QueueDeleteMin(queue, 50'000, {.wait = absl::Hours(1)});
    const PendingResults abandoned = client.Start(std::move(program));
    EXPECT_EQ(SharedBytes(), kMebibyte);
  }
  Must(client.FlushReleases());
  EXPECT_TRUE(Eventually([&] { return SharedBytes() == 0; }));
}

TEST_F(ClientBufferTest, ABufferThatComesTooLateForItsCallIsReleased) {
  const auto queue = Must(Queue<>::Create(client));
  Program program;
  program.QueuePeek(queue, 200'000);
  // Some of these run out while the daemon makes the room for their results.
  for (absl::Duration timeout = absl::Microseconds(20); timeout < absl::Milliseconds(2);
       timeout *= 1.5) {
    client.Run(program, {.timeout = timeout}).status().IgnoreError();
    absl::SleepFor(absl::Milliseconds(20));
  }
  // These fit only when that room, which takes the whole quota, has been released.
  EXPECT_TRUE(Eventually([&] {
    const Buffer<uint64_t> first = CountingBuffer(client, kMebibyte / 8);
    const Buffer<uint64_t> second = CountingBuffer(client, kMebibyte / 8);
    return SharedBytes() == 2 * kMebibyte;
  }));
}

TEST_F(ClientBufferTest, PastTheQuotaEverythingStillWorks) {
  const Buffer<uint64_t> all = CountingBuffer(client, kMebibyte / 2);
  EXPECT_EQ(SharedBytes(), 4 * kMebibyte);
  EXPECT_TRUE(ArrivesWhole(client, CountingBuffer(client, 50'000)));
  const Client ringless = Connect();
  EXPECT_TRUE(ArrivesWhole(ringless, CountingBuffer(ringless, 50'000)));
  EXPECT_EQ(SharedBytes(), 4 * kMebibyte);
}

TEST_F(ClientBufferTest, IdleBuffersMakeWayForOneOfAnotherSize) {
  CountingBuffer(client, 2 * kMebibyte / 8);
  EXPECT_EQ(SharedBytes(), 2 * kMebibyte);
  const Buffer<uint64_t> larger = CountingBuffer(client, 3 * kMebibyte / 8);
  EXPECT_EQ(SharedBytes(), 3 * kMebibyte);
}

TEST_F(ClientBufferTest, OneOutlivesItsClientAndServesAnother) {
  const Buffer<uint64_t> buffer = CountingBuffer(Connect(), 15'000, 4);
  EXPECT_TRUE(Eventually([&] { return SharedBytes() == 0; }));
  EXPECT_EQ(buffer[14'999], 15'003);
  EXPECT_TRUE(ArrivesWhole(client, buffer));
}

TEST(ClientBufferLifeTest, BuffersAndResultsOutliveTheDaemon) {
  Buffer<uint64_t> buffer;
  std::optional<Results> results;
  {
    const testing::TestDaemon daemon({.unix_socket = true});
    const Client client = Must(Client::Connect({.address = daemon.address()}));
    buffer = CountingBuffer(client, 50'000);
    const auto vector = Must(Vector<uint64_t>::Create(client, buffer.size()));
    Must(vector.Write(0, buffer));
    Program program;
    program.VectorRead(vector.slice());
    results = client.Run(program);
  }
  EXPECT_TRUE(std::ranges::equal(Must(results->View<uint64_t>({0, 0})), buffer));
}

}  // namespace
}  // namespace hearth::client_test
