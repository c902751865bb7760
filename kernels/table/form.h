// What the host tells the machine about a table.
#pragma once

#include <cstdint>

#include "kernels/machine/job.h"

namespace hearth::kernels::table {

// The numbers of these two are the protocol's.
enum class Kind : uint8_t { kMap = 1, kIds, kMultimap };
enum class Keep : uint8_t { kLast = 1, kFirst, kLeast };

// Of the keys in a table, the values in a multimap, and the rows in a batch.
inline constexpr Index kMostRows = Index{1} << 30;

// Parameters::shape. All of it seeds the hash.
struct Form {
  Kind kind;
  Type key_type;
  Type value_type;
  uint8_t random[5];
};

// Immediates by which a replay gives a table the rooms that it had. An insert or an erase leaves
// the table's room in the first, for the log. The second, unless it is 0, is the room to grow or
// shrink to.
inline constexpr int kFinalRoom = 2;
inline constexpr int kPlannedRoom = 3;

}  // namespace hearth::kernels::table
