// The step that every operation which makes versions or functions ends with.
#pragma once

#include <hearth/structure.h>

#include "client/cpp/failure.h"

namespace hearth::internal {

// Runs the program, and owns the handles in the column `made`.
template <typename Batch>
absl::StatusOr<Batch> RunAndAdopt(const Structure& structure, Program& program, ResultRef made,
                                  const CallOptions& call) {
  HEARTH_CLIENT_LET(handles, structure.client().Run(program, call).Get<Handle>(made));
  return Batch::Adopt(structure, std::move(handles));
}

}  // namespace hearth::internal
