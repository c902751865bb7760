// The names of every namespace. Any thread may call it.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "hearth/v1/service.pb.h"
#include "server/engine/access.h"
#include "server/engine/limits.h"
#include "server/engine/turnstile.h"

namespace hearth::server {

absl::Status CheckNamespace(const std::string& space);

class Catalog {
 public:
  struct Binding {
    std::shared_ptr<Access> access;
    uint64_t revision;
  };

  // While it lasts, no one else uses a name, which need not be bound. Several are taken in byte
  // order.
  class NameLock {
   public:
    NameLock() = default;
    // It is empty if the waiter stopped first.
    NameLock(Catalog& catalog, const std::string& space, const std::string& name, Waiter& waiter);
    NameLock(NameLock&& other) noexcept
        : catalog_(std::exchange(other.catalog_, nullptr)), key_(std::move(other.key_)) {}
    ~NameLock();

    explicit operator bool() const { return catalog_ != nullptr; }

   private:
    Catalog* catalog_ = nullptr;
    std::string key_;
  };

  explicit Catalog(const Limits& limits);

  absl::Status CheckName(const std::string& name) const;
  // Find without the name's lock, unless someone holds that.
  std::optional<absl::StatusOr<Binding>> FindUnlessLocked(const std::string& space,
                                                          const std::string& name) const;
  // These three are for the holder of the name's lock. Bind returns the revision.
  absl::StatusOr<Binding> Find(const std::string& space, const std::string& name) const;
  absl::StatusOr<uint64_t> Bind(const std::string& space, const v1::Bind& bind,
                                std::shared_ptr<Access> access);
  absl::Status Drop(const std::string& space, const std::string& name);
  v1::ListResponse List(const std::string& space, const v1::ListRequest& request) const;

  static v1::NameInfo Describe(const std::string& name, const Binding& binding);

 private:
  struct Contention {
    Turnstile turnstile;
    // Its holder, and those who wait.
    uint64_t users = 0;
  };

  // With the mutex held.
  absl::StatusOr<Binding> Lookup(const std::string& key, const std::string& space,
                                 const std::string& name) const;
  void EndContention(const std::string& key);

  const Limits& limits_;
  mutable std::mutex mutex_;
  // By namespace, a slash, and name.
  absl::btree_map<std::string, Binding> bindings_;
  absl::node_hash_map<std::string, Contention> locks_;
  uint64_t last_revision_;
};

}  // namespace hearth::server
