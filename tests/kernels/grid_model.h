// Routes on a grid, by Dijkstra's algorithm. Doubles tell the lengths on a small grid apart.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <set>
#include <vector>

namespace hearth::testing {

struct GridModel {
  static constexpr double kSlack = 1e-8;

  struct Neighbour {
    uint32_t cell;
    double length;
  };

  // In the order in which a route prefers them, going back from its goal.
  std::vector<Neighbour> Neighbours(uint32_t cell) const {
    constexpr std::array<std::array<int, 2>, 8> kMoves{
        {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};
    const auto alike = [&](uint32_t x, uint32_t y) {
      return x < width && y < height && terrain[cell] != 0 &&
             terrain[y * width + x] == terrain[cell];
    };
    const uint32_t x = cell % width;
    const uint32_t y = cell / width;
    std::vector<Neighbour> found;
    for (const auto [dx, dy] : kMoves) {
      if (!alike(x + dx, y + dy) || !alike(x + dx, y) || !alike(x, y + dy)) continue;
      found.push_back({(y + dy) * width + x + dx, std::hypot(dx, dy)});
    }
    return found;
  }

  std::vector<double> Distances(uint32_t start) const {
    std::vector<double> distances(terrain.size(), INFINITY);
    if (terrain[start] == 0) return distances;
    distances[start] = 0;
    for (std::set<std::pair<double, uint32_t>> open{{0, start}}; !open.empty();) {
      const uint32_t cell = open.extract(open.begin()).value().second;
      for (const auto [next, length] : Neighbours(cell)) {
        if (distances[cell] + length > distances[next] - kSlack) continue;
        distances[next] = distances[cell] + length;
        open.emplace(distances[next], next);
      }
    }
    return distances;
  }

  std::vector<uint32_t> Route(const std::vector<double>& distances, uint32_t goal) const {
    if (std::isinf(distances[goal])) return {};
    std::vector<uint32_t> cells{goal};
    for (uint32_t at = goal; distances[at] != 0; cells.push_back(at)) {
      const std::vector<Neighbour> neighbours = Neighbours(at);
      at = std::ranges::find_if(neighbours, [&](Neighbour back) {
             return distances[back.cell] + back.length < distances[at] + kSlack;
           })->cell;
    }
    std::ranges::reverse(cells);
    return cells;
  }

  std::vector<uint32_t> Explored(uint32_t start, uint32_t goal) const {
    const std::vector<double> distances = Distances(start);
    const auto apart = [](uint32_t a, uint32_t b) { return a < b ? b - a : a - b; };
    std::vector<uint32_t> cells;
    for (uint32_t cell = 0; cell < terrain.size(); ++cell) {
      const uint32_t across = apart(cell % width, goal % width);
      const uint32_t down = apart(cell / width, goal / width);
      const double rest = apart(across, down) + std::min(across, down) * std::numbers::sqrt2;
      if (std::isfinite(distances[cell]) && distances[cell] + rest <= distances[goal] + kSlack) {
        cells.push_back(cell);
      }
    }
    return cells;
  }

  uint32_t width;
  uint32_t height;
  std::vector<uint8_t> terrain;
};

}  // namespace hearth::testing
