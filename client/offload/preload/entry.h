// The stubs through which a patched function enters this library, and leaves it when it is timed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "client/offload/hook.h"
#include "client/offload/wire.h"

namespace hearth::offload::preload {

// On the stack. A stub restores all but rsp from it.
struct Frame {
  wire::Registers registers;
  uint64_t mxcsr;
  uint64_t flags;
  // Where the stub returns.
  uint64_t resume;
  // Only at an entry: the function's own return address.
  uint64_t caller;
};
static_assert(offsetof(Frame, mxcsr) == 384 && offsetof(Frame, flags) == 392);

uint64_t EntryStubAddress();
uint64_t ExitStubAddress();

// The request that tells the broker of a call.
wire::Request DescribeCall(wire::Request::Kind kind, const Hook& hook, const Frame& frame,
                           uint64_t work);

}  // namespace hearth::offload::preload
