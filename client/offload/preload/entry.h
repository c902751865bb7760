// The stubs through which a patched function enters this library, and leaves it when it is timed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "client/offload/hook.h"
#include "client/offload/wire.h"

namespace hearth::offload::preload {

// On the stack. A stub restores all but rsp from it.
struct Frame {
  // Where the function's own return address lies.
  uint64_t StackAtEntry() const { return StackAtExit() + wire::kRedZoneBytes; }
  uint64_t StackAtExit() const { return reinterpret_cast<uint64_t>(this + 1); }

  wire::Registers registers;
  uint64_t mxcsr;
  uint64_t flags;
  // Where the stub returns.
  uint64_t resume;
};
static_assert(offsetof(Frame, mxcsr) == 384 && offsetof(Frame, flags) == 392);

uint64_t EntryStubAddress();
uint64_t ExitStubAddress();

// The request that tells the broker of a call.
wire::Request DescribeCall(wire::Request::Kind kind, const Hook& hook, const Frame& frame,
                           uint64_t work);

}  // namespace hearth::offload::preload
