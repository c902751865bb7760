// What the types of elements and structures are called.
#include <hearth/name.h>
#include <hearth/operand.h>

#include <array>
#include <cstddef>

namespace hearth {

std::string_view ElementTypeName(ElementType type) {
  static constexpr std::array kNames = {"", "u8", "u32", "u64", "i32", "i64", "f32", "f64"};
  const auto number = static_cast<size_t>(type);
  return number < kNames.size() ? kNames[number] : "";
}

std::string_view StructureKindName(StructureKind kind) {
  static constexpr std::array kNames = {"unknown", "queue",     "array", "bdd",
                                        "vector",  "selection", "graph", "grid",
                                        "buffer",  "table",     "nest"};
  const auto number = static_cast<size_t>(kind);
  return kNames[number < kNames.size() ? number : 0];
}

std::string_view TableKindName(TableKind kind) {
  static constexpr std::array kNames = {"", "map", "ids", "multimap"};
  const auto number = static_cast<size_t>(kind);
  return number < kNames.size() ? kNames[number] : "";
}

}  // namespace hearth
