// Queues, vectors, selections, graphs and grids give the same answers after export and replay.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "tests/server/images/image_fixture.h"

namespace hearth::images_test {
namespace {

// Of every bit pattern but NaN's, with many equal ones, and the ends of the type.
template <typename T>
std::vector<T> RandomElements(std::mt19937_64& random, size_t count) {
  std::vector<T> elements(count);
  for (T& element : elements) {
    using Range = std::numeric_limits<T>;
    const uint64_t bits = random();
    std::memcpy(&element, &bits, sizeof element);
    const std::array<T, 6> special{Range::lowest(), Range::max(), Range::infinity(), 0, T(-0.0), 7};
    if (std::isnan(element) || random() % 4 == 0) element = special[random() % special.size()];
  }
  return elements;
}

// Unlike ==, it tells -0.0 from 0.0.
template <typename T>
bool SameBits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

class QueueTrip {
 public:
  QueueTrip(const Client& client, uint64_t seed) : client_(client), random_(seed) {}

  template <typename Key>
  void AddEveryLayout() {
    for (const bool greatest_first : {false, true}) {
      Add<Queue<Key>>({greatest_first, 0}, 150);
      Add<WideQueue<Key>>({greatest_first, static_cast<uint32_t>(1 + random_() % 24)}, 50);
    }
    Add<WideQueue<Key>>({false, 256}, 10);
    Add<Queue<Key>>({}, 0);
  }

  // What a copy must have is the original's entries once its claims are back.
  template <typename Q>
  void Add(const QueueOptions& options, size_t rows) {
    using Key = decltype(Q::Entries::keys)::value_type;
    const std::string name = absl::StrCat("queue", checks_.size());
    const Q queue = Must(Q::OpenOrCreate(client_, name, options));
    const auto claims = std::make_shared<std::vector<typename Q::Claimed>>();
    for (int round = 0; round < 3 && rows != 0; ++round) {
      Must(queue.Insert(RandomElements<Key>(random_, rows),
                        RandomElements<typename Q::Payload>(
                            random_, rows * std::max(options.payload_bytes, 1U))));
      Must(queue.DeleteMin(random_() % (rows / 2)));
      claims->push_back(Must(queue.Claim(1 + random_() % (rows / 3), absl::Hours(1))));
    }
    checks_.emplace_back([=](const Client& copy) {
      SCOPED_TRACE(name);
      for (auto& claim : *claims) Must(claim.Return());
      const Q loaded = Must(Q::Open(copy, name));
      EXPECT_EQ(loaded.options(), options);
      const auto wanted = Must(queue.DeleteMin(3 * rows + 1));
      const auto got = Must(loaded.DeleteMin(3 * rows + 1));
      EXPECT_EQ(wanted.keys.empty(), rows == 0);
      EXPECT_TRUE(SameBits(got.keys, wanted.keys));
      EXPECT_TRUE(got.payloads == wanted.payloads);
      EXPECT_EQ(Must(loaded.Counts()).claimed, 0);
    });
  }

  void Check(const Client& copy) const {
    for (const auto& check : checks_) check(copy);
  }

