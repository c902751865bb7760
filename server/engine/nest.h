// A loop nest that a client has registered. It never changes, and is all on the host.
#pragma once

#include <utility>

#include "nest/definition.h"
#include "server/engine/budget.h"
#include "server/engine/structure.h"

namespace hearth::server {

class LoopNest final : public Structure {
 public:
  LoopNest(nest::Definition definition, Charge charge)
      : Structure(v1::STRUCTURE_KIND_NEST, v1::ELEMENT_TYPE_UNSPECIFIED),
        definition_(std::move(definition)),
        charge_(std::move(charge)) {}

  const nest::Definition& definition() const { return definition_; }
  uint64_t memory_bytes() const override { return 0; }

 private:
  nest::Definition definition_;
  Charge charge_;
};

}  // namespace hearth::server
