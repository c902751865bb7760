// Names, by which processes share structures, and the conditions for moving one.
#pragma once

#include <hearth/operand.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hearth {

// The numbers are those of hearth.v1.StructureKind.
enum class StructureKind : int32_t { kUnspecified, kQueue, kArray, kBdd, kVector };

// "queue", "array", "bdd", "vector", or "unknown" for any other.
std::string_view StructureKindName(StructureKind kind);

struct NameInfo {
  std::string name;
  StructureKind kind = StructureKind::kUnspecified;
  uint64_t revision = 0;                                 // Changes whenever the name is bound.
  ElementType element_type = ElementType::kUnspecified;  // Of a queue's keys, or of a vector.
  uint64_t memory_bytes = 0;                             // Of the whole structure.
  uint64_t length = 0;                                   // Of a vector.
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
