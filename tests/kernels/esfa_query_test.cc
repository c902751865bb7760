// Every way of making and of reading an array's versions, against a std::map for each version.
#include <gtest/gtest.h>
#include <hearth/array.h>
#include <hearth/client.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <thread>
#include <tuple>
#include <vector>

#include "tests/kernels/esfa_fixture.h"

namespace hearth::esfa_test {
namespace {

using Model = std::map<uint32_t, uint64_t>;
// An index, its value, and whether it is present.
using Entry = std::tuple<uint32_t, uint64_t, bool>;
using Entries = std::vector<Entry>;

Entry EntryAt(const Model& model, uint32_t index) {
  return {index, model.contains(index) ? model.at(index) : 0, model.contains(index)};
}

Entries Between(const Model& model, int64_t first, int64_t last, size_t limit = SIZE_MAX) {
  Entries entries;
  for (const auto& [index, value] : model) {
    if (index >= first && index <= last && entries.size() < limit) {
      entries.emplace_back(index, value, true);
    }
  }
  return entries;
}

Entry Front(const Entries& entries) { return entries.empty() ? Entry{} : entries.front(); }
Entry Back(const Entries& entries) { return entries.empty() ? Entry{} : entries.back(); }

Entries Differences(const Model& before, const Model& after) {
  std::set<uint32_t> indices;
  for (const auto& entry : before) indices.insert(entry.first);
  for (const auto& entry : after) indices.insert(entry.first);
  Entries entries;
  for (const uint32_t index : indices) {
    if (EntryAt(before, index) != EntryAt(after, index)) entries.push_back(EntryAt(after, index));
  }
  return entries;
}

Entries Zip(const std::vector<uint32_t>& indices, const std::vector<uint64_t>& values,
            const std::vector<uint8_t>& present) {
  Entries entries;
  for (size_t i = 0; i < indices.size(); ++i) {
    entries.emplace_back(indices[i], values.at(i), present.at(i) != 0);
  }
  return entries;
}

Entries Zip(const Array::Neighbors& found) { return Zip(found.indices, found.values, found.found); }

// The parameter is whether the tuning is tiny.
class EsfaQueryTest : public ::testing::TestWithParam<bool> {
 protected:
  struct Held {
    Handle handle;
    Model model;
  };

  static size_t ManyRows() { return GetParam() ? 60 : 700; }
  size_t Below(size_t bound) { return random_() % bound; }

  // Most come from a small dense set, and so collide. Some are the extremes, or new.
  uint32_t RandomIndex() {
    if (Below(10) != 0) return 5 + Below(24);
    return std::vector<uint32_t>{0, UINT32_MAX,
                                 static_cast<uint32_t>(Below(8) << 4 * Below(8))}[Below(3)];
  }

  template <typename Build>
  std::vector<Handle> Run(Build build) {
    Program program;
    const ResultRef made = build(program);
    return Must(client_.Run(program).Get<Handle>(made));
  }

  void Update(size_t rows, bool removes) {
    const size_t first = held_.size();
    const size_t style = Below(3);
    std::vector<Handle> versions;
    std::vector<uint32_t> indices;
    std::vector<uint64_t> values;
    std::vector<uint32_t> follows;
    for (size_t row = 0; row < rows; ++row) {
      const size_t own = Below(2) == 0 ? first - 1 : Below(first);
      versions.push_back(held_[own].handle);
      indices.push_back(RandomIndex());
      values.push_back(Below(4));
      follows.push_back(style == 2 ? Below(Below(2) == 0 ? 4 : row + 3) : style);
      const bool linked = follows[row] != 0 && follows[row] <= row;
      Model model = held_[linked ? first + row - follows[row] : own].model;
      model[indices[row]] = values[row];
      if (removes) model.erase(indices[row]);
      held_.push_back({0, std::move(model)});
    }
    const std::vector<Handle> made = Run([&](Program& program) {
      return removes ? program.ArrayRemove(array_, versions, indices, follows)
                     : program.ArrayUpdate(array_, versions, indices, values, follows);
    });
    for (size_t row = 0; row < rows; ++row) held_[first + row].handle = made.at(row);
  }

  void Write(size_t rows) {
    Held version = held_[Below(held_.size())];
    std::vector<uint32_t> indices;
    std::vector<uint64_t> values;
    std::vector<uint8_t> present;
    for (size_t row = 0; row < rows; ++row) {
      indices.push_back(RandomIndex());
      values.push_back(Below(4));
      present.push_back(Below(3));
      version.model[indices[row]] = values[row];
      if (present[row] == 0) version.model.erase(indices[row]);
    }
    version.handle = Run([&](Program& program) {
                       return program.ArrayWrite(array_, version.handle, indices, values, present);
                     }).at(0);
    held_.push_back(std::move(version));
  }

