// How a program's waits learn that it is to stop.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "server/device/waiter.h"

namespace hearth::server {

// A waiter that can say why it wants the work stopped.
class Stopper : public Waiter {
 public:
  virtual absl::Status Why() const = 0;

  // These two are for a program that waits on other programs. From the first on, it holds up none
  // of its stream's. The second is a Poll that is slower, and knows at once of a call that has
  // ended or a daemon that is draining.
  virtual absl::Status StandAside() = 0;
  virtual bool PollAfresh() = 0;

  // The program has reached this instruction.
  virtual void NoteInstruction(uint32_t /*index*/) {}
  // From here on it must not be told to stop.
  virtual void NoteUnstoppable() {}

 protected:
  ~Stopper() = default;
};

}  // namespace hearth::server
