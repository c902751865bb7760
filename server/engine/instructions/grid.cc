#include "server/engine/instructions.h"

namespace hearth::server {

absl::Status Issue(Execution&, const v1::GridCreate&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::GridRoutes&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::GridExplored&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
