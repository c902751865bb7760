// What the lifter promises to ReadParameters.
#pragma once

#include <cstdint>

namespace hearth::offload::lift {

// The addresses and conditions of parameters in memory are among so many first steps of a nest.
// Those are in no loop, and are constants, parameters and arithmetic.
inline constexpr uint32_t kMostParameterSteps = 512;

}  // namespace hearth::offload::lift
