#include "server/engine/catalog.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/engine/error.h"
#include "server/engine/random.h"

namespace hearth::server {
namespace {

constexpr size_t kNamespaceBytes = 63;
constexpr uint32_t kLargestPage = 10'000;

std::string Key(const std::string& space, const std::string& name) {
  return absl::StrCat(space, "/", name);
}

}  // namespace

absl::Status NameNotFound(const std::string& space, const std::string& name) {
  return Error(v1::REASON_NAME_NOT_FOUND, "nothing is named ", Quote(name), " in namespace ",
               space);
}

absl::Status CheckNamespace(const std::string& space) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_-.", c); };
  if (!space.empty() && space.size() <= kNamespaceBytes && space.front() != '.' &&
      std::ranges::all_of(space, allowed)) {
    return absl::OkStatus();
  }
  return Error(v1::REASON_INVALID_ARGUMENT, "a namespace is 1 to ", kNamespaceBytes,
               " letters, digits, '_', '-' and '.', and does not start with '.'");
}

// Revisions start at random, so that a new one matches none from before a restart, whether or not
// that reached the disk.
Catalog::Catalog(const Limits& limits) : limits_(limits), last_revision_(RandomBits() >> 12) {}

absl::Status Catalog::CheckName(const std::string& name) const {
  if (name.size() > limits_.name_bytes) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a name has at most ", limits_.name_bytes,
                 " bytes (limit name_bytes)");
  }
  if (name.empty() || std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return Error(v1::REASON_INVALID_ARGUMENT, "the name ", Quote(name),
                 " is empty or has a control character");
  }
  return absl::OkStatus();
}

Catalog::NameLock::NameLock(Catalog& catalog, const std::string& space, const std::string& name,
                            Waiter& waiter)
    : key_(Key(space, name)) {
  std::unique_lock lock(catalog.mutex_);
  Contention& contention = catalog.locks_[key_];
  ++contention.users;
  lock.unlock();
  if (contention.turnstile.Enter(waiter)) {
    catalog_ = &catalog;
    return;
  }
  lock.lock();
  catalog.EndContention(key_);
}

Catalog::NameLock::~NameLock() {
  if (catalog_ == nullptr) return;
  const std::lock_guard lock(catalog_->mutex_);
  catalog_->locks_[key_].turnstile.Leave();
  catalog_->EndContention(key_);
}

void Catalog::EndContention(const std::string& key) {
  if (const auto found = locks_.find(key); --found->second.users == 0) locks_.erase(found);
}

std::optional<absl::StatusOr<Catalog::Binding>> Catalog::FindUnlessLocked(
    const std::string& space, const std::string& name) const {
  if (absl::Status status = CheckName(name); !status.ok()) return status;
  const std::string key = Key(space, name);
  const std::lock_guard lock(mutex_);
  if (locks_.contains(key)) return std::nullopt;
  return Lookup(key, space, name);
}

absl::StatusOr<Catalog::Binding> Catalog::Find(const std::string& space,
                                               const std::string& name) const {
  const std::string key = Key(space, name);
  const std::lock_guard lock(mutex_);
  return Lookup(key, space, name);
}

absl::StatusOr<Catalog::Binding> Catalog::Lookup(const std::string& key, const std::string& space,
                                                 const std::string& name) const {
  const auto found = bindings_.find(key);
  if (found == bindings_.end()) return NameNotFound(space, name);
  return found->second;
}

void Catalog::Apply(const std::string& space, Changes changes, uint64_t record) {
  // What is replaced ends up in `changes`, and outlives the lock: freeing a structure is slow.
  const std::lock_guard lock(mutex_);
  last_record_ = std::max(last_record_.load(), record);
  for (auto& [name, binding] : changes) {
    binding.record = record;
    const auto place = bindings_.try_emplace(Key(space, name)).first;
    std::swap(place->second, binding);
    if (place->second.access == nullptr) bindings_.erase(place);
  }
}

absl::Status Catalog::CheckRoom(uint64_t more_names) const {
  const std::lock_guard lock(mutex_);
  if (bindings_.size() + more_names <= limits_.names) return absl::OkStatus();
  return Error(v1::REASON_LIMIT_EXCEEDED, "the daemon holds at most ", limits_.names,
               " names (limit names)");
}

std::vector<Catalog::Entry> Catalog::Pin(const std::optional<std::string>& space) const {
  const std::string prefix = space ? Key(*space, "") : "";
  std::vector<Entry> entries;
  const std::lock_guard lock(mutex_);
  for (auto it = bindings_.lower_bound(prefix);
       it != bindings_.end() && absl::StartsWith(it->first, prefix); ++it) {
    const size_t slash = it->first.find('/');
    entries.push_back({it->first.substr(0, slash), it->first.substr(slash + 1), it->second});
  }
  return entries;
}

v1::ListResponse Catalog::List(const std::string& space, const v1::ListRequest& request) const {
  const std::string prefix = Key(space, request.prefix());
  const int page =
      request.page_size() == 0 ? kLargestPage : std::min(request.page_size(), kLargestPage);
  v1::ListResponse response;
  const std::lock_guard lock(mutex_);
  auto it = request.after() < request.prefix() ? bindings_.lower_bound(prefix)
                                               : bindings_.upper_bound(Key(space, request.after()));
  for (; it != bindings_.end() && absl::StartsWith(it->first, prefix); ++it) {
    if (response.names_size() == page) {
      response.set_more(true);
      break;
    }
    *response.add_names() = Describe(it->first.substr(space.size() + 1), it->second);
  }
  return response;
}

v1::NameInfo Catalog::Describe(const std::string& name, const Binding& binding) {
  const Structure& structure = *binding.access->structure();
  v1::NameInfo info;
  info.set_name(name);
  info.set_kind(structure.kind());
  info.set_revision(binding.revision);
  info.set_element_type(structure.element_type());
  info.set_memory_bytes(structure.memory_bytes());
  structure.Describe(info);
  return info;
}

}  // namespace hearth::server
