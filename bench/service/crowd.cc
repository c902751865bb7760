// Many clients that each send single operations: processes on the same host, and gRPC connections.
#include <hearth/hearth.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <iostream>
#include <thread>

#include "absl/strings/str_format.h"
#include "bench/bare_grpc.h"
#include "bench/service/chain.h"
#include "bench/service/service.h"
#include "bench/structures/draws.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

using Role = CrowdMember::Role;

constexpr double kTargetOperations = 1e6;
constexpr double kTargetEchoShare = 0.7;
constexpr uint32_t kConnectionsForEachProcess = 32;
constexpr const char* kCrowdQueue = "crowd";

void AwaitStart() {
  absl::PrintF("ready\n");
  std::cin.get();
}

// Keeps `width` programs in flight. `make` and `check` get each one's number.
template <typename Make, typename CheckResults>
uint64_t Pipeline(const Client& client, const CrowdMember& member, Make make, CheckResults check) {
  std::deque<PendingResults> calls;
  uint64_t started = 0;
  uint64_t ended = 0;
  AwaitStart();
  for (const Stopwatch stopwatch;;) {
    while (calls.size() < member.width && stopwatch.Seconds() < member.seconds) {
      Program program;
      make(program, started++);
      calls.push_back(client.Start(std::move(program)));
    }
    if (calls.empty()) return ended;
    check(calls.front().Wait(), ended++);
    calls.pop_front();
  }
}

uint64_t LookUp(const CrowdMember& member) {
  const Client client = Must(Client::Connect({.address = member.address}));
  const bool alone = member.role == Role::kOwnLookups;
  const std::string name = alone ? absl::StrCat(Chain::kName, getpid()) : Chain::kName;
  if (alone) Chain::MakeNamed(client, name);
  const OpenedArray chain = Must(Array::Open(client, name));
  if (alone) Must(client.Drop(name));
  const auto index = [](uint64_t n) { return DrawBelow(Stream::kIndices, n, Chain::kIndices); };
  const Handle version = chain.version.handles().front();
  return Pipeline(
      client, member,
      [&](Program& program, uint64_t n) { program.ArrayLookup(chain.array, version, index(n)); },
      [&](const Results& results, uint64_t n) {
        Check(Must(results.One({0, 0})) == Chain::At(Chain::kNamedLength - 1, index(n)),
              "a lookup");
      });
}

// Inserts and deletes in turn. A payload follows from its key, whoever inserted it.
uint64_t UseQueue(const CrowdMember& member) {
  const Client client = Must(Client::Connect({.address = member.address}));
  const Queue<> queue = Must(Queue<>::OpenOrCreate(client, kCrowdQueue));
  return Pipeline(
      client, member,
      [&](Program& program, uint64_t n) {
        const uint64_t key = Draw(Stream::kKeys, n);
        if (n % 2 == 0) {
          program.QueueInsert(queue, key, ~key);
        } else {
          program.QueueDeleteMin(queue, 1);
        }
      },
      [&](const Results& results, uint64_t n) {
        if (n % 2 == 0) return Check(Must(results.One({0, 0})) > 0, "a queue's size");
        const auto keys = Must(results.View<uint64_t>({0, 0}));
        Check(keys.empty() || Must(results.One({0, 1})) == ~keys.front(), "a queue's entry");
      });
}

uint64_t UseConnections(const CrowdMember& member) {
  std::vector<RoundTrip> connections(member.width);
  for (RoundTrip& connection : connections) {
    connection = member.role == Role::kEchoes ? OpenEcho(member.address, member.bytes)
                                              : OpenRawLookup(member.address).round_trip;
    connection();
  }
  AwaitStart();
  std::atomic<uint64_t> total = 0;
  const Stopwatch stopwatch;
  std::vector<std::jthread> threads;
  threads.reserve(connections.size());
  for (const RoundTrip& round_trip : connections) {
    threads.emplace_back([&] {
      uint64_t count = 0;
      for (; stopwatch.Seconds() < member.seconds; ++count) round_trip();
      total += count;
    });
  }
  threads.clear();
  return total;
}

// Operations a second, over all of them.
double RunCrowd(uint32_t processes, const CrowdMember& member) {
  std::deque<Child> children;
  while (children.size() < processes) {
    children.emplace_back(
        ThisProgram(),
        std::vector<std::string>{"crowd-member", absl::StrCat(static_cast<int>(member.role)),
                                 member.address, absl::StrCat(member.width),
                                 absl::StrCat(member.seconds), absl::StrCat(member.bytes)});
  }
  for (Child& child : children) child.ReadLine();
  const Stopwatch stopwatch;
  for (const Child& child : children) child.WriteLine("go");
  double operations = 0;
  for (Child& child : children) {
    operations += std::stod(child.ReadLine(absl::Seconds(member.seconds) + Child::kPatience));
  }
  return operations / stopwatch.Seconds();
}

}  // namespace

void RunCrowdMember(const CrowdMember& member) {
  const auto work = member.role == Role::kQueueOperations  ? UseQueue
                    : member.role < Role::kQueueOperations ? LookUp
                                                           : UseConnections;
  absl::PrintF("%d\n", work(member));
}

void TimeManyProcesses(const Daemon& daemon, const ServiceFlags& flags) {
  Chain::MakeNamed(daemon.ConnectOnSameHost());
  absl::PrintF("%d processes, same host, single operations\n", flags.processes);
  for (const auto& [role, work] : {std::pair{Role::kLookups, "lookups in one array,"},
                                   {Role::kOwnLookups, "lookups in an array each,"},
                                   {Role::kQueueOperations, "one queue, in and out,"}}) {
    for (const uint32_t width : {1, 32}) {
      const KernelCounters before = daemon.Kernel();
      const double cpu_before = daemon.CpuSeconds();
      const double rate = RunCrowd(flags.processes, {role, daemon.socket(), width, flags.seconds});
      const KernelCounters kernel = daemon.Kernel() - before;
      absl::PrintF(
          "  %-25s %2d in flight each: %8.0f a second; %.1f in a job, the kernel busy %.0f%%, "
          "the daemon on %.1f cores  target %.0f: %s\n",
          work, width, rate, rate * flags.seconds / kernel.jobs,
          100 * kernel.busy_seconds / flags.seconds,
          (daemon.CpuSeconds() - cpu_before) / flags.seconds, kTargetOperations,
          Verdict(rate >= kTargetOperations));
    }
  }
}

void TimeManyConnections(const Daemon& daemon, const ServiceFlags& flags) {
  Child echo_server(ThisProgram(), {"echo-server"});
  const auto bytes = static_cast<uint32_t>(OpenRawLookup(daemon.address()).request_bytes);
  const uint32_t processes = std::max(flags.connections / kConnectionsForEachProcess, 1U);
  const uint32_t width = flags.connections / processes;
  const double echoes =
      RunCrowd(processes, {Role::kEchoes, echo_server.ReadLine(), width, flags.seconds, bytes});
  const KernelCounters before = daemon.Kernel();
  const double lookups =
      RunCrowd(processes, {Role::kRawLookups, daemon.address(), width, flags.seconds});
  absl::PrintF(
      "%d gRPC connections: %.0f lookups a second, %.1f in a job; a bare echo %.0f; %.0f%%"
      "  target %.0f%%: %s\n",
      processes * width, lookups, lookups * flags.seconds / (daemon.Kernel() - before).jobs, echoes,
      100 * lookups / echoes, 100 * kTargetEchoShare,
      Verdict(lookups >= kTargetEchoShare * echoes));
}

}  // namespace hearth::bench
