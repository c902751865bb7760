#include "server/durable/record_buffer.h"

#include <utility>

#include "server/durable/unstoppable.h"
#include "server/engine/error.h"

namespace hearth::server::durable {

absl::Status RecordBuffer::Reserve(uint64_t bytes, Waiter& waiter, store::Urgency urgency) {
  if (size() + bytes <= room_.bytes()) return absl::OkStatus();
  // It waits only for the log's own thread, and may do so for several programs at once.
  Unstoppable patient(waiter);
  absl::StatusOr<store::Reservation> more =
      log_.Reserve(size() + bytes - room_.bytes(), patient, urgency);
  if (!more.ok()) {
    return Error(
        absl::IsResourceExhausted(more.status()) ? v1::REASON_STORAGE_FULL : v1::REASON_UNAVAILABLE,
        more.status().message());
  }
  room_.Merge(*std::move(more));
  return absl::OkStatus();
}

void RecordBuffer::Add(records::Effect effect) {
  records::Record record;
  *record.add_effects() = std::move(effect);
  record.AppendToString(&bytes_);
}

void RecordBuffer::Add(const records::Receipt& receipt) {
  records::Record record;
  *record.add_receipts() = receipt;
  record.AppendToString(&bytes_);
}

void RecordBuffer::Prepend(RecordBuffer& other) {
  bytes_.insert(0, std::exchange(other.bytes_, {}));
  room_.Merge(std::exchange(other.room_, {}));
}

uint64_t RecordBuffer::Append() {
  store::Reservation room = std::exchange(room_, {});
  return empty() ? 0 : log_.Append(std::move(room), std::exchange(bytes_, {}));
}

}  // namespace hearth::server::durable
