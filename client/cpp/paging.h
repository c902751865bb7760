// Moves columns that are too large for one message, by way of resident vectors.
#pragma once

#include <hearth/client.h>
#include <hearth/structure.h>

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/wire.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

// A new vector that holds the values.
absl::StatusOr<Structure> Upload(const Client& client, const Elements& values,
                                 const CallBudget& budget);

// Passes each page of the elements to `sink`, in order. There is always at least one page.
absl::Status Download(const Client& client, Handle vector, uint64_t offset, uint64_t length,
                      const CallBudget& budget,
                      absl::FunctionRef<void(ElementType, std::string_view)> sink);

// Replaces each resident column by its values. One that cannot be fetched stays as it is.
absl::Status FetchColumns(const Client& client, v1::Result& result);

}  // namespace hearth::internal
