// Usage: hearth_search FILE [WORKERS [KILLS]]
//
// Finds the shortest round trip through the cities in a file, such as cities.txt, with worker
// processes that share a queue in the daemon that $HEARTH_SERVER names. Up to KILLS times it kills
// a worker and starts another. The answer stays the same.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <random>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "examples/or_throw.h"
#include "examples/search/worker.h"

namespace search {
namespace {

using Queue = hearth::WideQueue<>;

constexpr const char* kWorkerFlag = "--worker";
constexpr uint32_t kMostWorkers = 256;
// Much less, and a new worker would be killed before it had connected.
constexpr absl::Duration kTimeBetweenKills = absl::Milliseconds(25);

// This program again. gRPC does not survive a plain fork().
class WorkerProcess {
 public:
  WorkerProcess(std::string path, std::string name) {
    std::string program = "hearth_search";
    std::string flag = kWorkerFlag;
    char* const arguments[] = {program.data(), flag.data(), path.data(), name.data(), nullptr};
    if (posix_spawn(&id_, "/proc/self/exe", nullptr, nullptr, arguments, environ) != 0) {
      throw std::runtime_error("a worker cannot be started");
    }
  }
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    Wait();
  }

  // Whether it saw the frontier drained.
  bool Wait() {
    int status = -1;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status == 0;
  }

 private:
  pid_t id_ = 0;
};

void Search(const std::string& path, uint32_t worker_count, uint32_t kills) {
  const Salesman salesman(path);
  const auto client = OrThrow(hearth::Client::Connect());
  const hearth::QueueOptions options{.payload_bytes = salesman.cities()};
  const Queue frontier = OrThrow(Queue::Create(client, options));
  const Queue found = OrThrow(Queue::Create(client, options));
  const std::string name = "search-" + std::to_string(std::random_device()());
  OrThrow(frontier.Bind(FrontierName(name)));
  const absl::Cleanup drop_frontier = [&] { client.Drop(FrontierName(name)).IgnoreError(); };
  OrThrow(found.Bind(FoundName(name)));
  const absl::Cleanup drop_found = [&] { client.Drop(FoundName(name)).IgnoreError(); };
  OrThrow(frontier.Insert({0}, salesman.Start()));

  std::deque<WorkerProcess> workers;
  while (workers.size() < worker_count) workers.emplace_back(path, name);
  uint32_t killed = 0;
  while (killed < kills) {
    const auto [queued, claimed] = OrThrow(frontier.Counts());
    if (queued + claimed == 0) break;
    // It strikes while work is in hand.
    if (claimed > 0) {
      workers.pop_front();
      workers.emplace_back(path, name);
      ++killed;
    }
    absl::SleepFor(claimed > 0 ? kTimeBetweenKills : absl::Milliseconds(1));
  }
  bool drained = false;
  for (WorkerProcess& worker : workers) drained |= worker.Wait();
  if (!drained) throw std::runtime_error("every worker failed before the search was over");

  const Queue::Entries best = OrThrow(found.Peek());
  std::cout << "length " << best.keys.at(0) << "\ntour";
  for (const uint8_t city : best.payloads) std::cout << " " << int{city};
  std::cout << "\nkilled " << killed << "\n";
}

void Main(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == kWorkerFlag) {
    const auto client = OrThrow(hearth::Client::Connect());
    Work(Salesman(words[1]), {OrThrow(Queue::Open(client, FrontierName(words[2]))),
                              OrThrow(Queue::Open(client, FoundName(words[2])))});
    return;
  }
  uint32_t workers = 4;
  uint32_t kills = 0;
  if (words.empty() || words.size() > 3 ||
      (words.size() > 1 && !absl::SimpleAtoi(words[1], &workers)) ||
      (words.size() > 2 && !absl::SimpleAtoi(words[2], &kills)) || workers == 0 ||
      workers > kMostWorkers) {
    throw std::runtime_error("usage: hearth_search FILE [WORKERS [KILLS]], with 1 to 256 workers");
  }
  Search(words[0], workers, kills);
}

}  // namespace
}  // namespace search

int main(int count, char** arguments) try {
  search::Main({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::cerr << "search: " << error.what() << "\n";
  return EXIT_FAILURE;
}
