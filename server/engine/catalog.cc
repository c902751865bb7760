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

absl::Status NotFound(const std::string& space, const std::string& name) {
  return Error(v1::REASON_NAME_NOT_FOUND, "nothing is named ", Quote(name), " in namespace ",
               space);
}

}  // namespace

absl::Status CheckNamespace(const std::string& space) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_-.", c); };
  if (!space.empty() && space.size() <= kNamespaceBytes && space.front() != '.' &&
      std::ranges::all_of(space, allowed)) {
    return absl::OkStatus();
  }
  return Error(v1::REASON_INVALID_ARGUMENT, "a namespace is 1 to ", kNamespaceBytes,
               " letters, digits, '_', '-' and '.', and does not start with '.'");
}

// Revisions start at random, so that one from before a restart matches nothing.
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
  if (found == bindings_.end()) return NotFound(space, name);
  return found->second;
}

absl::StatusOr<uint64_t> Catalog::Bind(const std::string& space, const v1::Bind& bind,
                                       std::shared_ptr<Access> access) {
  std::string key = Key(space, bind.name());
  Binding replaced;  // Outlives the lock, since freeing a structure is slow.
  const std::lock_guard lock(mutex_);
  const auto found = bindings_.find(key);
  const bool exists = found != bindings_.end();
  if (bind.has_if_revision()) {
    if (!exists || found->second.revision != bind.if_revision()) {
      return Error(v1::REASON_NAME_CONFLICT, Quote(bind.name()), " is not at revision ",
                   bind.if_revision());
    }
  } else if (exists && !bind.overwrite()) {
    return Error(v1::REASON_NAME_CONFLICT, Quote(bind.name()), " exists already");
  }
  if (!exists && bindings_.size() >= limits_.names) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "the daemon holds ", limits_.names,
                 " names (limit names)");
  }
  access->structure()->NoteShared();
  replaced = std::exchange(bindings_[std::move(key)], {std::move(access), ++last_revision_});
  return last_revision_;
}

absl::Status Catalog::Drop(const std::string& space, const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto dropped = bindings_.extract(Key(space, name));
  lock.unlock();  // Freeing a structure is slow.
  return dropped.empty() ? NotFound(space, name) : absl::OkStatus();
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
