#include "server/engine/variable_names.h"

#include "server/engine/reply_room.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

uint64_t HostBytes(std::string_view name) {
  constexpr uint64_t kEntryBytes = 192;  // A node in each map, and the allocator's rounding.
  return name.empty() ? 0 : kEntryBytes + name.size();
}

absl::Status Conflict(uint32_t first, uint32_t second, std::string_view name) {
  return Error(v1::REASON_NAME_CONFLICT, "variables ", first, " and ", second,
               " would both be named ", Quote(name));
}

}  // namespace

std::string_view VariableNames::NameOf(uint32_t variable) const {
  const auto found = names_.find(variable);
  return found == names_.end() ? std::string_view() : found->second;
}

absl::Status VariableNames::CheckDistinct(const Changes& changes) const {
  std::map<std::string_view, uint32_t> given;
  for (const auto& [variable, name] : changes) {
    if (name.empty()) continue;
    if (const auto [other, added] = given.emplace(name, variable); !added) {
      return Conflict(other->second, variable, name);
    }
    const auto holder = variables_.find(name);
    if (holder != variables_.end() && !changes.contains(holder->second)) {
      return Conflict(holder->second, variable, name);
    }
  }
  return absl::OkStatus();
}

absl::Status VariableNames::Set(const Changes& changes) {
  const std::lock_guard lock(mutex_);
  HEARTH_RETURN_IF_ERROR(CheckDistinct(changes));
  uint64_t bytes = charge_.amount();
  for (const auto& [variable, name] : changes) {
    bytes = bytes - HostBytes(NameOf(variable)) + HostBytes(name);
  }
  if (bytes > charge_.amount() && !charge_.Add(bytes - charge_.amount())) {
    return HostMemoryError(charge_.budget());
  }
  charge_.Refund(charge_.amount() - bytes);

  for (const auto& [variable, name] : changes) {
    variables_.erase(NameOf(variable));
    names_.erase(variable);
  }
  for (const auto& [variable, name] : changes) {
    if (!name.empty()) variables_.emplace(names_[variable] = name, variable);
  }
  return absl::OkStatus();
}

std::string VariableNames::Get(uint32_t variable) const {
  const std::lock_guard lock(mutex_);
  return std::string(NameOf(variable));
}

absl::StatusOr<v1::TextList> VariableNames::List(
    uint64_t count, absl::FunctionRef<absl::Status(uint64_t)> reserve) const {
  const std::lock_guard lock(mutex_);
  uint64_t bytes = 0;
  for (const auto& [variable, name] : names_) bytes += name.size();
  HEARTH_RETURN_IF_ERROR(reserve(bytes));
  v1::TextList list;
  for (uint32_t variable = 0; variable < count; ++variable) {
    list.add_values(std::string(NameOf(variable)));
  }
  return list;
}

}  // namespace hearth::server
