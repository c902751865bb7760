// Versioned arrays, through the client and a daemon, against a std::map for each version.
#include <gtest/gtest.h>
#include <hearth/array.h>
#include <hearth/client.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "tests/kernels/esfa_fixture.h"

namespace hearth::esfa_test {
namespace {

struct Write {
  uint32_t index;
  uint64_t value;
};

struct Version {
  Handle handle;
  std::map<uint32_t, uint64_t> model;

  std::optional<uint64_t> At(uint32_t index) const {
    const auto entry = model.find(index);
    return entry == model.end() ? std::nullopt : std::optional(entry->second);
  }
};

// The columns of an update, or of a lookup.
struct Rows {
  std::vector<Handle> versions;
  std::vector<uint32_t> indices;
  std::vector<uint64_t> values;

  void Add(Handle version, Write write) {
    versions.push_back(version);
    indices.push_back(write.index);
    values.push_back(write.value);
  }
};

// Lookups, with what each should find.
struct Questions {
  Rows rows;
  std::vector<uint8_t> found;

  void Add(Handle version, uint32_t index, std::optional<uint64_t> expected) {
    rows.Add(version, {index, expected.value_or(0)});
    found.push_back(expected.has_value() ? 1 : 0);
  }
};

// One array in a daemon of its own, and a model of each version that the test holds.
class ModelledArray {
 public:
  explicit ModelledArray(const testing::DaemonOptions& options)
      : daemon_(options),
        client_(Must(Client::Connect({.address = daemon_.address()}))),
        array_(Must(Array::Create(client_))) {
    AddEmpty();
  }

  // In the order of their making.
  const std::vector<Version>& live() const { return live_; }
  size_t newest() const { return live_.size() - 1; }
  double MemoryBytes() const { return daemon_.Metric("hearth_memory_bytes{kind=\"array\"}"); }

  // These four leave the models alone.
  absl::StatusOr<std::vector<Handle>> TryUpdate(const Operand& versions, const Operand& indices,
                                                const Operand& values,
                                                const CallOptions& call = {}) const {
    Program program;
    const ResultRef made = program.ArrayUpdate(array_, versions, indices, values);
    return client_.Run(program, call).Get<Handle>(made);
  }
  absl::StatusOr<std::vector<Handle>> TryUpdate(const Rows& rows) const {
    return TryUpdate(rows.versions, rows.indices, rows.values);
  }
  absl::Status TryDelete(const std::vector<Handle>& versions) const {
    Program program;
    program.ArrayDelete(array_, versions);
    return client_.Run(program).status();
  }
  absl::Status TryAsk(const Questions& questions) const {
    Program program;
    const Rows& rows = questions.rows;
    const Program::LookupRefs refs = program.ArrayLookup(array_, rows.versions, rows.indices);
    const Results results = client_.Run(program);
    if (!results.ok()) return results.status();
    if (Must(results.Get<uint64_t>(refs.values)) == rows.values &&
        Must(results.Get<uint8_t>(refs.found)) == questions.found) {
      return absl::OkStatus();
    }
    return absl::DataLossError("the lookups differ from the model");
  }

  void AddEmpty() {
    Program program;
    const ResultRef empty = program.ArrayEmpty(array_);
    live_.push_back({Must(client_.Run(program).One(empty)), {}});
  }

  // One update, whose row i has the parent live()[parents[i]].
  void AddBatch(const std::vector<size_t>& parents, const std::vector<Write>& writes) {
    Rows rows;
    for (size_t i = 0; i < parents.size(); ++i) rows.Add(live_[parents[i]].handle, writes[i]);
    const std::vector<Handle> made = Must(TryUpdate(rows));
    ASSERT_EQ(made.size(), parents.size());
    for (size_t i = 0; i < made.size(); ++i) AddModel(made[i], parents[i], writes[i]);
  }

  // One program of single updates, each on the result of the last.
  void AddChain(size_t parent, const std::vector<Write>& writes) {
    Program program;
    Operand previous = live_[parent].handle;
    std::vector<ResultRef> made;
    for (const Write& write : writes) {
      made.push_back(program.ArrayUpdate(array_, previous, write.index, write.value));
      previous = made.back();
    }
    const Results results = client_.Run(program);
    for (size_t i = 0; i < made.size(); ++i) {
      AddModel(Must(results.One(made[i])), i == 0 ? parent : newest(), writes[i]);
    }
  }

