// gRPC does not survive fork(), and a child must leave its parent's lease and buffers alone.
#pragma once

#include "absl/status/status.h"

namespace hearth::internal {

// From now on, a child of this process knows that it is one.
void WatchForFork();
bool Forked();
absl::Status CheckNotForked();

}  // namespace hearth::internal
