// Names, by which processes share structures, and the conditions for moving one.
#pragma once

#include <hearth/operand.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hearth {

// The numbers are those of hearth.v1.StructureKind.
enum class StructureKind : int32_t {
  kUnspecified,
  kQueue,
  kArray,
  kBdd,
  kVector,
  kSelection,
  kGraph,
  kGrid,
  kBuffer,
  kTable,
  kNest,
};

// "queue", "array", "bdd", "vector", "selection", "graph", "grid", "buffer", "table", "nest", or
// else "unknown".
std::string_view StructureKindName(StructureKind kind);

// The numbers are those of hearth.v1.TableKind.
enum class TableKind : int32_t { kUnspecified, kMap, kIds, kMultimap };

// "map", "ids", "multimap", or "" for any other.
std::string_view TableKindName(TableKind kind);

struct NameInfo {
  std::string name;
  StructureKind kind = StructureKind::kUnspecified;
  uint64_t revision = 0;  // Changes whenever the name is bound.
  // Of a queue's, a table's or a selection's keys, or of a vector.
  ElementType element_type = ElementType::kUnspecified;
  uint64_t memory_bytes = 0;  // Of the whole structure.
  // A vector's elements, a selection's or a grid's cells, or a graph's vertices.
  uint64_t length = 0;
  bool greatest_first = false;  // These two are a queue's, as in QueueOptions.
  uint32_t payload_bytes = 0;
  uint32_t width = 0;                              // A grid's.
  TableKind table_kind = TableKind::kUnspecified;  // These two are a table's.
  ElementType value_type = ElementType::kUnspecified;
};

// What binding does to a name that exists. A condition that fails gives Reason::kNameConflict.
class Replace {
 public:
  static Replace Never() { return {false, std::nullopt}; }
  static Replace Always() { return {true, std::nullopt}; }
  // Compare and swap: the name must exist, at this revision.
  static Replace IfRevision(uint64_t revision) { return {false, revision}; }

  bool always() const { return always_; }
  std::optional<uint64_t> revision() const { return revision_; }

 private:
  Replace(bool always, std::optional<uint64_t> revision) : always_(always), revision_(revision) {}

  bool always_;
  std::optional<uint64_t> revision_;
};

}  // namespace hearth
