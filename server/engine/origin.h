// Where a program comes from.
#pragma once

#include <functional>
#include <optional>

#include "absl/status/status.h"
#include "server/device/waiter.h"
#include "server/engine/rights.h"
#include "server/engine/tenant.h"

namespace hearth::server {

// The call that brought a program, as a waiter that says to stop once the call has ended.
class Caller : public Waiter {
 public:
  // Poll may say so a few milliseconds late. This does not, and is slower.
  virtual bool HasEnded() = 0;
  // Lets the call's other programs go ahead of this one. False if no thread can be had for them.
  virtual bool StandAside() = 0;

 protected:
  ~Caller() = default;
};

// Where and when a program came.
struct Origin {
  Tenant& tenant;
  Rights rights;
  Clock::time_point arrived;
  Clock::time_point deadline;
  Caller& call;
  // If set, says when the program may begin, or gives up when told to stop.
  std::function<bool(Waiter&)> await_turn;
  // If not OK, why the program could not be read. Only its lease and sequence number are known.
  absl::Status refusal;
  std::optional<uint32_t> faulty_instruction;
  // If set, it is called when the program has run and its reply may have to wait for the disk. The
  // call's next program can then begin, and share the sync.
  std::function<void()> end_turn;
};

}  // namespace hearth::server
