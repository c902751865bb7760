// Solves diagonally dominant systems without pivoting, and marks all others as hard.
//
// A lane eliminates a strip of rows down to its last one. Those last rows form a smaller system,
// which a warp solves by cyclic reduction if it has them all. Otherwise it is the next level. All
// this is Gaussian elimination in an order that depends only on the size, and it is stable while no
// pivot is small beside its row.
#pragma once

#include <cmath>
#include <limits>

#include "kernels/vector/tridiagonal_warp.h"

namespace hearth::kernels::vector::tridiagonal {

inline constexpr uint32_t kStripRows = 16;
inline constexpr uint32_t kTileRows = kLanes * kStripRows;

enum Band : uint8_t { kLower, kDiagonal, kUpper, kRight, kBands };

enum class Stage : uint8_t {
  kReduce,  // Writes the next level's equations.
  kSolve,   // Of the last level, whose systems each fit in a tile.
  kExpand,  // Reads the next level's solution.
};

// One pass over systems of one size.
template <typename T>
struct Level {
  // A strip's last row needs the next strip, so the tiles that reduce overlap by one.
  HEARTH_FN uint32_t strips_in_tile() const {
    return stage == Stage::kReduce ? kLanes - 1 : kLanes;
  }
  HEARTH_FN Index strips() const { return DivideUp(size, kStripRows); }
  HEARTH_FN Index tiles_in_system() const { return DivideUp(strips(), strips_in_tile()); }
  HEARTH_FN Index tiles() const {
    return DivideUp(systems, kLanes >> lane_bits) * tiles_in_system();
  }

  const T* bands[kBands];
  uint32_t strides[kBands];  // 0 for one value in all rows, and otherwise 1.
  T* x;
  // The next level's bands, one after another. Its solution replaces its right side.
  T* next;
  uint8_t* hard;
  uint8_t* any_hard;
  Index size;
  Index systems;
  uint32_t lane_bits;  // A system has 2^lane_bits lanes of a tile.
  Stage stage;
  bool given;  // These are the client's equations.
};

// A warp's part of the arena. What is here takes no registers, of which doubles leave few.
template <typename T>
struct Desk {
  Level<T> level;
  Index first_system;
  Index first_row;
  // One band of the tile. The gaps put the strips in different banks.
  T strips[kLanes][kStripRows + 1];
};

template <typename T>
class TileSolver {
 public:
  HEARTH_FN explicit TileSolver(Desk<T>& desk) : desk_(desk), level_(desk.level) {}

  HEARTH_FN void Run() {
    Load();
    EachLane([&](uint32_t lane) { EliminateStrip(lane); });
    EachLane([&](uint32_t lane) { JoinNextStrip(lane); });
    if (level_.stage == Stage::kReduce) {
      EachLane([&](uint32_t lane) { WriteLastRow(lane); });
    } else {
      if (level_.stage == Stage::kSolve) {
        SolveLastRows();
      } else {
        EachLane([&](uint32_t lane) { ReadLastRow(lane); });
      }
      EachLane([&](uint32_t lane) { Substitute(lane); });
      EachLane([&](uint32_t lane) { Store(lane); });
    }
    MarkHard();
  }

 private:
  static constexpr uint32_t kLast = kStripRows - 1;
  // Of a pivot, to the diagonal that it came from.
  static constexpr T kLeastShare = 1024 * std::numeric_limits<T>::epsilon();
  // A diagonal within this factor of 1 leaves room for every reciprocal.
  static constexpr T kRange = static_cast<T>(sizeof(T) == 4 ? 0x1p100 : 0x1p900);
  static constexpr T kGreatest = std::numeric_limits<T>::max();

  struct Strip {
    T bands[kRight][kStripRows];
  };

