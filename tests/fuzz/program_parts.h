// Lets an input use handles, which differ from run to run.
#pragma once

#include "tests/fuzz/rig.h"

namespace hearth::fuzz {

// Sends the program in parts, each ended by an empty instruction, and returns the first failure.
// The number 7000 + n stands for the nth handle that earlier parts were given, counting each
// reply's revisions and claims after its columns. Any buffer stands for a live one.
v1::Failure ExecuteInParts(Rig& rig, v1::Program whole);

}  // namespace hearth::fuzz
