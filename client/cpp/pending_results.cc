#include <hearth/results.h>

#include <tuple>
#include <utility>

#include "client/cpp/call.h"
#include "client/cpp/failure.h"
#include "client/cpp/fork.h"

namespace hearth {

PendingResults::PendingResults(std::unique_ptr<internal::Call> call) : call_(std::move(call)) {}

PendingResults::PendingResults(PendingResults&& other) noexcept = default;

PendingResults& PendingResults::operator=(PendingResults&& other) noexcept {
  PendingResults taken(std::move(other));
  call_.swap(taken.call_);
  return *this;
}

// In a forked child the program is still the parent's, and is left alone.
PendingResults::~PendingResults() {
  if (internal::Forked()) std::ignore = call_.release();
}

Results PendingResults::Wait() {
  if (internal::Forked()) return internal::Call::Failed(internal::CheckNotForked());
  if (call_ == nullptr) {
    return internal::Call::Failed(internal::FailArgument("these results have been taken already"));
  }
  return std::exchange(call_, nullptr)->Wait();
}

}  // namespace hearth
