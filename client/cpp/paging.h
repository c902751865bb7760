// Moves columns that are too large for one message, by way of resident vectors.
#pragma once

#include <hearth/client.h>
#include <hearth/structure.h>

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "client/cpp/call_budget.h"

namespace hearth::internal {

class Session;

// A new vector that holds the values.
absl::StatusOr<Structure> Upload(const Client& client, const Operand::Packed& values,
                                 const CallBudget& budget);

// Passes each page of the elements to `sink`, in order. There is always at least one page.
absl::Status Download(const Client& client, Handle vector, uint64_t offset, uint64_t length,
                      const CallBudget& budget,
                      absl::FunctionRef<void(ElementType, std::string_view)> sink);

// Runs the draft once, as if messages had no limit, and leaves it as it was.
absl::Status RunInPages(const Client& client, Session& session, Draft& draft, v1::Results& reply,
                        const CallBudget& budget);

}  // namespace hearth::internal
