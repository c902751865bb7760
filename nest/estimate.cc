#include "nest/estimate.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/team/tuning.h"

namespace hearth::nest {
namespace {

using kernels::nest::Code;
using kernels::nest::Head;

// What each of a sweep's commands takes, beside one that fills the device once.
double ShareOfSweep(const Head& sweep, uint32_t blocks, const Costs& costs) {
  const size_t lane_bytes = std::max<size_t>(sweep.which, 1) * sizeof(uint32_t);
  const auto block_lanes = std::min<size_t>(costs.block_lanes, kernels::kArenaBytes / lane_bytes);
  const auto lanes = static_cast<double>(sweep.number);
  const double rounds = std::ceil(lanes / static_cast<double>(block_lanes * blocks));
  return rounds * costs.Share(lanes / rounds / blocks / costs.block_lanes);
}

}  // namespace

double RunningNanos(const Bytecode& code, const Costs& costs) {
  const uint32_t blocks = code.most_lanes > costs.block_lanes ? costs.blocks : 1;
  // Of the whole, and of one round of each open loop.
  std::vector<double> nanos = {0};
  double share = 0;
  for (const kernels::nest::Command& command : code.commands) {
    const Head& head = command.head;
    if (head.code == Code::kSweep) share = ShareOfSweep(head, blocks, costs);
    if (head.code == Code::kLoop) nanos.push_back(0);
    const bool is_access = head.code >= Code::kLoad1 && head.code <= Code::kStoreBytes;
    if (head.code < Code::kLoop) {
      nanos.back() += share * (is_access ? costs.access_nanos : costs.step_nanos);
    } else if (head.code == Code::kFinish) {
      nanos.back() += costs.barrier_nanos;
    } else if (head.code == Code::kNext) {
      const double all_rounds = nanos.back() * static_cast<double>(head.number);
      nanos.pop_back();
      nanos.back() += all_rounds;
    }
  }
  return nanos.front();
}

}  // namespace hearth::nest
