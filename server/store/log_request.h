// What other threads ask of a log's writing thread. It lives on the asker's stack.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "server/store/log_writer.h"

namespace hearth::server::store {

struct LogWriter::Request {
  enum class Kind : uint8_t { kReserve, kRotate, kSync };

  Kind kind;
  uint64_t room = 0;
  Urgency urgency = Urgency::kOrdinary;

  bool done = false;
  absl::Status status;
  // After a rotation.
  uint64_t first_number = 0;
};

}  // namespace hearth::server::store
