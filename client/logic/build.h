// Builds a netlist's functions in a new manager, whose variables are the netlist's.
#pragma once

#include <hearth/bdd.h>
#include <hearth/client.h>

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/logic/job.h"

namespace hearth::logic {

struct Ordering {
  // From the top down, as formats::StructuralOrder or formats::ReadOrder gives them. Any that are
  // left out follow as declared, so an empty list is the declared order.
  std::vector<uint32_t> variables = {};
  // Whether the manager sifts as its diagrams grow.
  bool sift = false;
};

absl::StatusOr<BddManager> CreateManager(const Client& client, uint32_t variable_count,
                                         const Ordering& ordering, const Job& job = Job());

// The outputs, the bad states, the constraints, and each latch's next state as "LATCH.next".
std::vector<formats::Netlist::Output> Roots(const formats::Netlist& netlist);

std::vector<Signal> SignalsOf(const std::vector<formats::Netlist::Output>& pins);

struct Built {
  BddManager manager;
  Functions roots;  // As Roots lists them.
};

// With `ordering.sift`, it ends by sifting until that no longer helps.
absl::StatusOr<Built> Build(const Client& client, const formats::Netlist& netlist,
                            const Ordering& ordering = {}, const Job& job = Job());

}  // namespace hearth::logic
