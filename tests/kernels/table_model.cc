#include "tests/kernels/table_model.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace hearth::server_test {
namespace {

using Words = TableModel::Words;

size_t WordBytes(v1::ElementType type) {
  if (type == v1::ELEMENT_TYPE_U8) return 1;
  const bool narrow =
      type == v1::ELEMENT_TYPE_U32 || type == v1::ELEMENT_TYPE_I32 || type == v1::ELEMENT_TYPE_F32;
  return narrow ? 4 : 8;
}

uint64_t AllOnesOf(v1::ElementType type) { return ~uint64_t{0} >> (64 - 8 * WordBytes(type)); }

void PackWords(const Words& words, v1::ElementType type, size_t rows, v1::Column& column) {
  column.set_repeat(words.size() != rows);
  column.mutable_packed()->set_type(type);
  std::string& data = *column.mutable_packed()->mutable_data();
  for (const uint64_t& word : words) {
    data.append(reinterpret_cast<const char*>(&word), WordBytes(type));
  }
}

void ExpectWords(const v1::Results& results, int which, v1::ElementType type,
                 const Words& expected) {
  ASSERT_EQ(Verdict(results), "OK") << results.failure().message();
  ASSERT_LT(which, results.results(0).columns_size());
  const v1::PackedColumn& column = results.results(0).columns(which).packed();
  ASSERT_EQ(column.type(), type);
  const size_t bytes = WordBytes(type);
  ASSERT_EQ(column.data().size(), expected.size() * bytes) << "column " << which;
  for (size_t row = 0; row < expected.size(); ++row) {
    uint64_t word = 0;
    std::memcpy(&word, column.data().data() + row * bytes, bytes);
    if (word != expected[row]) {
      FAIL() << "row " << row << " of column " << which << " is " << word << ", not "
             << expected[row];
    }
  }
}

bool SortsBefore(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
  return a != b ? a < b : std::signbit(a) && !std::signbit(b);
}

}  // namespace

