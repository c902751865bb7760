#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/named_queue.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

// Adds the fields that only the name's kind has, and describes it: "max-queue of u64".
std::string Describe(const NameInfo& info, Json& entry) {
  std::string text(StructureKindName(info.kind));
  if (const std::string type(ElementTypeName(info.element_type)); !type.empty()) {
    absl::StrAppend(&text, " of ", type);
  }
  switch (info.kind) {
    case StructureKind::kQueue:
      entry["max"] = info.greatest_first;
      entry["payload_bytes"] = info.payload_bytes == 0 ? Json() : Json(info.payload_bytes);
      return QueueType::Of(info).Describe();
    case StructureKind::kVector:
    case StructureKind::kSelection:
      entry["length"] = info.length;
      return absl::StrCat(text, ", length ", info.length);
    case StructureKind::kTable: {
      const std::string kind(TableKindName(info.table_kind));
      const std::string value_type(ElementTypeName(info.value_type));
      entry["table_kind"] = kind;
      entry["value_type"] = value_type;
      if (info.table_kind == TableKind::kIds) return absl::StrCat(text, " to ids");
      return absl::StrCat(text, " to ", info.table_kind == TableKind::kMap ? "" : "many ",
                          value_type);
    }
    case StructureKind::kGraph:
      entry["vertices"] = info.length;
      return absl::StrCat(text, ", ", info.length, " vertices");
    case StructureKind::kGrid: {
      const uint64_t height = info.width == 0 ? 0 : info.length / info.width;
      entry["width"] = info.width;
      entry["height"] = height;
      return absl::StrCat(text, ", ", info.width, " by ", height);
    }
    default:
      return text;
  }
}

std::string DescribeDurability(const std::string& durability) {
  if (durability == "none") return "none (a cache: a restart loses everything)";
  if (durability == "always") return "always (a change is on disk before its reply)";
  if (durability == "everysec") return "everysec (a crash of the host may lose a second)";
  return durability;
}

std::string DescribeQuotas(const std::map<std::string, uint64_t>& quotas) {
  if (quotas.empty()) return "none";
  return absl::StrJoin(quotas, ", ", [](std::string* text, const auto& quota) {
    const auto& [name, most] = quota;
    absl::StrAppend(text, name, " ", name == "handles" ? absl::StrCat(most) : FormatBytes(most));
  });
}

}  // namespace

absl::StatusOr<Answer> Info(Invocation& invocation, const Arguments& /*arguments*/) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(info, client.Info());
  std::vector<std::vector<std::string>> rows = {
      {"server", client.options().address},
      {"version", info.version},
      {"boot id", info.boot_id},
      {"backend", absl::StrCat(info.backend, " (", info.backend_detail, ")")},
      {"memory", absl::StrCat(FormatBytes(info.memory_used_bytes), " of ",
                              FormatBytes(info.memory_bytes), " in use")},
      {"durability", DescribeDurability(info.durability)},
      {"quotas", DescribeQuotas(info.quotas)}};
  const char* label = "limits";
  for (const auto& [name, limit] : info.limits) {
    rows.push_back({std::exchange(label, ""), absl::StrCat(name, " ", limit)});
  }
  return Answer{{{"server", client.options().address},
                 {"version", info.version},
                 {"boot_id", info.boot_id},
                 {"backend", info.backend},
                 {"backend_detail", info.backend_detail},
                 {"memory_bytes", info.memory_bytes},
                 {"memory_used_bytes", info.memory_used_bytes},
                 {"durability", info.durability},
                 {"quotas", info.quotas},
                 {"limits", info.limits},
                 {"instructions", info.instructions}},
                Table(rows)};
}

absl::StatusOr<Answer> List(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_LET(names, client.List(arguments.name));
  Json entries = Json::array();
  std::vector<std::vector<std::string>> rows;
  for (const NameInfo& each : names) {
    const std::string kind(StructureKindName(each.kind));
    const std::string type(ElementTypeName(each.element_type));
    entries.push_back({{"name", each.name},
                       {"kind", kind},
                       {"type", type.empty() ? Json() : Json(type)},
                       {"revision", each.revision},
                       {"memory_bytes", each.memory_bytes}});
    rows.push_back({each.name, Describe(each, entries.back()), FormatBytes(each.memory_bytes)});
  }
  return Answer{{{"names", std::move(entries)}}, Table(rows)};
}

absl::StatusOr<Answer> Drop(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(client, invocation.Connect());
  HEARTH_CLIENT_TRY(client.Drop(arguments.name, invocation.call()));
  return Answer{{{"dropped", arguments.name}}, ""};
}

}  // namespace hearth::cli
