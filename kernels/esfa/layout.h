// The memory of a versioned sparse array, and its invariants.
//
//   region 0   Header
//   region 1   the handle table. An entry's value is a Version, which is live while one holds it.
//   region 2   Endpoint[endpoints], Heading[indices + 1]   the settled tier and its directory
//   region 3   Cell[fresh]                                 the fresh tier
//   region 4   the indices that only the fresh tier has, once a query lists them (candidates.h)
//   regions 5 and 6   the working memory of a settle that is spread over updates (settle.h)
//
// Versions are numbered in a row: the empty one, then the other settled ones, then the fresh ones.
//
// A settled version's number is its code: its place in a preorder walk of the version tree. The
// versions that see a write therefore have an interval of codes, and what an index holds is a step
// function of the code. The settled tier is the steps of all those functions, and nothing else.
//  - Endpoints are sorted by (index, code). A version sees the last one at or before its code, and
//    an index that has none there is absent. Code 0 has no endpoints.
//  - The latest settle may have left endpoints that a later one of the same code hides, or that
//    change nothing. The next settle drops them.
//  - The directory has a heading for each index that has endpoints, in order, and one for the end.
//
// A fresh version is a cell: one write, on top of its parent. A removal is a write of "absent".
//  - A parent has a lower number than its children. Dead cells stay until the next settle.
//  - A cell also holds one path of a persistent trie over the cells of its ancestry. So finding an
//    index there takes at most kLevels reads, however many cells there are and however deep.
#pragma once

#include "kernels/members/handle_table.h"

namespace hearth::kernels::esfa {

inline constexpr int kSettledRegion = 2;
inline constexpr int kCellRegion = 3;
inline constexpr int kStrayRegion = 4;
inline constexpr int kSpreadRegions = 5;

using Version = uint32_t;
inline constexpr Version kEmptyVersion = 0;

// Live versions after a settle: an endpoint has 30 bits for a code.
inline constexpr Index kMaxVersions = Index{1} << 30;
// Rows of one update, so that a settle can number its tour in 31 bits.
inline constexpr Index kMaxUpdateRows = Index{1} << 28;
// So that their positions, and a version's size, fit in 32 bits.
inline constexpr Index kMaxEndpoints = (Index{1} << 32) - (Index{1} << 17);

// The shape of a settled tier.
struct Settled {
  Version last_version;
  uint32_t endpoints;
  uint32_t indices;
  uint32_t lowest_index;
  uint32_t highest_index;
  // Not 0 while a settle copies the tier home, from this region.
  uint32_t away_region;
};

// How far a settle has got. Only one that is spread outlasts its instruction.
struct Settle {
  uint32_t stage;
  bool spread;
  // What it settles: the first cells, and the rows of its own update.
  uint32_t cells;
  uint32_t rows;
  uint32_t added;  // Endpoints.
  // Flags that the items of a pass raise.
  uint32_t links_open;
  uint32_t codes_vanish;
  Settled result;
  // Those of the pass that is running, between updates.
  Index cursor;
  Index carry;
};

struct Header {
  members::Header handles;
  Settled settled;
  uint32_t fresh;
  // The list of strays is good while it covers every cell.
  uint32_t cells_listed;
  uint32_t strays;
  // A spread settle has failed, and none is tried until another settle succeeds.
  bool spreading_failed;
  Settle settle;

  HEARTH_FN Version first_fresh() const { return settled.last_version + 1; }
  // The number that the next new version gets.
  HEARTH_FN Version next_version() const { return first_fresh() + fresh; }
};

// What a version holds at an index.
struct Content {
  uint64_t value = 0;  // 0 if absent.
  bool present = false;

  HEARTH_FN bool operator==(const Content& other) const {
    return value == other.value && present == other.present;
  }
};

// From `code` up to the next endpoint of `index`, versions hold `content` there.
class alignas(16) Endpoint {
 public:
  Endpoint() = default;
  HEARTH_FN Endpoint(uint32_t index, Version code, Content content, bool opens = false)
      : key_(uint64_t{index} << 32 | code << 2 | (opens ? 2U : 0U) | (content.present ? 1U : 0U)),
        value_(content.value) {}

  HEARTH_FN uint32_t index() const { return static_cast<uint32_t>(key_ >> 32); }
  HEARTH_FN Version code() const { return static_cast<uint32_t>(key_) >> 2; }
  HEARTH_FN Content content() const { return {value_, (key_ & 1) != 0}; }
  HEARTH_FN bool opens() const { return (key_ & 2) != 0; }

  // By index, then code. In one place, those that open a new interval come last.
  HEARTH_FN bool operator<(const Endpoint& other) const { return key_ >> 1 < other.key_ >> 1; }

 private:
  uint64_t key_;
  uint64_t value_;
};

struct alignas(8) Heading {
  uint32_t index;
  uint32_t first_endpoint;
};

HEARTH_FN inline Index SettledBytes(Index endpoints, Index indices) {
  return endpoints * sizeof(Endpoint) + (indices + 1) * sizeof(Heading);
}

// The trie takes an index a hexadecimal digit at a time, lowest first: a node is then one 32-byte
// sector of memory.
inline constexpr uint32_t kDigitBits = 4;
inline constexpr uint32_t kLevels = 32 / kDigitBits;

HEARTH_FN inline uint32_t Digit(uint32_t index, uint32_t level) {
  return index >> (level * kDigitBits) & ((1U << kDigitBits) - 1);
}

// A fresh version, counted from 1.
using CellId = uint16_t;
inline constexpr CellId kNoCell = 0;
inline constexpr Index kMaxFresh = 0xffff;

struct alignas(16) TrieNode {
  CellId nearest[1 << kDigitBits];
};

struct Cell {
  uint32_t index;
  Version parent;
  Content content;
  Version base;  // The nearest settled ancestor.
  // For a cell made while a spread settle runs, the base that it will have afterwards.
  Version next_base;
  // path[level].nearest[digit] is the nearest cell, of this one and its ancestors, whose index has
  // the lowest `level` digits of `index`, and then `digit`.
  TrieNode path[kLevels];
};
static_assert(sizeof(Cell) == 288);

// How many fresh cells call for a settle. It takes time by the size of the array, so the tier grows
// with that.
HEARTH_FN inline Index FreshLimit(Team team, const Header& header) {
  // Both trade the memory of cells against each update's share of a settle: of its passes over the
  // array, and of its barriers and requests for memory.
  const Index items_per_cell = 32;
  const Index least = team.tuning().tiny ? 12 : 512;
  // The rest are for the updates over which a settle is spread.
  const Index most = kMaxFresh / 8 * 7;
  const Index items = Index{header.settled.endpoints} + header.handles.slots;
  return Min(Max(items / items_per_cell, least), most);
}

}  // namespace hearth::kernels::esfa
