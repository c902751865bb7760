#include "bench/structures/a_star.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "bench/structures/buffer.h"
#include "bench/structures/figures.h"
#include "bench/structures/parallel.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

// Lengths are in fixed point, so that an estimate and its cell fit one word of the heap.
constexpr int kCellBits = std::countr_zero(kMostAStarCells);
constexpr uint64_t kStraight = 1 << 20;
constexpr uint64_t kDiagonal = 1'482'910;

struct Direction {
  int x;
  int y;
  uint64_t cost;
};
constexpr std::array<Direction, 8> kDirections = {{{1, 0, kStraight},
                                                   {-1, 0, kStraight},
                                                   {0, 1, kStraight},
                                                   {0, -1, kStraight},
                                                   {1, 1, kDiagonal},
                                                   {-1, 1, kDiagonal},
                                                   {1, -1, kDiagonal},
                                                   {-1, -1, kDiagonal}}};

// For each cell, a bit for each direction that is open.
std::vector<uint8_t> OpenDirections(const formats::GridMap& map) {
  std::vector<uint8_t> open(map.terrain.size());
  for (uint32_t cell = 0; cell < open.size(); ++cell) {
    for (size_t which = 0; which < kDirections.size(); ++which) {
      const uint32_t next = cell + kDirections[which].y * map.width + kDirections[which].x;
      open[cell] |= IsStep(map, cell, next) << which;
    }
  }
  return open;
}

// One thread's tables. It is aligned so that no two share a cache line.
class alignas(128) Searcher {
 public:
  Searcher(uint32_t width, const std::vector<uint8_t>& open)
      : width_(width), open_(open), labels_(open.size(), UINT64_MAX) {
    heap_.reserve(open.size());
  }

  double Length(uint32_t start, uint32_t goal) {
    base_ -= kQuerySpan;
    const uint64_t base = base_;
    const int width = width_;
    const int goal_x = goal % width;
    const int goal_y = goal / width;
    const auto remaining = [=](int x, int y) {
      const uint64_t across = std::abs(x - goal_x);
      const uint64_t down = std::abs(y - goal_y);
      return std::max(across, down) * kStraight + std::min(across, down) * (kDiagonal - kStraight);
    };
    labels_[start] = base;
    heap_.assign(1, remaining(start % width, start / width) << kCellBits | start);
    while (!heap_.empty()) {
      std::ranges::pop_heap(heap_, std::greater());
      const uint64_t estimate = heap_.back() >> kCellBits;
      const int cell = heap_.back() % (1 << kCellBits);
      heap_.pop_back();
      const int x = cell % width;
      const int y = cell / width;
      const uint64_t length = labels_[cell] - base;
      if (length + remaining(x, y) != estimate) continue;
      if (x == goal_x && y == goal_y) return static_cast<double>(length) / kStraight;
      for (unsigned open = open_[cell]; open != 0; open &= open - 1) {
        const Direction& step = kDirections[std::countr_zero(open)];
        const int next = cell + step.y * width + step.x;
        if (base + length + step.cost >= labels_[next]) continue;
        labels_[next] = base + length + step.cost;
        heap_.push_back((length + step.cost + remaining(x + step.x, y + step.y)) << kCellBits |
                        next);
        std::ranges::push_heap(heap_, std::greater());
      }
    }
    return INFINITY;
  }

 private:
  static constexpr uint64_t kQuerySpan = uint64_t{1} << (64 - kCellBits);

  uint32_t width_;
  const std::vector<uint8_t>& open_;
  // A label is a length plus its query's base. Bases fall, so that every label of an earlier query
  // counts as longer, and none has to be cleared.
  Buffer<uint64_t> labels_;
  uint64_t base_ = 0;
  std::vector<uint64_t> heap_;
};

}  // namespace

bool IsStep(const formats::GridMap& map, uint32_t from, uint32_t to) {
  if (std::max(from, to) >= map.terrain.size() || from == to) return false;
  const int64_t across = int64_t{to % map.width} - from % map.width;
  const int64_t down = int64_t{to / map.width} - from / map.width;
  const uint8_t terrain = map.terrain[from];
  return std::abs(across) <= 1 && std::abs(down) <= 1 && terrain != formats::GridMap::kBlocked &&
         map.terrain[to] == terrain && map.terrain[from + across] == terrain &&
         map.terrain[to - across] == terrain;
}

AStarAnswer AStarOnAllCores(const formats::GridMap& map, const std::vector<uint32_t>& starts,
                            const std::vector<uint32_t>& goals) {
  const std::vector<uint8_t> open = OpenDirections(map);
  std::vector<Searcher> searchers;
  while (searchers.size() < Cores()) searchers.emplace_back(map.width, open);
  AStarAnswer answer{std::vector<double>(starts.size())};
  const Stopwatch stopwatch;
  InParts(starts.size(), 1, [&](uint32_t worker, uint64_t query, uint64_t /*last*/) {
    answer.lengths[query] = searchers[worker].Length(starts[query], goals[query]);
    return stopwatch.Seconds() > kPeerCapSeconds ? absl::CancelledError() : absl::OkStatus();
  }).IgnoreError();
  answer.seconds = stopwatch.Seconds();
  return answer;
}

}  // namespace hearth::bench
