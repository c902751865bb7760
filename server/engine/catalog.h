// The names of every namespace. Any thread may call it.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "hearth/v1/service.pb.h"
#include "server/engine/access.h"
#include "server/engine/limits.h"
#include "server/engine/turnstile.h"

namespace hearth::server {

absl::Status CheckNamespace(const std::string& space);
absl::Status NameNotFound(const std::string& space, const std::string& name);

class Catalog {
 public:
  struct Binding {
    std::shared_ptr<Access> access;
    uint64_t revision = 0;
    // The journal's record of it.
    uint64_t record = 0;
  };
  // By name. A binding with no access drops its name.
  using Changes = std::map<std::string, Binding>;
  struct Entry {
    std::string space;
    std::string name;
    Binding binding;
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
  // These two are for the holder of the names' locks. Others see all of the changes or none.
  absl::StatusOr<Binding> Find(const std::string& space, const std::string& name) const;
  void Apply(const std::string& space, Changes changes, uint64_t record);
  absl::Status CheckRoom(uint64_t more_names) const;
  uint64_t NewRevision() { return ++last_revision_; }
  // The last record of a change to any name.
  uint64_t last_record() const { return last_record_; }

  // The names of one moment, in byte order: a namespace's, or with none given everyone's.
  std::vector<Entry> Pin(const std::optional<std::string>& space) const;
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
  std::atomic<uint64_t> last_revision_;
  std::atomic<uint64_t> last_record_ = 0;
};

// An access is null where the name is not bound.
struct NameChange {
  std::string name;
  std::shared_ptr<Access> before;
  Catalog::Binding after;
};

}  // namespace hearth::server
