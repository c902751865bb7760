// Shares a large copy among threads that last only as long as it does. libc never learns of them.
#pragma once

#include <cstdint>

namespace hearth::offload::preload {

// Calls `work(context, piece)` for each piece below `pieces`, and waits for all. Where no thread
// can be started, this one does it all. Signals must be blocked, and only one crew be at work.
void ShareOut(uint64_t pieces, void (*work)(const void* context, uint64_t piece),
              const void* context);

template <typename Work>
void ShareOut(uint64_t pieces, const Work& work) {
  ShareOut(
      pieces, [](const void* self, uint64_t piece) { (*static_cast<const Work*>(self))(piece); },
      &work);
}

}  // namespace hearth::offload::preload
