// The objects that this process has loaded.
#pragma once

#include <cstdint>

namespace hearth::offload::preload {

struct LoadedObject {
  uint32_t number;
  uint64_t load_bias;
  uint64_t low;
  uint64_t high;
  uint64_t island;
  uint64_t island_bytes;
};

// Null if the address is in none. A signal handler may call it.
const LoadedObject* FindObject(uint64_t address);

}  // namespace hearth::offload::preload
