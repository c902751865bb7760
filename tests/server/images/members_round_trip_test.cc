// Versions and BDD functions are the same after export and replay, and share what they shared.
#include <algorithm>
#include <future>
#include <map>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "tests/server/images/image_fixture.h"

namespace hearth::images_test {
namespace {

using Contents = std::map<uint32_t, uint64_t>;

Contents ContentsOf(const Client& client, const std::string& name) {
  const OpenedArray opened = Must(Array::Open(client, name));
  const Array::Entries entries = Must(opened.array.Range(opened.version)).at(0);
  Contents contents;
  for (size_t i = 0; i < entries.indices.size(); ++i)
    contents[entries.indices[i]] = entries.values[i];
  return contents;
}

// A random tree of versions, each a child of one of the last `reach` that are alive.
class VersionTree {
 public:
  VersionTree(const Client& client, uint64_t seed, size_t reach)
      : array_(Must(Array::Create(client))), random_(seed), reach_(reach) {
    live_.push_back({Must(array_.Empty()), {}});
  }

  void Step() {
    const size_t place = live_.size() - 1 - random_() % std::min(reach_, live_.size());
    const auto& [parent, before] = live_[place];
    Contents contents = before;
    std::vector<uint32_t> indices(random_() % 8 == 0 ? random_() % 60 : 1);
    std::vector<uint64_t> values;
    std::vector<uint8_t> present;
    for (uint32_t& index : indices) {
      index = static_cast<uint32_t>(random_() % 90) - 10;
      values.push_back(random_() % 2 == 0 ? random_() : random_() % 2);
      present.push_back(random_() % 4 != 0);
      contents[index] = values.back();
      if (present.back() == 0) contents.erase(index);
    }
    Versions child = Must(array_.Write(parent, indices, values, present));
    if (random_() % 3 == 0) live_.erase(live_.begin() + place);
    live_.push_back({std::move(child), std::move(contents)});
  }

  // Names some version, perhaps a second time or in place of another.
  void Name() {
    const auto& [version, contents] =
        live_[random_() % 2 == 0 ? live_.size() - 1 : random_() % live_.size()];
    const std::string name = absl::StrCat("v", random_() % 60);
    Must(version.Bind(name, Replace::Always()));
    named_[name] = contents;
  }

  void ExpectIn(const Client& client) const {
    for (const auto& [name, contents] : named_)
      EXPECT_EQ(ContentsOf(client, name), contents) << name;
  }

