// A hash table on the device. No key is reserved, and keys are equal if their bits are. A batch has
// the effect of its rows in order, one at a time. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hearth {

struct TableCounts {
  uint64_t keys = 0;
  uint64_t values = 0;
};

namespace internal {

// The part of a Table that is the same for all its types.
class UntypedTable : public Structure {
 public:
  struct Type {
    TableKind kind;
    ElementType key;
    ElementType value;
  };

  UntypedTable(const Client& client, Handle handle) : Structure(client, handle) {}

  static absl::StatusOr<UntypedTable> Create(const Client& client, Type type, uint64_t capacity,
                                             const CallOptions& call);
  static absl::StatusOr<UntypedTable> Open(const Client& client, std::string_view name, Type type,
                                           const CallOptions& call);
  static absl::StatusOr<UntypedTable> OpenOrCreate(const Client& client, std::string_view name,
                                                   Type type, const CallOptions& call);

 private:
  explicit UntypedTable(Structure structure) : Structure(std::move(structure)) {}
};

}  // namespace internal

template <OrderedKey Key = uint64_t, OrderedKey Value = uint64_t, TableKind kKind = TableKind::kMap>
class Table : public Structure {
  static_assert(kKind != TableKind::kUnspecified);
  static_assert(kKind != TableKind::kIds || std::is_same_v<Value, uint64_t>, "ids are uint64_t");

 public:
  struct Lookups {
    std::vector<Value> values;  // 0 where the key was not found.
    std::vector<uint8_t> found;
  };
  struct Matches {
    std::vector<Value> values;  // Those of one key after another's.
    std::vector<uint64_t> counts;
  };
  struct Ids {
    std::vector<uint8_t> won;  // Set for each row that was the first to bring its key.
    std::vector<uint64_t> ids;
  };
  struct Contents {
    std::vector<Key> keys;
    std::vector<Value> values;
  };

  // Room for `capacity` keys is made at once. A table grows as it needs to.
  static absl::StatusOr<Table> Create(const Client& client, uint64_t capacity = 0,
                                      const CallOptions& call = {}) {
    return Typed(internal::UntypedTable::Create(client, kType, capacity, call));
  }
  static absl::StatusOr<Table> Open(const Client& client, std::string_view name,
                                    const CallOptions& call = {}) {
    return Typed(internal::UntypedTable::Open(client, name, kType, call));
  }
  // Clients that race to create one name all get the same table.
  static absl::StatusOr<Table> OpenOrCreate(const Client& client, std::string_view name,
                                            const CallOptions& call = {}) {
    return Typed(internal::UntypedTable::OpenOrCreate(client, name, kType, call));
  }
  // Takes over a table that a Program returned.
  static Table Adopt(const Client& client, Handle handle) {
    return Table(internal::UntypedTable(client, handle));
  }

  // Flags each row that won: its value is the one that its key now has.
  absl::StatusOr<std::vector<uint8_t>> Insert(const Values<Key>& keys, const Values<Value>& values,
                                              Keep keep = Keep::kLast,
                                              const CallOptions& call = {}) const
    requires(kKind == TableKind::kMap)
  {
    Program program;
    return RunForFlags(program, program.TableInsert(*this, keys, values, keep), call);
  }
  // Flags each row that was the first to bring its key.
  absl::StatusOr<std::vector<uint8_t>> Insert(const Values<Key>& keys, const Values<Value>& values,
                                              const CallOptions& call = {}) const
    requires(kKind == TableKind::kMultimap)
  {
    Program program;
    return RunForFlags(program, program.TableInsert(*this, keys, values), call);
  }
  // Each new key gets the next id, from 0.
  absl::StatusOr<Ids> Insert(const Values<Key>& keys, const CallOptions& call = {}) const
    requires(kKind == TableKind::kIds)
  {
    Program program;
    return RunForPair<Ids, uint8_t, uint64_t>(program, program.TableAssignIds(*this, keys), call);
  }

  absl::StatusOr<Lookups> Find(const Values<Key>& keys, const CallOptions& call = {}) const
    requires(kKind != TableKind::kMultimap)
  {
    Program program;
    return RunForPair<Lookups, Value, uint8_t>(program, program.TableFind(*this, keys), call);
  }
  absl::StatusOr<Matches> Find(const Values<Key>& keys, const CallOptions& call = {}) const
    requires(kKind == TableKind::kMultimap)
  {
    Program program;
    return RunForPair<Matches, Value, uint64_t>(program, program.TableFindAll(*this, keys), call);
  }

  // Removes keys with all their values. Flags each row that removed one.
  absl::StatusOr<std::vector<uint8_t>> Erase(const Values<Key>& keys,
                                             const CallOptions& call = {}) const {
    Program program;
    return RunForFlags(program, program.TableErase(*this, keys), call);
  }

  absl::StatusOr<TableCounts> Counts(const CallOptions& call = {}) const {
    Program program;
    const Program::PairRefs refs = program.TableSize(*this);
    const Results results = client().Run(program, call);
    const absl::StatusOr<uint64_t> keys = results.One(refs.keys);
    if (!keys.ok()) return keys.status();
    const absl::StatusOr<uint64_t> values = results.One(refs.values);
    if (!values.ok()) return values.status();
    return TableCounts{*keys, *values};
  }
  // In order of the keys' bits, as unsigned numbers. A key comes once for each of its values.
  absl::StatusOr<Contents> Entries(const CallOptions& call = {}) const {
    Program program;
    return RunForPair<Contents, Key, Value>(program, program.TableEntries(*this), call);
  }

 private:
  static constexpr internal::UntypedTable::Type kType = {kKind, kElementTypeOf<Key>,
                                                         kElementTypeOf<Value>};

  explicit Table(Structure structure) : Structure(std::move(structure)) {}

  static absl::StatusOr<Table> Typed(absl::StatusOr<internal::UntypedTable> table) {
    if (!table.ok()) return table.status();
    return Table(*std::move(table));
  }

  absl::StatusOr<std::vector<uint8_t>> RunForFlags(Program& program, ResultRef flags,
                                                   const CallOptions& call) const {
    return client().Run(program, call).template Get<uint8_t>(flags);
  }

  template <typename Pair, typename First, typename Second, typename Refs>
  absl::StatusOr<Pair> RunForPair(Program& program, Refs refs, const CallOptions& call) const {
    const auto [first_ref, second_ref] = refs;
    const Results results = client().Run(program, call);
    absl::StatusOr<std::vector<First>> first = results.Get<First>(first_ref);
    if (!first.ok()) return first.status();
    absl::StatusOr<std::vector<Second>> second = results.Get<Second>(second_ref);
    if (!second.ok()) return second.status();
    return Pair{*std::move(first), *std::move(second)};
  }
};

// Numbers its keys densely, in the order that they first came.
template <OrderedKey Key = uint64_t>
using IdTable = Table<Key, uint64_t, TableKind::kIds>;

// Any number of values for each key, in the order that they came.
template <OrderedKey Key = uint64_t, OrderedKey Value = uint64_t>
using MultiTable = Table<Key, Value, TableKind::kMultimap>;

}  // namespace hearth
