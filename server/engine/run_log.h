// What the structures share whose changes are logged by the thread that leads a job.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "server/engine/journal.h"

namespace hearth::server {

inline bool Succeeded(const Call& call) { return call.outcome.error == kernels::Error::kNone; }

inline std::span<const Call> Completed(const Run& run) {
  return {run.calls.begin(), std::ranges::find_if_not(run.calls, Succeeded)};
}

// The refusal is of the call itself, and those before it go ahead.
inline void CutShort(Run& run, size_t call, absl::Status why) {
  if (call == 0) {
    run.refusal = std::move(why);
    return;
  }
  run.refused_rest = {run.calls[call].instruction, std::move(why)};
  run.calls.resize(call);
}

// Of a call whose effect has been added.
inline void LogResult(Draft& draft, const Call& call, uint64_t claim, Waiter& waiter) {
  if (!call.result_is_logged) return;
  Execution::Outputs columns;
  for (const CallOutput& output : call.outputs) {
    if (!output.internal && !call.result_is_discarded) columns.push_back(output.value);
  }
  draft.AddResult(call.instruction, call.result_is_packed, columns, claim, waiter);
}

}  // namespace hearth::server
