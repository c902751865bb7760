#include "tests/kernels/graph_model.h"

#include <functional>
#include <numeric>
#include <queue>
#include <random>
#include <utility>

namespace hearth::graph_test {

ModelTree Dijkstra(const Arcs& arcs, uint32_t source) {
  std::vector<std::vector<size_t>> leaving(arcs.vertices);
  for (size_t arc = 0; arc < arcs.tails.size(); ++arc) leaving[arcs.tails[arc]].push_back(arc);

  using Cost = std::pair<Length, uint32_t>;  // A path's length, and its arcs of weight 0.
  using Entry = std::pair<Cost, uint32_t>;
  std::vector<Cost> costs(arcs.vertices, {kUnreached, 0});
  ModelTree tree{{}, std::vector<uint32_t>(arcs.vertices)};
  std::iota(tree.parents.begin(), tree.parents.end(), 0);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(costs[source] = {0, 0}, source);
  while (!queue.empty()) {
    const auto [cost, tail] = queue.top();
    queue.pop();
    if (cost != costs[tail]) continue;
    for (const size_t arc : leaving[tail]) {
      const uint32_t head = arcs.heads[arc];
      const Cost offer{cost.first + arcs.weights[arc], cost.second + (arcs.weights[arc] == 0)};
      if (offer < costs[head]) {
        queue.emplace(costs[head] = offer, head);
        tree.parents[head] = tail;
      } else if (offer == costs[head] && tail < tree.parents[head]) {
        tree.parents[head] = tail;
      }
    }
  }
  for (const Cost& cost : costs) tree.distances.push_back(cost.first);
  return tree;
}

std::string Decimal(Length value) {
  std::string digits;
  do {
    digits.push_back(static_cast<char>('0' + value % 10));
  } while ((value /= 10) != 0);
  return {digits.rbegin(), digits.rend()};
}

Arcs RandomGraph(Shape shape, uint32_t vertices, Weights weights, uint32_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_int_distribution<uint64_t> weight(weights.least, weights.most);
  Arcs arcs{.vertices = vertices};
  const auto any = [&] { return static_cast<uint32_t>(random() % vertices); };
  const auto add_random = [&](uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t tail = any();
      const uint32_t head = i % 50 == 0 ? tail : any();
      arcs.Add(tail, head, weight(random));
      if (i % 20 == 0) arcs.Add(tail, head, weight(random));
    }
  };
  const auto link_each_to = [&](uint32_t gap) {
    for (uint32_t vertex = 0; vertex + gap < vertices; ++vertex) {
      arcs.Add(vertex, vertex + gap, weight(random));
      arcs.Add(vertex + gap, vertex, weight(random));
    }
  };
  switch (shape) {
    case Shape::kSparse:
      add_random(4 * vertices);
      break;
    case Shape::kDense:
      add_random(32 * vertices);
      break;
    case Shape::kScattered:
      add_random(vertices + vertices / 4);
      break;
    case Shape::kLattice:
      link_each_to(1);
      link_each_to(23);
      break;
    case Shape::kChain:
      link_each_to(1);
      add_random(3);
      break;
    case Shape::kHubs:
      add_random(2 * vertices);
      // Round the sizes at which a row gains a piece, and its pieces a level.
      for (const uint32_t degree : {31, 32, 33, 64, 65, 544, 545, 1100}) {
        const uint32_t hub = any();
        for (uint32_t i = 0; i < degree; ++i) arcs.Add(hub, any(), weight(random));
      }
      break;
  }
  return arcs;
}

}  // namespace hearth::graph_test
