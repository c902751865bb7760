// Graphs of many shapes, and their shortest paths by the book.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hearth::graph_test {

__extension__ using Length = unsigned __int128;
inline constexpr Length kUnreached = ~Length{0};

struct Arcs {
  void Add(uint32_t tail, uint32_t head, uint64_t weight) {
    tails.push_back(tail);
    heads.push_back(head);
    weights.push_back(weight);
  }

  uint32_t vertices = 0;
  std::vector<uint32_t> tails = {};
  std::vector<uint32_t> heads = {};
  std::vector<uint64_t> weights = {};
};

// Its distances are exact, however great.
struct ModelTree {
  std::vector<Length> distances;
  std::vector<uint32_t> parents;
};

// Dijkstra's search with a binary heap. Parents follow the rule of docs/searches.md.
ModelTree Dijkstra(const Arcs& arcs, uint32_t source);

std::string Decimal(Length value);

enum class Shape : uint8_t { kSparse, kDense, kScattered, kLattice, kChain, kHubs };

struct Weights {
  uint64_t least;
  uint64_t most;
};

// It has self-loops and repeated arcs, unless it is a lattice.
Arcs RandomGraph(Shape shape, uint32_t vertices, Weights weights, uint32_t seed);

}  // namespace hearth::graph_test
