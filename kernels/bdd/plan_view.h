// A build's plan, as its instruction reads it.
#pragma once

#include "kernels/bdd/layout.h"
#include "kernels/bdd/plan.h"

namespace hearth::kernels::bdd::build {

class Plan {
 public:
  HEARTH_FN explicit Plan(Frame frame) : words_(frame.operand<uint32_t>(1).values()) {}

  HEARTH_FN const PlanHeader& header() const {
    return *reinterpret_cast<const PlanHeader*>(words_.data());
  }
  HEARTH_FN Index first_cube() const { return Index{1} + header().inputs; }
  HEARTH_FN Index first_gate() const { return first_cube() + header().cubes; }
  HEARTH_FN Index signals() const { return first_gate() + header().gates; }

  HEARTH_FN Span<const uint32_t> cube_ends() const {
    return words_.Slice(sizeof(PlanHeader) / sizeof(uint32_t), header().cubes);
  }
  HEARTH_FN Span<const uint32_t> literals() const { return After(cube_ends(), header().literals); }
  HEARTH_FN Span<const uint32_t> gates() const {
    return After(literals(), Index{3} * header().gates);
  }
  HEARTH_FN Span<const uint32_t> layer_ends() const { return After(gates(), header().layers); }
  HEARTH_FN Span<const uint32_t> last_layers() const { return After(layer_ends(), signals()); }
  HEARTH_FN Span<const uint32_t> outputs() const { return After(last_layers(), header().outputs); }

  HEARTH_FN Index GatesIn(uint32_t layers) const {
    return layers == 0 ? 0 : layer_ends()[layers - 1];
  }

 private:
  HEARTH_FN Span<const uint32_t> After(Span<const uint32_t> part, Index size) const {
    return words_.Slice(part.data() + part.size() - words_.data(), size);
  }

  Span<const uint32_t> words_;
};

HEARTH_FN inline Edge ValueOf(Span<Edge> values, uint32_t literal) {
  return values[literal / 2] ^ (literal % 2 != 0);
}

}  // namespace hearth::kernels::bdd::build
