#include <hearth/table.h>

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/open_or_create.h"

namespace hearth::internal {
namespace {

std::string DescribeTable(UntypedTable::Type type) {
  const std::string key(ElementTypeName(type.key));
  if (type.kind == TableKind::kIds) return absl::StrCat("a table of ids for ", key);
  return absl::StrCat("a ", std::string(TableKindName(type.kind)), " from ", key, " to ",
                      std::string(ElementTypeName(type.value)));
}

}  // namespace

absl::StatusOr<UntypedTable> UntypedTable::Create(const Client& client, Type type,
                                                  uint64_t capacity, const CallOptions& call) {
  Program program;
  const ResultRef created = program.TableCreate(type.kind, type.key, type.value, capacity);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return UntypedTable(client, handle);
}

absl::StatusOr<UntypedTable> UntypedTable::Open(const Client& client, std::string_view name,
                                                Type type, const CallOptions& call) {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kTable, ElementType::kUnspecified, call));
  const Type found = {opened.info.table_kind, opened.info.element_type, opened.info.value_type};
  if (found.kind == type.kind && found.key == type.key && found.value == type.value) {
    return UntypedTable(std::move(opened.structure));
  }
  return FailType(absl::StrCat("\"", absl::Utf8SafeCHexEscape(opened.info.name), "\" is ",
                               DescribeTable(found), ", not ", DescribeTable(type)));
}

absl::StatusOr<UntypedTable> UntypedTable::OpenOrCreate(const Client& client, std::string_view name,
                                                        Type type, const CallOptions& call) {
  return internal::OpenOrCreate(
      name, call, [&](const CallOptions& rest) { return Open(client, name, type, rest); },
      [&](const CallOptions& rest) { return Create(client, type, 0, rest); });
}

}  // namespace hearth::internal
