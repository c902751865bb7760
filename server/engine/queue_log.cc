// How the thread that leads a job on a journalled queue logs the changes of every run in it.
#include <algorithm>

#include "server/engine/journal.h"
#include "server/engine/queue.h"
#include "server/engine/run_log.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

// Of a claim's id, framed as an effect.
constexpr uint64_t kLapseBytes = 48;

bool HasChanged(const Call& call) {
  switch (call.opcode) {
    case Opcode::kHeapInsert:
      return call.outcome.rows != 0 || call.claim != nullptr;
    case Opcode::kHeapDeleteMin:
      return call.outputs.front().value->length != 0;
    default:
      return call.opcode == Opcode::kHeapDiscard;
  }
}

}  // namespace

uint64_t Queue::MostLogBytes(const Call& call, uint64_t& most_entries) const {
  const uint64_t payload_elements = std::max(payload_bytes(), 1U);
  if (call.opcode == Opcode::kHeapInsert) {
    const auto sets_rows =
        std::ranges::find(call.operands, kernels::Shape::kRows, &CallOperand::shape);
    uint64_t rows = sets_rows == call.operands.end() ? 1 : sets_rows->value->length;
    // A pending column is a number, or some of this queue's keys or payloads.
    if (sets_rows != call.operands.end() && sets_rows->value->pending) {
      rows = std::min(rows, std::max<uint64_t>(most_entries, 1) * payload_elements);
    }
    most_entries = std::min(most_entries + rows, kMostElements);
    if (call.claim != nullptr && call.operands.front().value == &call.claim->keys) rows = 0;
    return Draft::kEffectBytes +
           rows * (ElementBytes(element_type()) + payload_elements * ElementBytes(payload_type()));
  }
  if (call.opcode == Opcode::kHeapDiscard) return Draft::kEffectBytes;
  if (call.opcode != Opcode::kHeapDeleteMin) return 0;
  const uint64_t rows = std::min(call.immediates[0], most_entries);
  if (rows == 0) return 0;
  if (!call.result_is_logged || call.result_is_discarded) return Draft::kEffectBytes;
  const auto each = [&](size_t output) {
    return ReplyBytesEach(*call.outputs[output].value, call.result_is_packed);
  };
  return Draft::kEffectBytes + rows * (each(0) + payload_elements * each(1));
}

void Queue::ReserveLog(std::span<Run* const> runs, Waiter& waiter) const {
  uint64_t most_entries = queued_;
  for (Run* run : runs) {
    if (run->draft == nullptr) continue;
    uint64_t bytes = unlogged_lapses_.size() * kLapseBytes;
    for (size_t i = 0; i < run->calls.size(); ++i) {
      const uint64_t most = MostLogBytes(run->calls[i], most_entries);
      if (most == 0) continue;
      bytes += most;
      if (absl::Status reserved = run->draft->Reserve(bytes, waiter); !reserved.ok()) {
        CutShort(*run, i, std::move(reserved));
        break;
      }
    }
  }
}

void Queue::LogChanges(const Run& run, std::span<const Call> completed, Waiter& waiter) {
  Draft& draft = *run.draft;
  const std::shared_ptr<Structure> self = shared_from_this();
  for (const Call& call : completed) {
    if (!HasChanged(call)) continue;
    if (!unlogged_lapses_.empty()) draft.AddLapses(self, std::exchange(unlogged_lapses_, {}));
    draft.AddQueueCall(self, call, waiter);
    const bool claims = call.opcode == Opcode::kHeapDeleteMin && call.claim != nullptr;
    LogResult(draft, call, claims ? call.claim->id : 0, waiter);
  }
  // Whoever holds the lock commits before giving it up.
  if (!run.locked) draft.Commit();
}

}  // namespace hearth::server
