#include "server/engine/instructions.h"

namespace hearth::server {

absl::Status Issue(Execution&, const v1::SelectionCreate&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::SelectionImprove&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::SelectionSelect&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::SelectionQuantiles&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::SelectionRank&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::SelectionIntervals&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