 private:
  Array array_;
  std::mt19937_64 random_;
  size_t reach_;
  std::vector<std::pair<Versions, Contents>> live_;
  std::map<std::string, Contents> named_;
};

TEST_P(TunedImageTest, DeepAndBushyVersionTreesComeBack) {
  for (const size_t reach : {1, 4, 1000}) {
    SCOPED_TRACE(reach);
    const Client original = In(absl::StrCat("reach", reach));
    VersionTree tree(original, reach, reach);
    for (const int names : {1, 3, 24}) {
      for (int name = 0; name < names; ++name) {
        for (int step = 0; step < name % 7; ++step) tree.Step();
        tree.Name();
      }
      tree.ExpectIn(CopyOf(original));
    }
  }
}

TEST_F(ImageTest, ManyVersionsTakeAboutTheRoomOfTheirArray) {
  constexpr uint32_t kCells = 3000;
  constexpr uint32_t kUpdates = 600;
  std::vector<uint32_t> indices(kCells);
  std::iota(indices.begin(), indices.end(), 0);
  for (const bool deep : {true, false}) {
    const Client original = In(deep ? "deep" : "bushy");
    const Array array = Must(Array::Create(original));
    const Versions base = Must(array.Write(Must(array.Empty()), indices, uint64_t{1}));
    const Versions versions = Must(array.Update(base, absl::MakeConstSpan(indices).first(kUpdates),
                                                uint64_t{2}, uint32_t{deep}));
    Program bind;
    for (uint32_t i = 0; i < kUpdates; i += 2) bind.BindMember(absl::StrCat(i), array, versions[i]);
    Must(original.Run(bind).status());

    // A change takes 13 bytes, and a version with its name under 50.
    EXPECT_LT(Saved(original).size(), 15 * (kCells + 2 * kUpdates) + 50 * kUpdates / 2);
    const Client copy = CopyOf(original);
    // With nothing shared, its cells would take over 10 MiB.
    EXPECT_LE(Must(copy.List()).at(0).memory_bytes,
              Must(original.List()).at(0).memory_bytes + (4 << 20));
    for (const char* name : {"0", "300", "598"}) {
      EXPECT_TRUE(ContentsOf(copy, name) == ContentsOf(original, name)) << name;
    }
  }
}

TEST_F(ImageTest, VersionsLargerThanARecordComeBack) {
  std::mt19937_64 random(1);
  std::vector<uint32_t> indices(200'000);
  std::vector<uint64_t> values(indices.size());
  for (uint32_t& index : indices) index = random();
  for (uint64_t& value : values) value = random();
  const Array array = Must(Array::Create(client));
  const Versions large = Must(array.Write(Must(array.Empty()), indices, values));
  // Alone it is written whole, and with another as part of a tree.
  for (const auto& [name, version] :
       {std::pair{"large", large}, {"other", Must(array.Remove(large, indices[0]))}}) {
    Must(version.Bind(name));
    const OpenedArray loaded = Must(Array::Open(CopyOf(client), name));
    EXPECT_EQ(Must(loaded.array.Size(loaded.version)), Must(array.Size(version)));
    EXPECT_TRUE(Must(loaded.array.Lookup(loaded.version, indices)).values ==
                Must(array.Lookup(version, indices)).values);
  }
}

TEST_P(TunedImageTest, EmptyArraysAndManagersComeBack) {
  Must(Must(Array::Create(client)).Bind("array"));
  const Versions empty = Must(Must(Array::Create(client)).Empty());
  for (const char* name : {"empty", "empty too"}) Must(empty.Bind(name));
  Must(Must(BddManager::Create(client, 0)).Bind("manager"));
  Must(Must(Must(BddManager::Create(client, 0)).Constant(true)).Bind("true"));

  const Client copy = CopyOf(client);
  EXPECT_TRUE(Must(Array::Open(copy, "array")).version.empty());
  for (const char* name : {"empty", "empty too"}) EXPECT_EQ(ContentsOf(copy, name), Contents());
  const OpenedBdd manager = Must(BddManager::Open(copy, "manager"));
  EXPECT_TRUE(manager.function.empty());
  EXPECT_TRUE(Must(manager.manager.Order()).empty());
  const OpenedBdd truth = Must(BddManager::Open(copy, "true"));
  EXPECT_THAT(Must(truth.manager.ModelCount(truth.function)), ::testing::ElementsAre("1"));
}

constexpr uint32_t kTableVariables = 10;

std::vector<uint8_t> TruthTable(const Client& client, const std::string& name) {
  std::vector<uint8_t> assignments;
  for (uint32_t row = 0; row < 1 << kTableVariables; ++row) {
    for (uint32_t bit = 0; bit < kTableVariables; ++bit) assignments.push_back(row >> bit & 1);
  }
  std::vector<uint32_t> variables(kTableVariables);
  std::iota(variables.begin(), variables.end(), 0);
  const OpenedBdd opened = Must(BddManager::Open(client, name));
  return Must(opened.manager.Evaluate(opened.function, variables, assignments));
}

// Gives the names f0, f1... to random functions of the manager's first variables.
void NameRandomFunctions(const BddManager& manager, std::mt19937_64& random, int names) {
  std::vector<Functions> made{Must(manager.Constant(false))};
  for (uint32_t i = 0; i < kTableVariables; ++i) made.push_back(Must(manager.Variables(i)));
  const auto any = [&] { return made[random() % made.size()]; };
  for (int gate = 0; gate < 50; ++gate) {
    made.push_back(Must(manager.Ite(any(), Must(manager.Not(made.back())), any())));
  }
  for (int name = 0; name < names; ++name) {
    Must((name == 0 ? made.back() : any()).Bind(absl::StrCat("f", name)));
  }
}

// The settings that no instruction reads, as a file has them.
std::string HiddenSettings(const Client& client) {
  const auto settings = RecordsOf(Saved(client)).at(0).effects(1).manager_settings();
  return absl::StrCat(settings.auto_sift(), settings.grouped(), settings.groups());
}

TEST_P(TunedImageTest, ManagersKeepTheirFunctionsNamesOrderAndSettings) {
  for (const int names : {1, 2, 15}) {
    std::mt19937_64 random(names);
    const Client original = In(absl::StrCat("names", names));
    const BddManager manager = Must(BddManager::Create(original, 40));
    Must(manager.Bind("manager"));
    NameRandomFunctions(manager, random, names);
    std::vector<uint32_t> order(36);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    Must(manager.SetOrder(order));
    std::vector<std::string> labels;
    labels.reserve(order.size());
    for (const uint32_t variable : order) {
      labels.push_back(absl::StrCat(std::string(variable, '.'), "\xC3\xA9"));
    }
    Must(manager.SetNames(order, labels));
    const std::string plain = HiddenSettings(original);
    Must(manager.Group({order[3], order[4], order[9]}, {7, 7, UINT32_MAX}));
    Must(manager.AutoSift(names != 2));
    Must(manager.AddVariables(2));

    const Client copy = CopyOf(original);
    const BddManager loaded = Must(BddManager::Open(copy, "manager")).manager;
    EXPECT_EQ(Must(loaded.Order()), Must(manager.Order()));
    EXPECT_EQ(Must(loaded.Names()), Must(manager.Names()));
    EXPECT_EQ(HiddenSettings(copy), HiddenSettings(original));
    EXPECT_NE(HiddenSettings(copy), plain);
    for (int name = 0; name < names; ++name) {
      EXPECT_EQ(TruthTable(copy, absl::StrCat("f", name)),
                TruthTable(original, absl::StrCat("f", name)));
    }
    Must(original.FlushReleases());
    EXPECT_EQ(Must(loaded.Collect()), Must(manager.Collect()));
  }
}

TEST_F(ImageTest, ADiagramLargerThanARecordComesBack) {
  // Two words are equal, with all of one above the other.
  constexpr uint32_t kBits = 16;
  const BddManager manager = Must(BddManager::Create(client, 2 * kBits));
  Functions equal = Must(manager.Constant(true));
  for (uint32_t bit = 0; bit < kBits; ++bit) {
    const Functions pair = Must(manager.Variables({bit, kBits + bit}));
    equal = Must(manager.Ite(Must(manager.Ite(pair[0], pair[1], Must(manager.Not(pair[1])))), equal,
                             Must(manager.Constant(false))));
  }
  Must(equal.Bind("equal"));
  EXPECT_GE(RecordsOf(Saved(client)).size(), 2);
  const OpenedBdd loaded = Must(BddManager::Open(CopyOf(client), "equal"));
  EXPECT_EQ(Must(loaded.manager.NodeCount(loaded.function)), Must(manager.NodeCount(equal)));
  EXPECT_THAT(Must(loaded.manager.ModelCount(loaded.function)), ::testing::ElementsAre("65536"));
}

TEST_P(TunedImageTest, MembersAreSavedWholeWhileOthersSettleAndReorder) {
  std::mt19937_64 random(1);
  VersionTree tree(client, 1, 5);
  for (int step = 0; step < 30; ++step) {
    tree.Step();
    if (step % 3 == 0) tree.Name();
  }
  const BddManager manager = Must(BddManager::Create(client, kTableVariables));
  NameRandomFunctions(manager, random, 3);
  const std::vector<uint8_t> table = TruthTable(client, "f0");

  std::vector<Client> copies;
  auto copying = std::async(std::launch::async, [&] {
    while (copies.size() < 6) copies.push_back(CopyOf(client));
  });
  for (int round = 0;
       round < 2000 && copying.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
       ++round) {
    tree.Step();
    Must(manager.SetOrder(static_cast<uint32_t>(random() % kTableVariables)));
  }
  copying.get();
  for (const Client& copy : copies) {
    tree.ExpectIn(copy);
    EXPECT_EQ(TruthTable(copy, "f0"), table);
  }
}

}  // namespace
}  // namespace hearth::images_test
