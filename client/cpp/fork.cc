#include "client/cpp/fork.h"

#include <pthread.h>

#include <atomic>

#include "client/cpp/failure.h"

namespace hearth::internal {
namespace {

std::atomic<bool> in_forked_child = false;

}  // namespace

void WatchForFork() {
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
}

bool Forked() { return in_forked_child.load(std::memory_order_relaxed); }

absl::Status CheckNotForked() {
  if (!Forked()) return absl::OkStatus();
  return Fail(absl::StatusCode::kFailedPrecondition, Reason::kUnavailable,
              "this process was forked from one that had connected to Hearth, and gRPC does not "
              "survive fork(): fork before the first Connect, or exec afterwards");
}

}  // namespace hearth::internal
