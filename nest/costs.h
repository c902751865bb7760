// What running a nest costs on a back end. `hearth_bench nests` measures each figure.
#pragma once

#include <cstdint>

namespace hearth::nest {

struct Costs {
  // The rounds of parallel loops that the device runs at once.
  double lanes;
  // For all of those: a step of arithmetic, and a load or a store.
  double step_nanos;
  double access_nanos;
  double barrier_nanos;
  // A call that does nothing, and each memory that it copies or clears.
  double call_nanos;
  double copy_nanos;
  // Within the device, and to or from the host.
  double device_bytes_per_nano;
  double bus_bytes_per_nano;
};

}  // namespace hearth::nest
