// The names of every namespace. Any thread may call it.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"
#include "hearth/v1/service.pb.h"
#include "server/engine/access.h"
#include "server/engine/limits.h"

namespace hearth::server {

absl::Status CheckNamespace(const std::string& space);

class Catalog {
 public:
  struct Binding {
    std::shared_ptr<Access> access;
    uint64_t revision;
  };

  explicit Catalog(const Limits& limits);

  absl::Status CheckName(const std::string& name) const;
  absl::StatusOr<Binding> Find(const std::string& space, const std::string& name) const;
  // Returns the revision.
  absl::StatusOr<uint64_t> Bind(const std::string& space, const v1::Bind& bind,
                                std::shared_ptr<Access> access);
  absl::Status Drop(const std::string& space, const std::string& name);
  v1::ListResponse List(const std::string& space, const v1::ListRequest& request) const;

  static v1::NameInfo Describe(const std::string& name, const Binding& binding);

 private:
  const Limits& limits_;
  mutable std::mutex mutex_;
  // By namespace, a slash, and name.
  absl::btree_map<std::string, Binding> bindings_;
  uint64_t last_revision_;
};

}  // namespace hearth::server