  // The new handles tend to take slots that a settle has already looked at.
  void DuplicateAndRetain(size_t count) {
    std::shuffle(held_.begin(), held_.end(), random_);
    held_.resize(std::min(held_.size(), count));
    std::vector<Handle> handles;
    handles.reserve(held_.size());
    for (const Held& version : held_) handles.push_back(version.handle);
    const std::vector<Handle> copies = Run([&](Program& program) {
      const ResultRef made = program.ArrayDuplicate(array_, handles);
      program.ArrayRetain(array_, made);
      return made;
    });
    for (size_t i = 0; i < held_.size(); ++i) held_[i].handle = copies.at(i);
  }

  // New handles to some of the versions, and their models.
  Versions Pick(size_t rows, size_t row_of_newest, std::vector<Model>& models) {
    std::vector<Handle> handles;
    for (size_t row = 0; row < rows; ++row) {
      const Held& version = row == row_of_newest ? held_.back() : held_[Below(held_.size())];
      handles.push_back(version.handle);
      models.push_back(version.model);
    }
    return Versions::Adopt(
        array_, Run([&](Program& program) { return program.ArrayDuplicate(array_, handles); }));
  }

  void CheckQueries(size_t rows) {
    std::vector<Model> models;
    std::vector<Model> others;
    const Versions versions = Pick(rows, 0, models);
    const Versions before = Pick(rows, 1, others);
    std::vector<uint32_t> lows;
    std::vector<uint32_t> highs;
    std::vector<uint64_t> values;
    for (size_t row = 0; row < rows; ++row) {
      lows.push_back(RandomIndex());
      highs.push_back(RandomIndex());
      values.push_back(Below(4));
    }
    const size_t limit = Below(2) == 0 ? SIZE_MAX : Below(8);

    const Array::Lookups lookups = Must(array_.Lookup(versions, lows));
    const Entries looked_up = Zip(lows, lookups.values, lookups.found);
    const std::vector<uint64_t> sizes = Must(array_.Size(versions));
    const Entries firsts = Zip(Must(array_.First(versions)));
    const Entries lasts = Zip(Must(array_.Last(versions)));
    const Entries nexts = Zip(Must(array_.Next(versions, lows)));
    const Entries previous = Zip(Must(array_.Previous(versions, lows)));
    const auto ranges = Must(array_.Range(versions, lows, highs, limit));
    const auto finds = Must(array_.Find(versions, values));
    const auto diffs = Must(array_.Diff(before, versions));
    for (size_t row = 0; row < rows; ++row) {
      const Model& model = models[row];
      const int64_t low = lows[row];
      ASSERT_EQ(looked_up.at(row), EntryAt(model, lows[row]));
      ASSERT_EQ(sizes.at(row), model.size());
      ASSERT_EQ(firsts.at(row), Front(Between(model, 0, UINT32_MAX)));
      ASSERT_EQ(lasts.at(row), Back(Between(model, 0, UINT32_MAX)));
      ASSERT_EQ(nexts.at(row), Front(Between(model, low + 1, UINT32_MAX)));
      ASSERT_EQ(previous.at(row), Back(Between(model, 0, low - 1)));
      const Array::Entries& range = ranges.at(row);
      ASSERT_EQ(Zip(range.indices, range.values, std::vector<uint8_t>(range.indices.size(), 1)),
                Between(model, low, highs[row], limit));
      std::vector<uint32_t> holders;
      for (const auto& [index, value] : model) {
        if (value == values[row]) holders.push_back(index);
      }
      ASSERT_EQ(finds.at(row), holders);
      const Array::Changes& diff = diffs.at(row);
      ASSERT_EQ(Zip(diff.indices, diff.values, diff.present), Differences(others[row], model));
    }
  }

  void RandomChange(size_t rows) {
    const size_t kind = Below(8);
    if (held_.size() > 5 * ManyRows() || (kind == 0 && Below(4) == 0)) {
      DuplicateAndRetain(held_.size() / 2 + 1 + Below(held_.size()) / 2);
    } else if (kind < 2) {
      Write(rows);
    } else {
      Update(rows, /*removes=*/kind < 4);
    }
  }

