// What long chains of versions take in memory, and their contents across large settles.
#include <gtest/gtest.h>
#include <hearth/array.h>
#include <hearth/client.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <random>
#include <vector>

#include "tests/kernels/esfa_fixture.h"

namespace hearth::esfa_test {
namespace {

// One chain, in which update n writes the value n.
class EsfaChainTest : public ::testing::Test {
 protected:
  double MemoryBytes() const { return daemon_.Metric("hearth_memory_bytes{kind=\"array\"}"); }

  // One program, of `batches` updates of `rows` rows. Only single rows may come several at once.
  void Extend(size_t batches, size_t rows, uint32_t entries) {
    Program program;
    Operand parent = handles_.back();
    std::vector<ResultRef> made;
    for (size_t batch = 0; batch < batches; ++batch) {
      std::vector<uint32_t> indices;
      std::vector<uint64_t> values;
      for (size_t row = 0; row < rows; ++row) {
        indices.push_back(random_() % entries);
        values.push_back(written_.size());
        written_.push_back(indices.back());
      }
      made.push_back(program.ArrayUpdate(array_, parent, indices, values, 1));
      parent = made.back();
    }
    const Results results = client_.Run(program);
    for (const ResultRef ref : made) {
      for (const Handle handle : Must(results.Get<Handle>(ref))) handles_.push_back(handle);
    }
  }

  void KeepLast(size_t count) {
    if (handles_.size() <= count) return;
    const std::vector<Handle> deleted(handles_.begin(), handles_.end() - count);
    handles_.erase(handles_.begin(), handles_.end() - count);
    Program program;
    program.ArrayDelete(array_, deleted);
    ASSERT_EQ(client_.Run(program).status(), absl::OkStatus());
  }

  // Reads the whole of the version that is so many before the newest.
  void Check(size_t age, uint32_t entries) {
    std::vector<uint64_t> expected(entries);
    for (size_t n = 0; n < written_.size() - age; ++n) expected[written_[n]] = n;
    std::vector<uint32_t> indices(entries);
    for (uint32_t i = 0; i < entries; ++i) indices[i] = i;
    Program program;
    const auto refs = program.ArrayLookup(array_, handles_[handles_.size() - 1 - age], indices);
    ASSERT_TRUE(Must(client_.Run(program).Get<uint64_t>(refs.values)) == expected) << age;
  }

  void ExpectFlatMemory(size_t batches, size_t rows, int rounds, uint32_t entries) {
    constexpr size_t kWindow = 1000;
    double early_peak = 0;
    for (int round = 0; round < rounds; ++round) {
      Extend(batches, rows, entries);
      KeepLast(kWindow);
      if (round < rounds / 4) early_peak = std::max(early_peak, MemoryBytes());
      ASSERT_LE(MemoryBytes(), 1.25 * early_peak) << round;
    }
    Check(0, entries);
    Check(kWindow - 1, entries);
  }

  std::mt19937_64 random_{5};
  testing::TestDaemon daemon_;
  Client client_ = Must(Client::Connect({.address = daemon_.address()}));
  Array array_ = Must(Array::Create(client_));
  Versions empty_ = Must(array_.Empty());
  std::deque<Handle> handles_ = {empty_.handles()[0]};
  std::vector<uint32_t> written_;
};

TEST_F(EsfaChainTest, TheLastVersionsOfSingleUpdatesTakeFlatMemory) {
  ExpectFlatMemory(1000, 1, 40, 1000);
}

TEST_F(EsfaChainTest, TheLastVersionsOfBatchesTakeFlatMemory) {
  ExpectFlatMemory(1, 10'000, 40, 10'000);
}

TEST_F(EsfaChainTest, SmallUpdatesShareTheSettleOfALargeArray) {
  constexpr uint32_t kEntries = 4096;
  Extend(1, 150'000, kEntries);
  Extend(9000, 1, kEntries);
  // The working memory shows between updates while they share it, and then goes.
  std::vector<double> bytes;
  for (int round = 0; round < 100; ++round) {
    Extend(15, 1, kEntries);
    bytes.push_back(MemoryBytes());
    Check(round % 2 == 0 ? round : random_() % 150'000, kEntries);
  }
  EXPECT_GT(*std::max_element(bytes.begin(), bytes.end()), bytes.back());
}

}  // namespace
}  // namespace hearth::esfa_test
