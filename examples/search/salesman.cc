#include "examples/search/salesman.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace search {

Salesman::Salesman(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::pair<double, double>> places;
  std::string text;
  for (uint64_t line = 1; std::getline(file, text); ++line) {
    std::istringstream words(text);
    if ((words >> std::ws).eof()) continue;
    int32_t x = 0;
    int32_t y = 0;
    if (!(words >> x >> y) || words >> text) {
      throw std::runtime_error("line " + std::to_string(line) + ": expected two 32-bit integers");
    }
    places.emplace_back(x, y);
  }
  if (!file.eof()) throw std::runtime_error("the file cannot be read");
  if (places.size() < 2 || places.size() > kUndecided) {
    throw std::runtime_error("there must be from 2 to 255 cities");
  }
  for (const auto& [x, y] : places) {
    std::vector<uint64_t>& row = distances_.emplace_back();
    for (const auto& [to_x, to_y] : places) {
      row.push_back(std::llround(std::hypot(x - to_x, y - to_y)));
    }
  }
}

Tour Salesman::Start() const {
  Tour tour(cities(), kUndecided);
  tour.at(0) = 0;
  return tour;
}

std::vector<Tour> Salesman::Branches(absl::Span<const uint8_t> tour) const {
  const std::vector<uint8_t> unvisited = Unvisited(tour);
  std::vector<Tour> branches;
  for (const uint8_t city : unvisited) {
    branches.emplace_back(tour.begin(), tour.end())[cities() - unvisited.size()] = city;
  }
  return branches;
}

uint64_t Salesman::Bound(const Tour& tour) const {
  const std::vector<uint8_t> unvisited = Unvisited(tour);
  const size_t visited = cities() - unvisited.size();
  uint64_t length = 0;
  for (size_t i = 1; i < visited; ++i) length += distances_[tour[i - 1]][tour[i]];
  const uint8_t last = tour[visited - 1];
  if (unvisited.empty()) return length + distances_[last][0];
  // The rest of the trip goes to an unvisited city, joins them all, and comes home from one.
  for (const uint8_t end : {last, uint8_t{0}}) {
    uint64_t nearest = UINT64_MAX;
    for (const uint8_t city : unvisited) nearest = std::min(nearest, distances_[end][city]);
    length += nearest;
  }
  return length + SpanningTree(unvisited);
}

std::vector<uint8_t> Salesman::Unvisited(absl::Span<const uint8_t> tour) const {
  std::vector<uint8_t> unvisited;
  for (uint32_t city = 0; city < cities(); ++city) {
    if (std::ranges::count(tour, city) == 0) unvisited.push_back(city);
  }
  return unvisited;
}

// Prim's algorithm.
uint64_t Salesman::SpanningTree(std::vector<uint8_t> cities) const {
  std::vector<uint64_t> gaps(distances_.size(), UINT64_MAX);
  uint64_t length = 0;
  for (uint8_t joined = cities.back(); std::erase(cities, joined), !cities.empty();) {
    for (const uint8_t city : cities) gaps[city] = std::min(gaps[city], distances_[joined][city]);
    joined = std::ranges::min(cities, {}, [&](uint8_t city) { return gaps[city]; });
    length += gaps[joined];
  }
  return length;
}

}  // namespace search