 private:
  Client client_;
  std::mt19937_64 random_;
  std::vector<std::function<void(const Client&)>> checks_;
};

TEST_P(TunedImageTest, QueuesOfEveryLayoutComeBackWithTheirClaimsQueued) {
  QueueTrip trip(client, 1);
  trip.AddEveryLayout<uint32_t>();
  trip.AddEveryLayout<int32_t>();
  trip.AddEveryLayout<float>();
  trip.AddEveryLayout<uint64_t>();
  trip.AddEveryLayout<int64_t>();
  trip.AddEveryLayout<double>();
  trip.Check(CopyOf(client));
}

// Calls `visit` with a zero of each type of key.
template <typename Visit>
void ForEachKeyType(Visit visit) {
  std::apply([&](auto... zero) { (visit(zero), ...); },
             std::tuple<uint32_t, int32_t, float, uint64_t, int64_t, double>());
}

TEST_P(TunedImageTest, VectorsKeepEveryBit) {
  std::mt19937_64 random(2);
  const auto check = [&]<typename T>(T) {
    const Client original = In(std::string(ElementTypeName(kElementTypeOf<T>)));
    std::map<std::string, std::vector<T>> models;
    for (const size_t length : {0, 1, 3, 127, 128, 129, 513, 3001}) {
      std::vector<T>& model = models[absl::StrCat(length)] = RandomElements<T>(random, length);
      // Stretches of zeros are not written.
      std::fill_n(model.begin() + length / 3, length / 2, 0);
      if (length > 1) std::memset(&model.back(), 0xFF, sizeof(T));
      Must(Must(Vector<T>::Upload(original, model)).Bind(absl::StrCat(length)));
    }
    const Client copy = CopyOf(original);
    for (const auto& [name, model] : models) {
      EXPECT_TRUE(SameBits(Must(Must(Vector<T>::Open(copy, name)).Read()), model)) << name;
    }
  };
  ForEachKeyType(check);
  check(uint8_t{0});
}

TEST_P(TunedImageTest, SelectionsKeepEachKeyInItsCell) {
  std::mt19937_64 random(3);
  ForEachKeyType([&]<typename T>(T) {
    for (const size_t cells : {0, 1, 700}) {
      const Client original =
          In(absl::StrCat(std::string(ElementTypeName(kElementTypeOf<T>)), "-", cells));
      const auto selection = Must(Selection<T>::Create(original, RandomElements<T>(random, cells)));
      Must(selection.Bind("keys"));
      // This moves cells about.
      if (cells != 0) Must(selection.Select(cells / 2));
      const auto loaded = Must(Selection<T>::Open(CopyOf(original), "keys"));
      ASSERT_EQ(loaded.size(), cells);
      std::vector<uint64_t> ranks(cells);
      std::iota(ranks.begin(), ranks.end(), 0);
      EXPECT_TRUE(SameBits(Must(loaded.Select(ranks)), Must(selection.Select(ranks))));
      EXPECT_EQ(Must(loaded.Intervals()).lowest, Must(selection.Intervals()).lowest);
    }
  });
}

Graph RandomGraph(const Client& client, std::mt19937_64& random, uint32_t vertices, size_t arcs,
                  int weight_bits) {
  std::vector<uint32_t> tails, heads;
  std::vector<uint64_t> weights;
  for (size_t i = 0; i < arcs; ++i) {
    // Long stretches of vertices have no arc.
    const auto vertex = [&] {
      return random() % vertices / 400 % 2 == 0 ? random() % vertices % 300
                                                : vertices - 1 - random() % vertices % 50;
    };
    tails.push_back(vertex());
    heads.push_back(vertex());
    weights.push_back(random() >> (64 - weight_bits));
  }
  return Must(Graph::Create(client, vertices, tails, heads, weights));
}

TEST_P(TunedImageTest, GraphsGiveTheSamePaths) {
  std::mt19937_64 random(4);
  std::vector<Graph> graphs;
  for (const auto& [vertices, arcs, bits] :
       {std::array{1, 0, 1}, {9, 0, 1}, {5, 60, 2}, {200, 900, 31}, {1500, 1500, 50}}) {
    graphs.push_back(RandomGraph(client, random, vertices, arcs, bits));
    Must(graphs.back().Distances(0));
    Must(graphs.back().Bind(absl::StrCat(vertices)));
  }
  const Client copy = CopyOf(client);
  for (const Graph& graph : graphs) {
    const Graph loaded = Must(Graph::Open(copy, absl::StrCat(graph.vertices())));
    for (const uint32_t source : {0U, graph.vertices() / 7, graph.vertices() - 1}) {
      const Graph::Tree wanted = Must(graph.Distances(source));
      const Graph::Tree got = Must(loaded.Distances(source));
      EXPECT_EQ(got.distances, wanted.distances);
      EXPECT_EQ(got.parents, wanted.parents);
    }
  }
}

TEST_P(TunedImageTest, GridsGiveTheSameRoutes) {
  std::mt19937_64 random(5);
  for (const auto& [width, height] : {std::array{1U, 1U}, {1U, 9U}, {7U, 3U}, {37U, 29U}}) {
    const Client original = In(absl::StrCat(width, "x", height));
    std::vector<uint8_t> terrain(width * height);
    for (uint8_t& cell : terrain) cell = random() % 7 == 0 ? random() % 3 : 255;
    const Grid grid = Must(Grid::Create(original, width, height, terrain));
    Must(grid.Bind("map"));
    std::vector<uint32_t> starts(12), goals(12);
    for (auto* cells : {&starts, &goals}) {
      for (uint32_t& cell : *cells) cell = random() % terrain.size();
    }
    const auto wanted = Must(grid.Routes(starts, goals));
    const Grid loaded = Must(Grid::Open(CopyOf(original), "map"));
    EXPECT_EQ(loaded.width(), width);
    EXPECT_EQ(loaded.height(), height);
    const auto got = Must(loaded.Routes(starts, goals));
    for (size_t i = 0; i < wanted.size(); ++i) EXPECT_EQ(got.at(i).cells, wanted[i].cells);
    std::string stored;
    for (const Record& record : RecordsOf(Saved(original))) {
      for (const auto& effect : record.effects()) {
        if (effect.has_rows()) stored += effect.rows().columns(0);
      }
    }
    EXPECT_EQ(std::vector<uint8_t>(stored.begin(), stored.end()), terrain);
  }
}

TEST_F(ImageTest, StructuresLargerThanARecordAreSplit) {
  std::mt19937_64 random(6);
  QueueTrip trip(client, 7);
  trip.Add<WideQueue<uint64_t>>({false, 256}, 9000);
  const auto elements = RandomElements<uint64_t>(random, 600'000);
  Must(Must(Vector<uint64_t>::Upload(client, elements)).Bind("vector"));
  const auto selection = Must(Selection<uint64_t>::Create(client, elements));
  Must(selection.Bind("selection"));
  const Graph graph = RandomGraph(client, random, 1000, 300'000, 40);
  Must(graph.Bind("graph"));

  const std::vector<Record> records = RecordsOf(Saved(client));
  EXPECT_GE(records.size(), 8);
  for (const Record& record : records) EXPECT_LT(record.ByteSizeLong(), 4 << 20);
  const Client copy = CopyOf(client);
  trip.Check(copy);
  EXPECT_TRUE(Must(Must(Vector<uint64_t>::Open(copy, "vector")).Read()) == elements);
  EXPECT_EQ(Must(Must(Selection<uint64_t>::Open(copy, "selection")).Quantiles({0.3, 0.6})),
            Must(selection.Quantiles({0.3, 0.6})));
  EXPECT_EQ(Must(Must(Graph::Open(copy, "graph")).Distances(0)).distances,
            Must(graph.Distances(0)).distances);
}

TEST_F(ImageTest, AVectorOfZerosTakesNoRoomInTheFile) {
  Must(Must(Vector<double>::Create(client, 1 << 20)).Bind("zeros"));
  EXPECT_LT(Saved(client).size(), 200);
  EXPECT_EQ(Must(Vector<double>::Open(CopyOf(client), "zeros")).size(), 1 << 20);
}

}  // namespace
}  // namespace hearth::images_test
