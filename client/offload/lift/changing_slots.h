// Which registers and stack cells each loop changes. One that is spilled and reloaded does not
// change, and knowing that in an outer loop is what lets an inner loop be counted.
#pragma once

#include <bitset>
#include <map>

#include "client/offload/lift/machine.h"

namespace hearth::offload::lift {

using SlotSet = std::bitset<kSlots>;

// By the loops' heads. It is a forecast, which closing each loop checks. It may refuse.
std::map<BlockId, SlotSet> FindChangingSlots(const Flow& flow, const Region& function,
                                             const FixedLoads& fixed, Trace& trace);

}  // namespace hearth::offload::lift
