// Programs of many small instructions, which the machine fuses, against models that take them one
// by one.
#include <gtest/gtest.h>
#include <hearth/hearth.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "tests/harness/test_daemon.h"

namespace hearth::testing {
namespace {

// The parameter is whether the tuning is tiny.
class FusionTest : public ::testing::TestWithParam<bool> {
 protected:
  static constexpr uint32_t kCrowd = 12;

  // Runs a thread and a lease for each member, in rounds, until many requests have shared jobs.
  void Throng(const std::function<void(const Client&, uint32_t member, uint64_t seed)>& work) {
    const auto merged = [&] {
      return daemon_.Metric("hearth_merged_requests_sum") -
             daemon_.Metric("hearth_merged_requests_count");
    };
    for (int round = 0; round < 500 && merged() < 300 && !HasFailure(); ++round) {
      std::vector<std::jthread> threads;
      threads.reserve(kCrowd);
      for (uint32_t member = 0; member < kCrowd; ++member) {
        threads.emplace_back([&, member, seed = random_()] {
          work(Client::Connect({.address = daemon_.address()}).value(), member, seed);
        });
      }
    }
    EXPECT_GE(merged(), 300);
  }

  TestDaemon daemon_{{.tiny = GetParam()}};
  Client client_ = Client::Connect({.address = daemon_.address()}).value();
  std::mt19937_64 random_{7};
};

TEST_P(FusionTest, RunsOfInsertsAndOfDeletesGiveEachItsOwnResult) {
  for (const uint32_t width : {0U, 1U}) {
    Program program;
    const ResultRef queue = program.QueueCreate(ElementType::kU64, {.payload_bytes = width});
    std::multiset<std::pair<uint64_t, uint64_t>> model;
    std::vector<std::pair<ResultRef, std::vector<uint64_t>>> expected;
    std::vector<std::pair<ResultRef, std::vector<uint8_t>>> expected_bytes;
    for (int run = 0; run < 60; ++run) {
      const bool inserts = random_() % 2 == 0;
      for (uint64_t left = random_() % 40; left != 0; --left) {
        const uint64_t count = random_() % 8 == 0 ? random_() % 700 : random_() % 5;
        std::vector<uint64_t> keys;
        std::vector<uint64_t> payloads;
        while (keys.size() < count && (inserts || !model.empty())) {
          const auto [key, payload] = inserts ? *model.emplace(random_() % 5000, random_() % 256)
                                              : model.extract(model.begin()).value();
          keys.push_back(key);
          payloads.push_back(payload);
        }
        const std::vector<uint8_t> bytes(payloads.begin(), payloads.end());
        if (inserts) {
          expected.push_back({width == 0 ? program.QueueInsert(queue, keys, payloads)
                                         : program.QueueInsert(queue, keys, bytes),
                              {model.size()}});
          continue;
        }
        const auto [key_ref, payload_ref] = program.QueueDeleteMin(queue, count);
        expected.emplace_back(key_ref, keys);
        if (width == 0) expected.emplace_back(payload_ref, payloads);
        if (width != 0) expected_bytes.emplace_back(payload_ref, bytes);
      }
    }
    const Results results = client_.Run(program);
    ASSERT_TRUE(results.status().ok()) << results.status();
    for (const auto& [ref, values] : expected) {
      ASSERT_EQ(results.Get<uint64_t>(ref).value(), values) << ref.instruction;
    }
    for (const auto& [ref, values] : expected_bytes) {
      ASSERT_EQ(results.Get<uint8_t>(ref).value(), values) << ref.instruction;
    }
  }
}

TEST_P(FusionTest, ANanAmongInsertsStopsTheProgramThereAndLeavesThoseBeforeIt) {
  const Queue<double> queue = Queue<double>::Create(client_).value();
  Program program;
  for (int i = 0; i < 9; ++i) program.QueueInsert(queue, std::vector{1.0 * i, i == 5 ? NAN : 50.0});
  const Results results = client_.Run(program);
  EXPECT_EQ(ReasonOf(results.status()), Reason::kInvalidArgument);
  ASSERT_EQ(results.size(), 5);
  EXPECT_EQ(results.One<uint64_t>({4, 0}).value(), 10);
  EXPECT_EQ(queue.DeleteMin(100).value().keys,
            (std::vector<double>{0, 1, 2, 3, 4, 50, 50, 50, 50, 50}));
}

TEST_P(FusionTest, SingleUpdatesAndLookupsSeeTheVersionsThatTheyName) {
  struct Version {
    ResultRef handle;
    std::map<uint32_t, uint64_t> model;
  };
  Program program;
  const auto [array, empty] = program.ArrayCreate();
  std::vector<Version> versions{{empty, {}}};
  std::vector<std::pair<Program::LookupRefs, uint64_t>> expected;
  for (int i = 0; i < 6000; ++i) {
    const uint64_t reach = random_() % 4 == 0 ? versions.size() : 2;
    Version version = versions[versions.size() - 1 - random_() % reach % versions.size()];
    const auto index = static_cast<uint32_t>(random_() % 12 << random_() % 3 * 9);
    const uint64_t choice = random_() % 50;
    if (choice == 0) {
      program.ArrayDuplicate(array, version.handle);
    } else if (choice < 25) {
      expected.emplace_back(program.ArrayLookup(array, version.handle, index),
                            version.model[index]);
    } else {
      const uint64_t value = version.model[index] = choice < 30 ? 0 : random_() | 1;
      version.handle = value == 0 ? program.ArrayRemove(array, version.handle, index)
                                  : program.ArrayUpdate(array, version.handle, index, value);
      versions.push_back(std::move(version));
    }
  }
  const Results results = client_.Run(program);
  ASSERT_TRUE(results.status().ok()) << results.status();
  for (const auto& [refs, value] : expected) {
    ASSERT_EQ(results.One<uint64_t>(refs.values).value(), value) << refs.values.instruction;
    ASSERT_EQ(results.One<uint8_t>(refs.found).value(), value != 0 ? 1 : 0);
  }
}

TEST_P(FusionTest, AStaleHandleAmongSingleUpdatesStopsTheProgramThere) {
  Program program;
  auto [array, version] = program.ArrayCreate();
  for (int i = 0; i < 4; ++i) version = program.ArrayUpdate(array, version, i, i);
  const ResultRef stale = program.ArrayLookup(array, Handle{12345}, 0).values;
  program.ArrayUpdate(array, version, 0, 0);
  const Results results = client_.Run(program);
  EXPECT_EQ(ReasonOf(results.status()), Reason::kStaleHandle);
  EXPECT_EQ(results.size(), stale.instruction);
}

TEST_P(FusionTest, SingleOperationsOfManyClientsUseOnlyTheirOwnHandles) {
  Program setup;
  const auto [made, empty] = setup.ArrayCreate();
  setup.BindMember("shared", made, empty);
  ASSERT_TRUE(client_.Run(setup).status().ok());
  const OpenedArray owner = Array::Open(client_, "shared").value();

  Throng([&](const Client& client, uint32_t, uint64_t seed) {
    std::mt19937_64 random(seed);
    const OpenedArray own = Array::Open(client, "shared").value();
    Handle version = own.version.handles().front();
    std::map<uint32_t, uint64_t> model;
    for (int i = 0; i < 100; ++i) {
      const auto index = static_cast<uint32_t>(random() % 8);
      const uint64_t choice = random() % 10;
      Program program;
      if (choice == 0) {
        program.ArrayLookup(own.array, owner.version, index);
        ASSERT_EQ(ReasonOf(client.Run(program).status()), Reason::kStaleHandle);
      } else if (choice < 5) {
        const ResultRef next =
            program.ArrayUpdate(own.array, version, index, model[index] = random());
        version = client.Run(program).One<Handle>(next).value();
      } else {
        const ResultRef value = program.ArrayLookup(own.array, version, index).values;
        ASSERT_EQ(client.Run(program).One<uint64_t>(value).value(), model[index]);
      }
    }
  });
}

TEST_P(FusionTest, SingleInsertsAndDeletesOfManyClientsLoseAndRepeatNothing) {
  const Queue<> queue = Queue<>::OpenOrCreate(client_, "shared").value();
  std::vector<std::vector<uint64_t>> given(kCrowd);
  std::vector<std::vector<uint64_t>> taken(kCrowd);
  Throng([&](const Client& client, uint32_t member, uint64_t seed) {
    std::mt19937_64 random(seed);
    const Queue<> own = Queue<>::OpenOrCreate(client, "shared").value();
    for (int i = 0; i < 50; ++i) {
      ASSERT_TRUE(own.Insert(given[member].emplace_back(random()), 0).ok());
      // Each client has inserted more than it has deleted, so the queue is not empty.
      taken[member].push_back(own.DeleteMin(1).value().keys.at(0));
    }
  });
  const auto all = [](const std::vector<std::vector<uint64_t>>& parts) {
    std::multiset<uint64_t> keys;
    for (const std::vector<uint64_t>& part : parts) keys.insert(part.begin(), part.end());
    return keys;
  };
  EXPECT_EQ(all(taken), all(given));
  EXPECT_TRUE(queue.DeleteMin(1).value().keys.empty());
}

INSTANTIATE_TEST_SUITE_P(Tiny, FusionTest, ::testing::Bool());

}  // namespace
}  // namespace hearth::testing
