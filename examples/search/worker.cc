#include "examples/search/worker.h"

#include "examples/or_throw.h"

namespace search {
namespace {

// More tours to a claim save round trips, and expand some that a better tour would have pruned.
constexpr uint64_t kToursToClaim = 16;
// A dead worker's tours come back after this. So do those of one that is merely slow.
constexpr absl::Duration kClaimTime = absl::Milliseconds(500);

using Entries = hearth::WideQueue<>::Entries;

// The successors that are worth a look. Those that tie with the best are, so that of several
// shortest tours the same one wins on every run.
Entries Expand(const Salesman& salesman, const Queues& queues, absl::Span<const uint8_t> tours) {
  const Entries best = OrThrow(queues.found.Peek());
  uint64_t shortest = best.keys.empty() ? UINT64_MAX : best.keys[0];
  Entries successors;
  for (; !tours.empty(); tours.remove_prefix(salesman.cities())) {
    for (const Tour& tour : salesman.Branches(tours.first(salesman.cities()))) {
      const uint64_t bound = salesman.Bound(tour);
      if (bound > shortest) continue;
      if (tour.back() == Salesman::kUndecided) {
        successors.keys.push_back(bound);
        successors.payloads.insert(successors.payloads.end(), tour.begin(), tour.end());
        continue;
      }
      // If this claim is lost, another worker does these two steps again, which is harmless.
      OrThrow(queues.found.Insert({bound}, tour));
      OrThrow(queues.frontier.Discard(bound));
      shortest = bound;
    }
  }
  return successors;
}

}  // namespace

void Work(const Salesman& salesman, const Queues& queues) {
  while (true) {
    auto claim = OrThrow(queues.frontier.Claim(kToursToClaim, kClaimTime,
                                               {.wait = absl::Minutes(1), .until_drained = true}));
    if (claim.drained()) return;
    if (claim.empty()) continue;
    const Entries successors = Expand(salesman, queues, claim.payloads());
    // One step: the frontier has either the claimed tours or their successors, never neither.
    const absl::Status status = claim.Acknowledge(successors.keys, successors.payloads).status();
    if (hearth::ReasonOf(status) != hearth::Reason::kClaimLost) OrThrow(status);
  }
}

}  // namespace search