  HEARTH_FN uint32_t width() const { return 1U << level_.lane_bits; }
  HEARTH_FN uint32_t Place(uint32_t lane) const { return lane & (width() - 1); }
  HEARTH_FN Index tile_start() const { return desk_.first_system * level_.size + desk_.first_row; }
  // Of each system, from the tile's first on. More than a tile's are as good as any number.
  HEARTH_FN uint32_t rows_left() const { return Min(level_.size - desk_.first_row, kTileRows + 1); }

  // Calls f(slot, row, offset, real) for every 32nd row, so that a warp's accesses are adjacent.
  template <typename F>
  HEARTH_FN void Across(uint32_t lane, F f) const {
    const uint32_t span = kStripRows * width();
    const uint32_t lane_bits = level_.lane_bits;
    const uint32_t rows = rows_left();
    const uint32_t systems = Min(level_.systems - desk_.first_system, kLanes);
#ifdef __CUDACC__
#pragma unroll 2
#endif
    for (uint32_t i = lane; i < kTileRows; i += kLanes) {
      const uint32_t system = i / kStripRows >> lane_bits;
      const uint32_t row = i & (span - 1);
      f(desk_.strips[i / kStripRows][i % kStripRows], row, system * rows + row,
        row < rows && system < systems);
    }
  }

  // Rows that do not exist say x = 0.
  HEARTH_FN void LoadBand(uint32_t lane, int band) const {
    const uint32_t stride = level_.strides[band];
    const T* from = level_.bands[band] + tile_start() * stride;
    uint32_t ignored = ~0U;
    if (band == kLower && desk_.first_row == 0) ignored = 0;
    if (band == kUpper) ignored = rows_left() - 1;
    Across(lane, [&](T& slot, uint32_t row, uint32_t offset, bool real) {
      if (real && row != ignored) {
        StartCopy(slot, from + offset * stride);
      } else {
        slot = band == kDiagonal ? 1 : 0;
      }
    });
    AwaitCopies();
  }

  template <Band kBand>
  HEARTH_FN void TakeBand() {
    EachLane([&](uint32_t lane) { LoadBand(lane, kBand); });
    EachLane([&](uint32_t lane) {
      HEARTH_UNROLL
      for (uint32_t i = 0; i < kStripRows; ++i) own_[lane].bands[kBand][i] = desk_.strips[lane][i];
    });
  }

  // Leaves the right side on the desk.
  HEARTH_FN void Load() {
    EachLane([&](uint32_t lane) {
      const Index row = Min(tile_start() + lane * kStripRows, level_.systems * level_.size - 1);
      for (int band = kDiagonal; band < kBands; ++band) {
        Prefetch(level_.bands[band] + row * level_.strides[band]);
      }
    });
    TakeBand<kLower>();
    TakeBand<kDiagonal>();
    TakeBand<kUpper>();
    EachLane([&](uint32_t lane) { LoadBand(lane, kRight); });
  }

  // A row that only equals its neighbours' sum must have both. Then a chain of such rows leads to
  // one that exceeds it, and the matrix is not singular.
  HEARTH_FN static bool Dominates(T lower, T diagonal, T upper) {
    const T others = std::abs(lower) + std::abs(upper);
    return (std::abs(diagonal) > others) |
           ((std::abs(diagonal) == others) & (lower != 0) & (upper != 0));
  }

  // Divides a row by its pivot. False if that is unsafe, as it is for any NaN.
  HEARTH_FN static bool Normalize(Equation<T>& row, T first_diagonal) {
    const T pivot = std::abs(row.diagonal);
    const T reciprocal = 1 / row.diagonal;
    row = {row.lower * reciprocal, 1, row.upper * reciprocal, row.right * reciprocal};
    return (pivot > kLeastShare * std::abs(first_diagonal)) & (pivot > 1 / kRange) &
           (pivot < kRange) & (std::abs(row.lower) + std::abs(row.upper) <= 2);
  }

