#include "client/formats/vertex_numbers.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace hearth::formats {
namespace {

// Both return the distinct numbers in order, and leave each one's index in its place.

std::vector<uint64_t> RankByTable(std::vector<uint64_t>& numbers, uint64_t least, uint64_t most) {
  std::vector<uint32_t> table(most - least + 1);
  for (const uint64_t number : numbers) table[number - least] = 1;
  std::vector<uint64_t> distinct;
  for (size_t offset = 0; offset < table.size(); ++offset) {
    if (table[offset] == 0) continue;
    table[offset] = distinct.size();
    distinct.push_back(least + offset);
  }
  for (uint64_t& number : numbers) number = table[number - least];
  return distinct;
}

std::vector<uint64_t> RankByHashing(std::vector<uint64_t>& numbers) {
  absl::flat_hash_map<uint64_t, uint32_t> table;
  std::vector<uint64_t> distinct;
  for (const uint64_t number : numbers) {
    if (table.try_emplace(number).second) distinct.push_back(number);
  }
  std::ranges::sort(distinct);
  for (size_t index = 0; index < distinct.size(); ++index) table[distinct[index]] = index;
  for (uint64_t& number : numbers) number = table[number];
  return distinct;
}

}  // namespace

VertexNumbers VertexNumbers::Compact(std::vector<uint64_t>& numbers) {
  VertexNumbers vertices;
  if (numbers.empty()) return vertices;
  const auto [least, most] = std::ranges::minmax(numbers);
  // The table is several times faster, and is used if it takes no more room than the numbers do.
  vertices.listed_ = most - least < 2 * numbers.size() ? RankByTable(numbers, least, most)
                                                       : RankByHashing(numbers);
  vertices.count_ = vertices.listed_.size();
  return vertices;
}

std::optional<uint32_t> VertexNumbers::IndexOf(uint64_t number) const {
  const uint64_t index =
      listed_.empty() ? number - 1 : std::ranges::lower_bound(listed_, number) - listed_.begin();
  if (index >= count_ || NumberOf(index) != number) return std::nullopt;
  return index;
}

}  // namespace hearth::formats
