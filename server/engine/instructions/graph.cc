#include "server/engine/instructions.h"

namespace hearth::server {

absl::Status Issue(Execution&, const v1::GraphCreate&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::GraphSummary&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::GraphDistances&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::GraphPaths&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
