// Lets clients that race to create one name all get the same structure.
#pragma once

#include <hearth/structure.h>

#include <string_view>

#include "client/cpp/call_budget.h"
#include "client/cpp/failure.h"

namespace hearth::internal {

// `open` and `create` take CallOptions, and give a StatusOr of one kind of structure.
template <typename Open, typename Create>
auto OpenOrCreate(std::string_view name, const CallOptions& call, Open open, Create create)
    -> decltype(open(call)) {
  // A further round is needed only if others both create and drop the name during this one.
  constexpr int kMostRounds = 100;
  const CallBudget budget(call);
  for (int round = 1;; ++round) {
    auto opened = open(budget.rest());
    if (ReasonOf(opened.status()) != Reason::kNameNotFound) return opened;
    HEARTH_CLIENT_LET(created, create(budget.rest()));
    absl::Status bound = created.Bind(name, Replace::Never(), budget.rest()).status();
    if (bound.ok()) return created;
    if (ReasonOf(bound) != Reason::kNameConflict || round == kMostRounds) return bound;
  }
}

}  // namespace hearth::internal
