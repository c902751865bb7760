// The one kernel.
#include "kernels/machine/machine.h"

extern "C" __global__ void __launch_bounds__(hearth::kernels::kCudaBlockThreads, 1)
    HearthMachine(const __grid_constant__ hearth::kernels::Launch launch) {
  const auto grid = hearth::kernels::Team::Grid(launch.machine->grid, launch.tuning);
  hearth::kernels::RunMachine(grid, launch);
}
