// The members that a replay has made in one structure, by their ids.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/images/member_handles.h"
#include "server/images/rebuild.h"

namespace hearth::server::images {

class MemberTable {
 public:
  MemberTable(std::shared_ptr<Structure> structure, Budget& host_memory)
      : owner_(std::make_shared<Access>(std::move(structure))), charge_(host_memory) {
    owner_->NoteHandlesIssued();
  }

  // Of all the replay's handles to the structure's members.
  const std::shared_ptr<Access>& owner() const { return owner_; }
  // The highest id that has been given, but for steps.
  uint64_t last_id() const { return last_id_; }

  absl::StatusOr<uint64_t> HandleOf(uint64_t id) const;
  // Takes the handle over. It replaces a member that has no name.
  absl::Status Put(uint64_t id, uint64_t handle);

  absl::Status AddName(uint64_t id);
  // Of a member that has one.
  void RemoveName(uint64_t id) { --members_.at(id).names; }
  void EndIfUnnamed(uint64_t id);

 private:
  struct Member {
    uint64_t handle = 0;
    uint64_t names = 0;
  };

  std::shared_ptr<Access> owner_;
  Charge charge_;
  absl::flat_hash_map<uint64_t, Member> members_;
  uint64_t last_id_ = 0;
};

}  // namespace hearth::server::images
