#include "server/engine/instructions.h"

namespace hearth::server {

absl::Status Issue(Execution&, const v1::KnapsackSolve&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