  // Deletes each version whose place in live() is chosen.
  template <typename Chosen>
  void Delete(Chosen chosen) {
    std::vector<Handle> deleted;
    std::vector<Version> kept;
    for (size_t i = 0; i < live_.size(); ++i) {
      if (chosen(i)) {
        deleted.push_back(live_[i].handle);
      } else {
        kept.push_back(std::move(live_[i]));
      }
    }
    live_ = std::move(kept);
    ASSERT_EQ(TryDelete(deleted), absl::OkStatus());
  }

  // Reads the indices in each version from live()[first] on.
  absl::Status Check(const std::vector<uint32_t>& indices, size_t first = 0) const {
    Questions questions;
    for (size_t i = first; i < live_.size(); ++i) {
      for (const uint32_t index : indices) {
        questions.Add(live_[i].handle, index, live_[i].At(index));
      }
    }
    return TryAsk(questions);
  }

 private:
  void AddModel(Handle handle, size_t parent, Write write) {
    Version child{handle, live_[parent].model};
    child.model[write.index] = write.value;
    live_.push_back(std::move(child));
  }

  testing::TestDaemon daemon_;
  Client client_;
  Array array_;
  std::vector<Version> live_;
};

#define ASSERT_OK(status) ASSERT_EQ((status), absl::OkStatus())

// The parameter is whether the tuning is tiny.
class EsfaTest : public ::testing::TestWithParam<bool> {
 protected:
  // More updates than a small array takes between two settles.
  static size_t ManyUpdates() { return GetParam() ? 40 : 600; }

  size_t Below(size_t bound) { return random_() % bound; }

  // Values repeat, so that some writes change nothing.
  std::vector<Write> RandomWrites(size_t count) {
    const std::vector<uint64_t> values = {0, 1, UINT64_MAX, random_(), random_(), random_()};
    std::vector<Write> writes(count);
    for (Write& write : writes) {
      write = {indices_[Below(indices_.size())], values[Below(values.size())]};
    }
    return writes;
  }

  void AddRandomBatch(size_t rows) {
    std::vector<size_t> parents(rows);
    for (size_t& parent : parents) parent = Below(array_.live().size());
    array_.AddBatch(parents, RandomWrites(rows));
  }

