// An offloaded call raises none of MXCSR's sticky exception flags. This finds who might notice.
#pragma once

#include "client/offload/object_file.h"

namespace hearth::offload {

// Whether it calls fetestexcept or the like.
bool ImportsFloatFlagReader(const ObjectFile& object);
// Whether one of its functions has an stmxcsr instruction. It reads all of the object's code.
bool HasFloatFlagInstruction(ObjectFile& object);

}  // namespace hearth::offload