  // Afterwards each row's lower is for the last unknown of the strip before.
  HEARTH_FN void EliminateStrip(uint32_t lane) {
    T* lower = own_[lane].bands[kLower];
    const T* diagonal = own_[lane].bands[kDiagonal];
    T* upper = own_[lane].bands[kUpper];
    T* right = desk_.strips[lane];
    bool dominant = true;
    bool safe = true;
    Equation<T> row = {-1, 1, 0, 0};
    Equation<T> first = {0, 1, -1, 0};
    const auto advance = [&](uint32_t i) {
      dominant &= Dominates(lower[i], diagonal[i], upper[i]);
      row = {-lower[i] * row.lower, diagonal[i] - lower[i] * row.upper, upper[i],
             right[i] - lower[i] * row.right};
    };
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kLast; ++i) {
      advance(i);
      safe &= Normalize(row, diagonal[i]);
      lower[i] = row.lower;
      upper[i] = row.upper;
      right[i] = row.right;
      first = {first.lower - first.upper * row.lower, 1, -first.upper * row.upper,
               first.right - first.upper * row.right};
    }
    advance(kLast);
    first_[lane] = first;
    last_[lane] = row;
    failed_[lane] = !safe || (level_.given && !dominant);
  }

  HEARTH_FN void JoinNextStrip(uint32_t lane) {
    const Equation<T> next = first_.Of(lane + 1);
    if (Place(lane + 1) == 0) return;
    Equation<T>& row = last_[lane];
    row = {row.lower, row.diagonal - row.upper * next.lower, -row.upper * next.upper,
           row.right - row.upper * next.right};
  }

  HEARTH_FN Index StripOf(uint32_t lane) const { return desk_.first_row / kStripRows + lane; }
  HEARTH_FN T& InNextLevel(int band, Index strip) const {
    const Index system = band * level_.systems + desk_.first_system;
    return InDeviceMemory(level_.next + system * level_.strips() + strip);
  }

  HEARTH_FN void WriteLastRow(uint32_t lane) {
    const Index strip = StripOf(lane);
    if (lane == kLanes - 1 || strip >= level_.strips()) return;
    InNextLevel(kLower, strip) = last_[lane].lower;
    InNextLevel(kDiagonal, strip) = last_[lane].diagonal;
    InNextLevel(kUpper, strip) = last_[lane].upper;
    InNextLevel(kRight, strip) = last_[lane].right;
  }

  HEARTH_FN void ReadLastRow(uint32_t lane) {
    const Index strip = StripOf(lane);
    const bool real = strip < level_.strips();
    x_[lane] = real ? InNextLevel(kRight, strip) : 0;
    x_before_[lane] = real && strip > 0 ? InNextLevel(kRight, strip - 1) : 0;
  }

  // The lanes whose rows are eliminated when rows are `gap` lanes apart.
  HEARTH_FN bool Leaves(uint32_t lane, uint32_t gap) const {
    return ((Place(lane) + 1) & (2 * gap - 1)) == gap;
  }

  // Cyclic reduction. Nothing crosses from one system's lanes to another's, not even times zero.
  HEARTH_FN void SolveLastRows() {
    for (uint32_t gap = 1;; gap *= 2) {
      EachLane([&](uint32_t lane) {
        if (!Leaves(lane, gap)) return;
        failed_[lane] |= !Normalize(last_[lane], own_[lane].bands[kDiagonal][kLast]);
      });
      if (gap == width()) break;
      EachLane([&](uint32_t lane) {
        const Equation<T> before = last_.Of(lane - gap);
        const Equation<T> after = last_.Of(lane + gap);
        if (((Place(lane) + 1) & (2 * gap - 1)) != 0) return;
        Equation<T>& row = last_[lane];
        row = {-row.lower * before.lower, row.diagonal - row.lower * before.upper, row.upper,
               row.right - row.lower * before.right};
        if (Place(lane + 1) == 0) return;
        row = {row.lower, row.diagonal - row.upper * after.lower, -row.upper * after.upper,
               row.right - row.upper * after.right};
      });
    }
    EachLane([&](uint32_t lane) { x_[lane] = last_[lane].right; });
    for (uint32_t gap = width() / 2; gap > 0; gap /= 2) {
      EachLane([&](uint32_t lane) {
        const T before = x_.Of(lane - gap);
        const T after = x_.Of(lane + gap);
        if (!Leaves(lane, gap)) return;
        x_[lane] -= last_[lane].upper * after;
        if (Place(lane) >= gap) x_[lane] -= last_[lane].lower * before;
      });
    }
    EachLane([&](uint32_t lane) {
      const T before = x_.Of(lane - 1);
      x_before_[lane] = Place(lane) == 0 ? 0 : before;
    });
  }

