// A lease's or a name's hold on a structure. It keeps the structure alive, and owns the member
// handles made through it, which end with it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "server/engine/machine_structure.h"

namespace hearth::server {

class Access {
 public:
  explicit Access(std::shared_ptr<Structure> structure)
      : structure_(std::move(structure)),
        owner_(structure_->has_members() ? machine_structure().AddOwner() : 0) {}
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() {
    if (owner_ != 0) machine_structure().RemoveOwner(owner_, has_handles_, named_member_);
  }

  const std::shared_ptr<Structure>& structure() const { return structure_; }
  // Of any kind but a vector or a buffer.
  MachineStructure& machine_structure() const {
    return static_cast<MachineStructure&>(*structure_);
  }
  uint32_t owner() const { return owner_; }

  void NoteHandlesIssued() { has_handles_ = true; }

  // A name's access has one handle at most, which is set before the name is visible.
  std::optional<uint64_t> named_member() const { return named_member_; }
  void set_named_member(uint64_t handle) { named_member_ = handle; }

 private:
  std::shared_ptr<Structure> structure_;
  uint32_t owner_;
  std::atomic<bool> has_handles_ = false;
  std::optional<uint64_t> named_member_;
};

}  // namespace hearth::server
