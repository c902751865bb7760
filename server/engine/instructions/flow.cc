// Not built yet.
#include "server/engine/instructions.h"

namespace hearth::server {

absl::Status Issue(Execution&, const v1::Guard&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::Repeat&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
