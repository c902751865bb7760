// What running a nest costs on a back end. `hearth_bench nests` measures each figure.
#pragma once

#include <algorithm>
#include <cstdint>

namespace hearth::nest {

struct Costs {
  double lanes() const { return static_cast<double>(blocks) * block_lanes; }
  // How many times `step_nanos` a step takes, for a sweep that fills so much of the device.
  double Share(double filled) const { return std::max(filled, least_share); }

  // The device runs this many lanes at once, if they need few slots.
  uint32_t blocks;
  uint32_t block_lanes;
  // For all of those: a step of arithmetic, and a load or a store.
  double step_nanos;
  double access_nanos;
  // What a step of one lane takes, beside one of them all.
  double least_share;
  double barrier_nanos;
  // A call that does nothing, and each memory that it copies or clears.
  double call_nanos;
  double copy_nanos;
  // Within the device, and to or from the host.
  double device_bytes_per_nano;
  double bus_bytes_per_nano;
};

}  // namespace hearth::nest
