// The host's record of a structure. It is freed with the last reference to it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "hearth/v1/catalog.pb.h"
#include "server/device/waiter.h"

namespace hearth::server {

class Lease;

class Structure {
 public:
  Structure(v1::StructureKind kind, v1::ElementType element_type)
      : kind_(kind), element_type_(element_type) {}
  virtual ~Structure() = default;

  v1::StructureKind kind() const { return kind_; }
  // The type of its keys, or of a vector's elements.
  v1::ElementType element_type() const { return element_type_; }
  bool has_members() const {
    return kind_ == v1::STRUCTURE_KIND_ARRAY || kind_ == v1::STRUCTURE_KIND_BDD;
  }
  virtual uint64_t memory_bytes() const = 0;
  // Sets the fields that only some kinds have.
  virtual void Describe(v1::NameInfo& /*info*/) const {}
  // Called for a lease that has been given this structure in Lease::TellAtEnd.
  virtual void OnLeaseEnd(const Lease& /*lease*/) {}

  // Whether it has ever had a name, and so may be in other leases' hands.
  bool shared() const { return shared_; }
  void NoteShared() { shared_ = true; }

  // Its id in the journal, or 0 while that does not follow it. It changes only under its lock.
  uint64_t journal_id() const { return journal_id_; }
  void set_journal_id(uint64_t id) { journal_id_ = id; }
  // The last record of a change to it.
  uint64_t last_record() const { return last_record_; }
  void set_last_record(uint64_t record) { last_record_ = record; }

 private:
  friend class StructureLock;
  // False if the waiter stopped first.
  virtual bool Lock(Waiter& /*waiter*/) { return true; }
  virtual void Unlock() {}

  v1::StructureKind kind_;
  v1::ElementType element_type_;
  std::atomic<bool> shared_ = false;
  std::atomic<uint64_t> journal_id_ = 0;
  std::atomic<uint64_t> last_record_ = 0;
};

// While it lasts, no instruction runs on a structure but its holder's. Those that came earlier have
// ended. Locks on names are taken before these, and several of these in order of address.
class StructureLock {
 public:
  StructureLock() = default;
  // It is empty if the waiter stopped first.
  StructureLock(std::shared_ptr<Structure> structure, Waiter& waiter) {
    if (structure->Lock(waiter)) structure_ = std::move(structure);
  }
  StructureLock(StructureLock&&) noexcept = default;
  ~StructureLock() {
    if (structure_ != nullptr) structure_->Unlock();
  }

  explicit operator bool() const { return structure_ != nullptr; }

 private:
  std::shared_ptr<Structure> structure_;
};

}  // namespace hearth::server