Words Consecutive(uint64_t first, uint64_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

TableModel::TableModel(Peer& peer, std::string name, v1::TableKind kind, v1::ElementType key_type,
                       v1::ElementType value_type, uint64_t capacity)
    : name_(std::move(name)),
      kind_(kind),
      key_type_(key_type),
      value_type_(kind == v1::TABLE_KIND_IDS ? v1::ELEMENT_TYPE_U64 : value_type) {
  peer.Do(
      "discard table_create { kind: $0 key_type: $1 value_type: $2 capacity: $3 };"
      "bind { name: '$4' structure @0 overwrite: true }",
      v1::TableKind_Name(kind), v1::ElementType_Name(key_type), v1::ElementType_Name(value_type_),
      capacity, name_);
}

bool TableModel::Replaces(uint64_t value, uint64_t old, v1::Keep keep) const {
  if (keep != v1::KEEP_LEAST) return keep != v1::KEEP_FIRST;
  const auto narrow = static_cast<uint32_t>(value);
  const auto narrow_old = static_cast<uint32_t>(old);
  switch (value_type_) {
    case v1::ELEMENT_TYPE_I32:
      return static_cast<int32_t>(narrow) < static_cast<int32_t>(narrow_old);
    case v1::ELEMENT_TYPE_I64:
      return static_cast<int64_t>(value) < static_cast<int64_t>(old);
    case v1::ELEMENT_TYPE_F32:
      return SortsBefore(std::bit_cast<float>(narrow), std::bit_cast<float>(narrow_old));
    case v1::ELEMENT_TYPE_F64:
      return SortsBefore(std::bit_cast<double>(value), std::bit_cast<double>(old));
    default:
      return value < old;
  }
}

std::string TableModel::TryInsert(Peer& peer, const Words& keys, const Words& values, v1::Keep keep,
                                  uint64_t timeout_micros) {
  const bool of_ids = kind_ == v1::TABLE_KIND_IDS;
  const size_t rows = keys.size() == 1 && !of_ids ? values.size() : keys.size();
  v1::Program program =
      peer.Program("timeout_micros: $0; packed table_insert { table &$1 }", timeout_micros, name_);
  v1::TableInsert& insert = *program.mutable_instructions(0)->mutable_table_insert();
  PackWords(keys, key_type_, rows, *insert.mutable_keys());
  if (!of_ids) PackWords(values, value_type_, rows, *insert.mutable_values());
  if (kind_ == v1::TABLE_KIND_MAP) insert.set_keep(keep);
  const v1::Results results = peer.Execute(program);
  if (results.has_failure()) return Verdict(results);

  Words won(rows);
  Words ids;
  std::map<uint64_t, size_t> winners;
  for (size_t row = 0; row < rows; ++row) {
    const uint64_t key = keys[row % keys.size()];
    const uint64_t value = of_ids ? next_id_ : values[row % values.size()];
    Words& held = entries_[key];
    if (held.empty() || (kind_ == v1::TABLE_KIND_MAP && Replaces(value, held[0], keep))) {
      held = {value};
      winners[key] = row;
      ++next_id_;
    } else if (kind_ == v1::TABLE_KIND_MULTIMAP) {
      held.push_back(value);
    }
    ids.push_back(held[0]);
  }
  for (const auto& [key, row] : winners) won[row] = 1;
  EXPECT_EQ(results.results(0).columns_size(), of_ids ? 2 : 1);
  ExpectWords(results, 0, v1::ELEMENT_TYPE_U8, won);
  if (of_ids) ExpectWords(results, 1, v1::ELEMENT_TYPE_U64, ids);
  return "OK";
}

std::string TableModel::TryErase(Peer& peer, const Words& keys, uint64_t timeout_micros) {
  v1::Program program =
      peer.Program("timeout_micros: $0; packed table_erase { table &$1 }", timeout_micros, name_);
  PackWords(keys, key_type_, keys.size(),
            *program.mutable_instructions(0)->mutable_table_erase()->mutable_keys());
  const v1::Results results = peer.Execute(program);
  if (results.has_failure()) return Verdict(results);
  Words erased;
  for (const uint64_t key : keys) erased.push_back(entries_.erase(key));
  ExpectWords(results, 0, v1::ELEMENT_TYPE_U8, erased);
  return "OK";
}

void TableModel::Insert(Peer& peer, const Words& keys, const Words& values, v1::Keep keep) {
  EXPECT_EQ(TryInsert(peer, keys, values, keep), "OK") << peer.message();
}

void TableModel::Erase(Peer& peer, const Words& keys) {
  EXPECT_EQ(TryErase(peer, keys), "OK") << peer.message();
}

void TableModel::Find(Peer& peer, const Words& keys) const {
  v1::Program program = peer.Program("packed table_find { table &$0 }", name_);
  PackWords(keys, key_type_, keys.size(),
            *program.mutable_instructions(0)->mutable_table_find()->mutable_keys());
  const v1::Results results = peer.Execute(program);
  const bool many = kind_ == v1::TABLE_KIND_MULTIMAP;
  Words values;
  Words counts;
  for (const uint64_t key : keys) {
    const auto found = entries_.find(key);
    counts.push_back(found == entries_.end() ? 0 : found->second.size());
    if (found != entries_.end()) {
      values.insert(values.end(), found->second.begin(), found->second.end());
    } else if (!many) {
      values.push_back(0);
    }
  }
  ExpectWords(results, 0, value_type_, values);
  ExpectWords(results, 1, many ? v1::ELEMENT_TYPE_U64 : v1::ELEMENT_TYPE_U8, counts);
}

void TableModel::Check(Peer& peer) const {
  Words keys;
  Words values;
  for (const auto& [key, held] : entries_) {
    keys.insert(keys.end(), held.size(), key);
    values.insert(values.end(), held.begin(), held.end());
  }
  EXPECT_EQ(peer.Do("table_size { table &$0 }", name_), (Words{entries_.size(), values.size()}));
  const v1::Results results =
      peer.Execute(peer.Program("packed table_entries { table &$0 }", name_));
  ExpectWords(results, 0, key_type_, keys);
  ExpectWords(results, 1, value_type_, values);
  // A key that is listed may still be out of a probe's reach.
  Find(peer, Keys());
}

Words TableModel::Keys() const {
  Words keys;
  for (const auto& [key, held] : entries_) keys.push_back(key);
  return keys;
}

Words TableModel::RandomKeys(std::mt19937_64& random, uint64_t rows) const {
  const uint64_t spread = std::array<uint64_t, 5>{1, 4, 40, 2 * rows + 1, 1ULL << 63}[random() % 5];
  const uint64_t factor = std::array<uint64_t, 4>{1, 1, 1ULL << 32, ~0ULL}[random() % 4];
  Words keys(rows);
  for (uint64_t& key : keys) key = random() % spread * factor & AllOnesOf(key_type_);
  return keys;
}

Words TableModel::RandomValues(std::mt19937_64& random, uint64_t rows) const {
  const uint64_t ones = AllOnesOf(value_type_);
  const uint64_t sign = ones / 2 + 1;
  const uint64_t infinity = ones >> 32 == 0 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
  // As floats, the last three are NaNs.
  const std::array<uint64_t, 7> edges{
      0, 1, infinity - 1, infinity, infinity + 1, infinity + 2, sign - 1};
  const uint64_t manner = random() % 3;
  Words values(rows);
  for (uint64_t& value : values) {
    value = manner == 0 ? random() & ones : edges[manner == 1 ? random() % 7 : 4 + random() % 3];
    if (random() % 2 == 0) value ^= sign;
  }
  return values;
}

void TableModel::RandomStep(Peer& peer, std::mt19937_64& random, uint64_t most_rows) {
  const uint64_t rows = random() % (1 + (random() % 3 == 0 ? most_rows : 8));
  Words keys = RandomKeys(random, rows);
  const uint64_t choice = random() % 20;
  if (choice < 10) {
    const uint64_t repeats = rows < 2 ? 2 : random() % 10;
    if (repeats == 0) keys.resize(1);
    const Words values = RandomValues(random, repeats == 1 ? 1 : rows);
    Insert(peer, keys, values, static_cast<v1::Keep>(random() % 4));
  } else if (choice < 13) {
    Erase(peer, keys);
  } else if (choice < 15) {
    keys = Keys();
    std::ranges::shuffle(keys, random);
    keys.resize(random() % 2 == 0 ? keys.size() / 2 : keys.size() - keys.size() / 30);
    Erase(peer, keys);
  } else if (choice < 18) {
    if (kind_ == v1::TABLE_KIND_MULTIMAP) keys.resize(std::min<size_t>(keys.size(), 12));
    Find(peer, keys);
  } else {
    Check(peer);
  }
}

}  // namespace hearth::server_test
