// A record that is encoded as it grows, and its room on the disk. One thread uses it at a time.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "server/images/records.h"
#include "server/store/log_writer.h"

namespace hearth::server::durable {

class RecordBuffer {
 public:
  // The most that an effect or a receipt takes beside its own encoding.
  static constexpr uint64_t kFramingBytes = 6;

  explicit RecordBuffer(store::LogWriter& log) : log_(log) {}

  uint64_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }

  // Makes sure of room for this much more. STORAGE_FULL if there is none.
  absl::Status Reserve(uint64_t bytes, Waiter& waiter,
                       store::Urgency urgency = store::Urgency::kOrdinary);
  void Add(records::Effect effect);
  void Add(const records::Receipt& receipt);
  // Goes back to an earlier size.
  void Truncate(uint64_t size) { bytes_.resize(size); }
  // Puts the other's contents before its own, and takes its room.
  void Prepend(RecordBuffer& other);

  // Logs what it holds, and returns the record's number, or 0 if it was empty. It then has no room.
  uint64_t Append();

 private:
  store::LogWriter& log_;
  store::Reservation room_;
  // Encoded Records, which laid end to end are the encoding of one.
  std::string bytes_;
};

}  // namespace hearth::server::durable