  HEARTH_FN void Substitute(uint32_t lane) {
    const Strip& strip = own_[lane];
    T* right = desk_.strips[lane];
    T x = right[kLast] = x_[lane];
    HEARTH_UNROLL
    for (int i = kLast - 1; i >= 0; --i) {
      x = right[i] - strip.bands[kLower][i] * x_before_[lane] - strip.bands[kUpper][i] * x;
      right[i] = x;
    }
    // If any is not finite, nor are those above it.
    failed_[lane] |= !(std::abs(x) <= kGreatest);
  }

  HEARTH_FN void Store(uint32_t lane) const {
    T* to = &InDeviceMemory(level_.x + tile_start());
    Across(lane, [&](const T& slot, uint32_t /*row*/, uint32_t offset, bool real) {
      if (real) to[offset] = slot;
    });
  }

  HEARTH_FN void MarkHard() {
    const uint32_t failures = Ballot(failed_);
    EachLane([&](uint32_t lane) {
      const Index system = desk_.first_system + (lane >> level_.lane_bits);
      if (Place(lane) != 0 || system >= level_.systems) return;
      uint8_t& hard = InDeviceMemory(level_.hard + system);
      if (failures >> lane << (kLanes - width()) != 0) {
        Raise(hard);
        Raise(InDeviceMemory(level_.any_hard));
      } else if (level_.given && level_.stage == Stage::kSolve) {
        hard = 0;
      }
    });
  }

  Desk<T>& desk_;
  const Level<T>& level_;
  PerLane<Strip> own_;
  // A strip's first and last rows, in terms of the strips' last unknowns.
  PerLane<Equation<T>> first_;
  PerLane<Equation<T>> last_;
  // A strip's last unknown, and that of the strip before.
  PerLane<T> x_;
  PerLane<T> x_before_;
  PerLane<bool> failed_;
};

template <typename T>
HEARTH_FN Desk<T>& OwnDesk(Team team) {
  static_assert(Team::kBlockThreads / kLaneThreads * sizeof(Desk<T>) <= kArenaBytes);
  return team.arena<Desk<T>>()[team.thread() / kLaneThreads];
}

// Does `count` tiles from `first` on, of the level that is on each warp's desk. No barrier follows.
template <typename T>
HEARTH_FN void SolveTiles(Team team, Index first, uint32_t count) {
  Desk<T>& desk = OwnDesk<T>(team);
  const Level<T>& level = desk.level;
  for (uint32_t i = team.thread() / kLaneThreads * team.blocks() + team.block(); i < count;
       i += Team::kBlockThreads / kLaneThreads * team.blocks()) {
    EachLane([&](uint32_t lane) {
      if (lane != 0) return;
      const Index tile = first + i;
      if (level.stage == Stage::kSolve) {
        desk.first_system = tile * (kLanes >> level.lane_bits);
        desk.first_row = 0;
      } else {
        desk.first_system = tile / level.tiles_in_system();
        desk.first_row = tile % level.tiles_in_system() * level.strips_in_tile() * kStripRows;
      }
    });
    TileSolver<T>(desk).Run();
  }
}

}  // namespace hearth::kernels::vector::tridiagonal
