// Histories that client processes record against a real hearthd, as they are and with faults put
// in.
#include <hearth/queue.h>

#include <algorithm>
#include <list>
#include <sstream>

#include "tests/client/assertions.h"
#include "tests/client/cli/process.h"
#include "tests/harness/test_daemon.h"
#include "tests/linearizability/checker.h"

namespace hearth::linearizability {
namespace {

using client_test::Must;
using client_test::Process;

constexpr int kSessions = 4;

// The last session empties the queue after all the others, so that no lost entry goes unnoticed.
Operation Drain(const Client& client) {
  Operation drain{
      .kind = Kind::kDelete, .called = INT64_MAX, .returned = INT64_MAX, .count = UINT64_MAX};
  const auto [keys, payloads] = Must(Must(Queue<>::Open(client, "shared")).DeleteMin(UINT64_MAX));
  for (size_t row = 0; row < keys.size(); ++row) drain.taken.emplace_back(keys[row], payloads[row]);
  return drain;
}

History Record(int operations, int largest_batch) {
  const client_test::TemporaryFolder folder;
  const std::string address = "unix:" + (folder.path() / "socket").string();
  const Process daemon(testing::BinaryPath("hearthd"),
                       {"--listen", address, "--metrics=off", "--backend", testing::Backend(),
                        "--memory=1GiB", "--threads=2"});
  absl::StatusOr<Client> client;
  client_test::Eventually([&] { return (client = Client::Connect({.address = address})).ok(); });
  Must(client.status());

  std::list<Process> recorders;
  for (int session = 0; session < kSessions; ++session) {
    recorders.emplace_back(testing::BinaryPath("hearth_queue_recorder"),
                           std::vector{std::to_string(session), std::to_string(kSessions),
                                       std::to_string(operations), std::to_string(largest_batch)},
                           std::vector{"HEARTH_SERVER=" + address});
  }
  History history;
  for (Process& recorder : recorders) {
    const client_test::Outcome outcome = recorder.Wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Session& session = history.emplace_back();
    std::istringstream lines(outcome.out);
    for (Operation operation; lines >> operation;) session.push_back(operation);
    EXPECT_GE(session.size(), operations);
  }
  history.push_back({Drain(*client)});
  return history;
}

void ExpectConcurrentAndLinearizable(const History& history) {
  const auto overlaps_another = [&](const Operation& a) {
    return std::any_of(history.begin() + 1, history.end(), [&](const Session& other) {
      return std::ranges::any_of(other, [&](const Operation& b) {
        return a.called < b.returned && b.called < a.returned;
      });
    });
  };
  EXPECT_TRUE(std::ranges::any_of(history[0], overlaps_another));
  EXPECT_EQ(FindViolation(history).value_or(""), "");
}

TEST(RecordedHistoryTest, SmallBatchesFromConcurrentProcessesAreLinearizable) {
  ExpectConcurrentAndLinearizable(Record(500, 4));
}

TEST(RecordedHistoryTest, LargeBatchesFromConcurrentProcessesAreLinearizable) {
  ExpectConcurrentAndLinearizable(Record(50, 3000));
}

// A delete that took several entries, in the second half of its session, where the search has the
// most to go back over.
Operation& LateDelete(History& history) {
  for (Session& session : history) {
    for (size_t i = session.size() / 2; i < session.size(); ++i) {
      if (session[i].kind == Kind::kDelete && session[i].taken.size() > 1) return session[i];
    }
  }
  throw std::runtime_error("no delete took several entries");
}

// Each of these is wrong however the sessions interleaved, because no two entries are equal.
TEST(RecordedHistoryTest, EveryKindOfCorruptionIsRejected) {
  const History recorded = Record(200, 6);
  ASSERT_EQ(FindViolation(recorded).value_or(""), "");
  const auto rejects = [&](auto corrupt) {
    History history = recorded;
    corrupt(history, LateDelete(history));
    return FindViolation(history).has_value();
  };
  EXPECT_TRUE(rejects([](History&, Operation& pop) { pop.taken[0].second = UINT64_MAX; }))
      << "an entry that was never inserted";
  EXPECT_TRUE(rejects([](History&, Operation& pop) { std::ranges::reverse(pop.taken); }))
      << "entries out of order";
  EXPECT_TRUE(rejects([](History&, Operation& pop) {
    pop.taken.pop_back();
    pop.count = pop.taken.size();
  })) << "a lost entry";
  EXPECT_TRUE(rejects([](History& history, Operation& pop) { history.push_back({pop}); }))
      << "entries delivered twice";
  EXPECT_TRUE(rejects([](History& history, Operation& pop) {
    Operation early = pop;
    early.called = early.returned = 0;
    pop = {.kind = Kind::kPeek, .called = pop.called, .returned = pop.returned};
    history.push_back({early});
  })) << "entries that left before they went in";
  EXPECT_TRUE(rejects([](History& history, Operation&) {
    const uint64_t left = history.back()[0].taken.size();
    history.back().insert(history.back().begin(),
                          {.called = INT64_MAX, .returned = INT64_MAX, .queued = left + 1});
  })) << "a size that is one too many";
}

}  // namespace
}  // namespace hearth::linearizability