  std::mt19937_64 random_{4};
  testing::TestDaemon daemon_{Options(GetParam())};
  Client client_ = Must(Client::Connect({.address = daemon_.address()}));
  Array array_ = Must(Array::Create(client_));
  std::vector<Held> held_ = {
      {Run([&](Program& program) { return program.ArrayEmpty(array_); }).at(0), {}}};
};

TEST_P(EsfaQueryTest, AnEmptyArrayAndAnEmptyBatchGiveEmptyAnswers) {
  CheckQueries(2);
  Write(0);
  Update(3, /*removes=*/true);
  CheckQueries(0);
  CheckQueries(3);
}

TEST_P(EsfaQueryTest, RandomProgramsAgreeWithTheModel) {
  for (int round = 0; round < 80; ++round) {
    RandomChange(Below(4) == 0 ? Below(ManyRows()) : Below(12));
    ASSERT_NO_FATAL_FAILURE(CheckQueries(round % 8 == 0 ? 40 : 1 + Below(3))) << round;
  }
}

// Under the tiny tuning a settle is nearly always under way.
TEST_P(EsfaQueryTest, VersionsMadeCopiedAndDeletedDuringASettleKeepTheirContents) {
  for (int round = 0; round < 600; ++round) {
    RandomChange(1);
    if (round % 11 == 0) {
      ASSERT_NO_FATAL_FAILURE(CheckQueries(6)) << round;
    }
  }
}

TEST_P(EsfaQueryTest, ASeekPassesAnyNumberOfIndicesThatOnlyOtherVersionsHave) {
  std::vector<uint32_t> indices(100 * ManyRows());
  std::iota(indices.begin(), indices.end(), 2);
  const uint32_t high = indices.back() + 1;
  const Versions ends = Must(array_.Write(Must(array_.Empty()), std::vector<uint32_t>{1, high}, 7));
  const Versions full = Must(array_.Write(ends, indices, 8));
  EXPECT_EQ(Zip(Must(array_.Next(ends, 1))), (Entries{{high, 7, true}}));
  EXPECT_EQ(Zip(Must(array_.Previous(ends, high))), (Entries{{1, 7, true}}));
  EXPECT_EQ(Must(array_.Range(ends, 2, UINT32_MAX, 1)).at(0).indices, std::vector{high});
  EXPECT_EQ(Must(array_.Size(full)).at(0), indices.size() + 2);
  EXPECT_EQ(Must(array_.Diff(ends, full)).at(0).indices, indices);
}

TEST_P(EsfaQueryTest, RetainGivesUpEveryOtherHandleUnlessOneOfItsOwnIsStale) {
  Update(ManyRows(), /*removes=*/false);
  const auto retain = [&](const std::vector<Handle>& kept) {
    Program program;
    program.ArrayRetain(array_, kept);
    return ReasonOf(client_.Run(program).status());
  };
  const auto is_live = [&](Handle version) {
    Program program;
    program.ArraySize(array_, version);
    return client_.Run(program).ok();
  };
  EXPECT_EQ(retain({held_[1].handle, 0}), Reason::kStaleHandle);
  EXPECT_TRUE(is_live(held_[2].handle));
  retain({held_[1].handle, held_[3].handle, held_[1].handle});
  for (size_t i = 0; i < 6; ++i) EXPECT_EQ(is_live(held_[i].handle), i == 1 || i == 3) << i;
  retain({});
  EXPECT_FALSE(is_live(held_[1].handle));
}

TEST_P(EsfaQueryTest, EveryInstructionRefusesAStaleHandle) {
  const Versions good = Must(array_.Write(Must(array_.Empty()), 1, 2));
  const Versions stale = Versions::Adopt(array_, {12345});
  const std::vector<uint32_t> many(ManyRows(), 1);
  for (const absl::Status& status :
       {array_.Remove(stale, many, 1).status(), array_.Write(stale, many, 1).status(),
        array_.Write(stale, 1, 1).status(),
        array_.Write(stale, std::vector<uint32_t>{}, 1).status(), array_.Duplicate(stale).status(),
        array_.Size(stale).status(), array_.Last(stale).status(), array_.Range(stale).status(),
        array_.Find(stale, 1).status(), array_.Diff(stale, good).status(),
        array_.Diff(good, stale).status()}) {
    EXPECT_EQ(ReasonOf(status), Reason::kStaleHandle) << status;
  }
  EXPECT_EQ(Must(array_.Size(good)).at(0), 1U);
}

TEST_P(EsfaQueryTest, ClientsThatMoveOneNameByCompareAndSwapLoseNoUpdate) {
  constexpr uint32_t kClients = 3;
  constexpr uint32_t kUpdatesEach = 20;
  Must(Must(array_.Empty()).Bind("head"));
  std::vector<std::jthread> threads;
  threads.reserve(kClients);
  for (uint32_t which = 0; which < kClients; ++which) {
    threads.emplace_back([&, which] {
      const Client client = Must(Client::Connect({.address = daemon_.address()}));
      // Each conflict is another client's success.
      for (uint32_t done = 0, tries = 0; done < kUpdatesEach && tries < kClients * kUpdatesEach;
           ++tries) {
        const OpenedArray head = Must(Array::Open(client, "head"));
        const absl::Status moved =
            Must(head.array.Update(head.version, done * kClients + which, which))
                .Bind("head", Replace::IfRevision(head.revision))
                .status();
        done += moved.ok() ? 1 : 0;
        EXPECT_TRUE(moved.ok() || ReasonOf(moved) == Reason::kNameConflict) << moved;
      }
    });
  }
  threads.clear();
  const OpenedArray head = Must(Array::Open(client_, "head"));
  const Array::Entries entries = Must(head.array.Range(head.version)).at(0);
  ASSERT_EQ(entries.indices.size(), kClients * kUpdatesEach);
  for (uint32_t i = 0; i < entries.indices.size(); ++i) EXPECT_EQ(entries.values[i], i % kClients);
}

INSTANTIATE_TEST_SUITE_P(Tunings, EsfaQueryTest, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Tiny" : "Normal"; });

}  // namespace
}  // namespace hearth::esfa_test