  // The extremes, and sets that differ in one digit only, at either end or between.
  const std::vector<uint32_t> indices_ = {0,          1,          2,          0x10,
                                          0x1000,     0x10000,    0x10000000, 0x80000000,
                                          0x7fffffff, 0xffff0fff, 0xfffffffe, UINT32_MAX};
  std::mt19937_64 random_{1};
  ModelledArray array_{Options(GetParam())};
};

TEST_P(EsfaTest, TheEmptyVersionStaysEmpty) {
  ASSERT_OK(array_.Check(indices_));
  AddRandomBatch(ManyUpdates());
  array_.Delete([](size_t i) { return i == 0; });
  AddRandomBatch(ManyUpdates());
  array_.AddEmpty();
  array_.AddEmpty();
  ASSERT_OK(array_.Check(indices_));
}

TEST_P(EsfaTest, ABatchMayHaveNoRows) {
  AddRandomBatch(0);
  ASSERT_OK(array_.Check({}));
  ASSERT_OK(array_.Check(indices_));
}

TEST_P(EsfaTest, AnyOperandOfAnUpdateMayStandForEveryRow) {
  const Handle empty = array_.live()[0].handle;
  for (const size_t rows : {size_t{3}, ManyUpdates()}) {
    std::vector<uint32_t> indices(rows);
    std::iota(indices.begin(), indices.end(), 1);
    const std::vector<uint64_t> values(indices.begin(), indices.end());
    const std::vector<Handle> children = Must(array_.TryUpdate(empty, indices, 77));
    const std::vector<Handle> grandchildren = Must(array_.TryUpdate(children, 0, values));
    Questions questions;
    for (size_t i = 0; i < rows; ++i) {
      questions.Add(children.at(i), 0, std::nullopt);
      questions.Add(grandchildren.at(i), 0, values[i]);
      questions.Add(grandchildren.at(i), indices[i], 77);
      questions.Add(grandchildren.at(i), indices[i] + 1, std::nullopt);
    }
    ASSERT_OK(array_.TryAsk(questions));
  }
}

TEST_P(EsfaTest, EveryVersionOfAChainKeepsItsContents) {
  for (int part = 0; part < 8; ++part) {
    array_.AddChain(array_.newest(), RandomWrites(ManyUpdates() * 2 / 5));
    ASSERT_OK(array_.Check(indices_));
  }
}

TEST_P(EsfaTest, AChainOfDistinctIndicesHoldsThemAll) {
  std::vector<uint32_t> indices(ManyUpdates() * 3 / 2);
  std::vector<Write> writes;
  for (uint32_t& index : indices) {
    index = static_cast<uint32_t>(random_() << Below(20));
    writes.push_back({index, random_()});
  }
  array_.AddChain(0, writes);
  ASSERT_OK(array_.Check(indices, array_.newest() - 20));
}

TEST_P(EsfaTest, ABranchChangesNoOlderVersion) {
  for (int branch = 0; branch < 60; ++branch) {
    AddRandomBatch(1 + Below(ManyUpdates() / 20));
    ASSERT_OK(array_.Check(indices_)) << branch;
  }
}

TEST_P(EsfaTest, DeletingAncestorsLeavesDescendantsWhole) {
  for (int generation = 0; generation < 6; ++generation) {
    array_.AddChain(array_.newest(), RandomWrites(ManyUpdates() / 2));
    const size_t ancestors = array_.live().size();
    AddRandomBatch(generation % 2 == 0 ? 5 : ManyUpdates());
    array_.Delete([&](size_t i) { return i < ancestors; });
    ASSERT_OK(array_.Check(indices_));
  }
}

TEST_P(EsfaTest, RandomProgramsAgreeWithTheModel) {
  for (int round = 0; round < 250; ++round) {
    const size_t size = Below(8) == 0 ? Below(ManyUpdates()) : Below(6);
    const size_t percent = array_.live().size() > 4 * ManyUpdates() ? 90 : Below(101);
    switch (Below(6)) {
      case 0:
        array_.Delete([&](size_t) { return Below(100) < percent; });
        array_.AddEmpty();
        break;
      case 1:
        array_.AddChain(array_.newest(), RandomWrites(size + 1));
        break;
      case 2:
        array_.AddChain(Below(array_.live().size()), RandomWrites(size + 1));
        break;
      default:
        AddRandomBatch(size);
    }
    // Few lookups at once search in another way than many.
    ASSERT_OK(array_.Check(indices_, array_.newest())) << round;
    if (round % 4 == 0) {
      ASSERT_OK(array_.Check(indices_)) << round;
    }
  }
}

TEST_P(EsfaTest, AStaleHandleIsRefusedAndChangesNothing) {
  array_.AddChain(0, RandomWrites(3));
  const Handle deleted = array_.live()[1].handle;
  array_.Delete([](size_t i) { return i == 1; });
  AddRandomBatch(1);  // Takes the deleted version's slot.

  for (const Handle stale : {deleted, Handle{0}, UINT64_MAX}) {
    for (const size_t good_rows : {size_t{0}, size_t{2}, ManyUpdates()}) {
      Questions questions;
      for (size_t i = 0; i < good_rows; ++i) questions.Add(array_.live()[1].handle, 0, 5);
      questions.Add(stale, 0, 5);
      EXPECT_EQ(ReasonOf(array_.TryAsk(questions)), Reason::kStaleHandle);
      EXPECT_EQ(ReasonOf(array_.TryUpdate(questions.rows).status()), Reason::kStaleHandle);
      EXPECT_EQ(ReasonOf(array_.TryDelete(questions.rows.versions)), Reason::kStaleHandle);
    }
    AddRandomBatch(2);
    ASSERT_OK(array_.Check(indices_));
  }
}

// The deadlines rise until one is met, so they fall in many stages of a settle on any machine.
TEST_P(EsfaTest, AnUpdateThatIsStoppedChangesNothing) {
  AddRandomBatch(ManyUpdates());
  const std::vector<uint32_t> indices(100 * ManyUpdates(), indices_[0]);
  for (absl::Duration timeout = absl::Microseconds(200);; timeout *= 1.3) {
    array_.AddChain(array_.newest(), RandomWrites(2));
    const absl::Status status =
        array_.TryUpdate(array_.live().back().handle, indices, 9, {.timeout = timeout}).status();
    ASSERT_OK(array_.Check(indices_));
    if (status.ok()) break;
    ASSERT_EQ(ReasonOf(status), Reason::kDeadlineExceeded) << status;
    ASSERT_LT(timeout, absl::Minutes(1));
  }
}

INSTANTIATE_TEST_SUITE_P(Tunings, EsfaTest, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Tiny" : "Normal"; });

TEST(EsfaMemoryTest, ASlidingWindowOfVersionsRunsInFlatMemory) {
  constexpr size_t kWindow = 1000;
  constexpr int kRounds = 40;
  ModelledArray array(Options(false));
  std::mt19937_64 random(2);
  std::vector<uint32_t> indices(32);
  std::iota(indices.begin(), indices.end(), 0);
  double early_peak = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Write> writes(kWindow / 2);
    for (Write& write : writes) write = {indices[random() % indices.size()], random()};
    array.AddChain(array.newest(), writes);

    // Side branches, on indices that nothing else uses, must leave no trace either.
    Rows side;
    for (size_t i = 0; i < 4 * kWindow; ++i) {
      const Handle parent = array.live()[random() % array.live().size()].handle;
      side.Add(parent, {static_cast<uint32_t>(random()), 1});
    }
    ASSERT_OK(array.TryDelete(Must(array.TryUpdate(side))));

    const size_t count = array.live().size();
    array.Delete([&](size_t i) { return i + kWindow < count; });
    if (round < kRounds / 8) early_peak = std::max(early_peak, array.MemoryBytes());
    ASSERT_LT(array.MemoryBytes(), 1.5 * early_peak) << round;
  }
  ASSERT_OK(array.Check(indices));
}

TEST(EsfaMemoryTest, DeletedVersionsGiveBackTheirMemoryAtTheNextUpdate) {
  ModelledArray array(Options(false));
  std::vector<uint32_t> indices(1'000'000);
  std::iota(indices.begin(), indices.end(), 0);
  const std::vector<Handle> made = Must(array.TryUpdate(array.live()[0].handle, indices, 1));
  const double full = array.MemoryBytes();
  ASSERT_OK(array.TryDelete(made));
  array.AddChain(0, {{7, 8}});
  // The handle table stays, and so does the first piece of a large region.
  EXPECT_LT(array.MemoryBytes(), 0.6 * full);
  ASSERT_OK(array.Check({6, 7, 8}));
}

TEST(EsfaMemoryTest, AnArrayThatFillsMemoryStaysWholeAndRecoversAfterDeletes) {
  testing::DaemonOptions options;
  options.memory_bytes = 32 << 20;
  ModelledArray array(options);
  array.AddChain(0, {{0, 10}, {1, 11}, {0, 12}});
  std::vector<uint32_t> indices(50'000);
  std::iota(indices.begin(), indices.end(), 2);

  std::vector<std::vector<Handle>> batches;
  absl::Status refusal;
  while (refusal.ok() && batches.size() < 100) {
    auto made = array.TryUpdate(array.live().back().handle, indices, batches.size());
    refusal = made.status();
    if (made.ok()) batches.push_back(*std::move(made));
  }
  ASSERT_EQ(ReasonOf(refusal), Reason::kOutOfMemory) << refusal;
  ASSERT_GT(batches.size(), 1U);

  ASSERT_OK(array.Check({0, 1, 2}));
  for (size_t batch = 0; batch < batches.size(); ++batch) {
    Questions questions;
    for (size_t row = batch; row < indices.size(); row += 100) {
      questions.Add(batches[batch][row], indices[row], batch);
      questions.Add(batches[batch][row], 0, 12);
    }
    ASSERT_OK(array.TryAsk(questions));
    ASSERT_OK(array.TryDelete(batches[batch]));
  }
  ASSERT_OK(array.TryUpdate(array.live().back().handle, indices, 1).status());
  ASSERT_OK(array.Check({0, 1, 2}));
}

TEST(EsfaScaleTest, OneBatchMakesAMillionVersions) {
  constexpr size_t kRows = (1 << 20) + 1;
  constexpr uint32_t kIndices = 200;
  ModelledArray array(Options(false));
  std::mt19937_64 random(3);
  const auto random_write = [&] {
    return Write{static_cast<uint32_t>(random() % kIndices), random()};
  };
  std::vector<Write> writes(700);  // Some of the parents are settled, and some fresh.
  std::generate(writes.begin(), writes.end(), random_write);
  array.AddChain(0, writes);

  const auto parent_of = [&](size_t row) -> const Version& {
    return array.live()[row % array.live().size()];
  };
  Rows rows;
  for (size_t row = 0; row < kRows; ++row) rows.Add(parent_of(row).handle, random_write());
  const std::vector<Handle> made = Must(array.TryUpdate(rows));
  ASSERT_EQ(made.size(), kRows);

  Questions questions;
  for (size_t row = 0; row < kRows; ++row) {
    const uint32_t index = row % 2 == 0 ? rows.indices[row] : random_write().index;
    questions.Add(made[row], index,
                  index == rows.indices[row] ? rows.values[row] : parent_of(row).At(index));
  }
  ASSERT_OK(array.TryAsk(questions));

  // Single updates on top, which a large array does not settle.
  std::vector<uint32_t> indices(kIndices);
  std::iota(indices.begin(), indices.end(), 0);
  array.AddChain(array.newest(), writes);
  ASSERT_OK(array.Check(indices, array.newest() - 2 * writes.size() / 3));
}

}  // namespace
}  // namespace hearth::esfa_test
