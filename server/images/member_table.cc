#include "server/images/member_table.h"

#include <algorithm>

namespace hearth::server::images {
namespace {

// A place in a hash table that has just grown.
constexpr uint64_t kBytesPerMember = 64;

}  // namespace

absl::StatusOr<uint64_t> MemberTable::HandleOf(uint64_t id) const {
  const auto found = members_.find(id);
  if (found == members_.end()) return Malformed("there is no member ", id);
  return found->second.handle;
}

absl::Status MemberTable::Put(uint64_t id, uint64_t handle) {
  if (id == 0) return Malformed("a member's id is 0");
  if (const auto old = members_.find(id); old == members_.end()) {
    HEARTH_RETURN_IF_ERROR(Pay(charge_, kBytesPerMember));
  } else if (old->second.names != 0) {
    return Malformed("member ", id, " has a name, and cannot change");
  } else {
    ReleaseMembers(*owner_, {&old->second.handle, 1});
  }
  members_[id].handle = handle;
  if (id < kFirstStepId) last_id_ = std::max(last_id_, id);
  return absl::OkStatus();
}

absl::Status MemberTable::AddName(uint64_t id) {
  HEARTH_RETURN_IF_ERROR(HandleOf(id).status());
  ++members_.at(id).names;
  return absl::OkStatus();
}

void MemberTable::EndIfUnnamed(uint64_t id) {
  const auto found = members_.find(id);
  if (found == members_.end() || found->second.names != 0) return;
  ReleaseMembers(*owner_, {&found->second.handle, 1});
  members_.erase(found);
  charge_.Refund(kBytesPerMember);
}

}  // namespace hearth::server::images
