// The program's side of a call that the broker has been asked to run.
#pragma once

#include "client/offload/preload/session.h"
#include "client/offload/wire.h"

namespace hearth::offload::preload {

// True if memory and `registers` are as the function would have left them. False if they are as
// they were.
bool Offload(Connection& broker, wire::Registers& registers);

}  // namespace hearth::offload::preload
