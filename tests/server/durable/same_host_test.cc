// A data directory under the client library, whose small programs share a thread in the daemon.
#include <hearth/hearth.h>

#include <algorithm>
#include <future>
#include <iterator>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/client/cli/every_structure.h"
#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

Client ConnectToDurable(DurableDaemon& durable, const std::string& space = "") {
  return client_test::Must(
      Client::Connect({.address = durable.daemon().address(), .namespace_name = space}));
}

TEST(DurableClientTest, ProgramsFromManyRingsAreAllKeptAcrossSnapshots) {
  using client_test::Must;
  constexpr uint64_t kClients = 4, kEach = 150;
  DurableDaemon durable;
  durable.options.unix_socket = true;
  durable.storage.snapshot_after_bytes = 0;
  // So that nearly every change has to wait for room.
  durable.storage.store.chunk_bytes = 0;
  durable.daemon();
  std::vector<std::future<std::vector<uint64_t>>> clients;
  for (uint64_t first = 0; first < kClients * kEach; first += kEach) {
    clients.push_back(std::async(std::launch::async, [&, first] {
      const auto queue = Must(Queue<>::OpenOrCreate(ConnectToDurable(durable), "q"));
      std::vector<uint64_t> taken;
      for (uint64_t key = first; key < first + kEach; ++key) {
        Must(queue.Insert({key}));
        if (key % 2 == 0) taken.push_back(Must(queue.DeleteMin()).keys.at(0));
      }
      return taken;
    }));
  }
  std::vector<uint64_t> keys;
  for (auto& client : clients) std::ranges::copy(client.get(), std::back_inserter(keys));
  durable.Stop();
  const auto left = Must(Must(Queue<>::Open(ConnectToDurable(durable), "q")).Peek(UINT32_MAX));
  keys.insert(keys.end(), left.keys.begin(), left.keys.end());
  std::ranges::sort(keys);
  std::vector<uint64_t> all(kClients * kEach);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(keys, all);
}

TEST(DurableClientTest, ALoadIsKeptWholeOrNotAtAll) {
  using client_test::Must;
  DurableDaemon durable;
  std::string file;
  {
    const Client source = ConnectToDurable(durable);
    client_test::MakeEveryStructure(source);
    Must(source.Save([&](std::string_view piece) {
      file += piece;
      return absl::OkStatus();
    }));
    Must(ConnectToDurable(durable, "copy").Load([&] { return std::exchange(file, {}); }));
  }
  const std::string log = ReadFiles(durable.path()).at("log-1");
  durable.Crash();
  client_test::ExpectEveryStructure(ConnectToDurable(durable, "copy"));
  durable.AwaitSnapshot();
  durable.Stop();
  client_test::ExpectEveryStructure(ConnectToDurable(durable, "copy"));

  durable.SetFiles({{"log-1", log.substr(0, log.size() - 1)}});
  EXPECT_THAT(Must(ConnectToDurable(durable, "copy").List()), ::testing::IsEmpty());
  client_test::ExpectEveryStructure(ConnectToDurable(durable));
}

}  // namespace
}  // namespace hearth::server_test
