// The host's record of a structure. It is freed with the last reference to it.
#pragma once

#include <cstdint>

#include "hearth/v1/catalog.pb.h"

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

 private:
  v1::StructureKind kind_;
  v1::ElementType element_type_;
};

}  // namespace hearth::server
