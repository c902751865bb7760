// A named table beside a std::map. Each call does the same to both, and expects the same results.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/server/peer.h"

namespace hearth::server_test {

class TableModel {
 public:
  // The bits of keys or values. A column of one beside a longer one repeats.
  using Words = std::vector<uint64_t>;

  TableModel(Peer& peer, std::string name, v1::TableKind kind,
             v1::ElementType key_type = v1::ELEMENT_TYPE_U64,
             v1::ElementType value_type = v1::ELEMENT_TYPE_U64, uint64_t capacity = 0);

  // A table of ids ignores `values`, and all but a map `keep`.
  void Insert(Peer& peer, const Words& keys, const Words& values, v1::Keep keep = v1::KEEP_LAST);
  void Erase(Peer& peer, const Words& keys);
  void Find(Peer& peer, const Words& keys) const;
  // Its size and all its entries.
  void Check(Peer& peer) const;

  // One instruction, of at most `most_rows` rows.
  void RandomStep(Peer& peer, std::mt19937_64& random, uint64_t most_rows);

  // These return the verdict. The model changes only if that is OK.
  std::string TryInsert(Peer& peer, const Words& keys, const Words& values, v1::Keep keep,
                        uint64_t timeout_micros = 0);
  std::string TryErase(Peer& peer, const Words& keys, uint64_t timeout_micros = 0);

  Words Keys() const;
  Words RandomValues(std::mt19937_64& random, uint64_t rows) const;

 private:
  // Whether a map that has `old` takes `value` in its place.
  bool Replaces(uint64_t value, uint64_t old, v1::Keep keep) const;
  Words RandomKeys(std::mt19937_64& random, uint64_t rows) const;

  std::string name_;
  v1::TableKind kind_;
  v1::ElementType key_type_;
  v1::ElementType value_type_;
  std::map<uint64_t, Words> entries_;
  uint64_t next_id_ = 0;
};

// `count` numbers from `first` on.
TableModel::Words Consecutive(uint64_t first, uint64_t count);

}  // namespace hearth::server_test
