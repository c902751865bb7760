// Finds where the process spends its time, for the functions that cannot be hooked.
#pragma once

namespace hearth::offload::preload {

// Counts on the board. It does nothing if SIGURG is ignored, or there is no timer to be had.
void StartSampling();

}  // namespace hearth::offload::preload
