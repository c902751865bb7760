// The ids that the log has given to structures and members, and how many names each structure has.
// Any thread may call it. What it says of a structure changes only under that structure's lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/engine/access.h"
#include "server/images/export.h"

namespace hearth::server::durable {

class Ledger {
 public:
  // New ids come after these.
  void Resume(uint64_t last_structure, uint64_t last_member);
  uint64_t NewStructureId() { return ++last_structure_; }
  uint64_t NewMemberId() { return ++last_member_; }
  uint64_t last_structure() const { return last_structure_; }
  uint64_t last_member() const { return last_member_; }

  // `access` is the name's own, and its structure has its id. `member` is 0 if it names none.
  void AddName(const std::shared_ptr<Access>& access, uint64_t member);
  void RemoveName(const Access& access);
  // Takes the id from a structure that a record has left with no name.
  void EndIfUnnamed(Structure& structure);

  uint64_t MemberOf(const Access& access) const;
  // The logged members that a new one is likely to be near: that of the name which it replaces, and
  // the one that was named last.
  std::vector<ExportedName> Neighbours(const Structure& structure,
                                       const std::shared_ptr<Access>& replaced) const;

 private:
  struct Followed {
    uint64_t names = 0;
    std::weak_ptr<Access> latest_member;
  };

  std::atomic<uint64_t> last_structure_ = 0;
  std::atomic<uint64_t> last_member_ = 0;
  mutable std::mutex mutex_;
  absl::flat_hash_map<const Structure*, Followed> structures_;
  absl::flat_hash_map<const Access*, uint64_t> members_;
};

}  // namespace hearth::server::durable
