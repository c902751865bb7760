// How a queue's regions grow and shrink with it.
#pragma once

#include "kernels/heap/format.h"

namespace hearth::kernels::heap {

HEARTH_FN inline Index RegionBytes(Team team, Form form, int region, Index peak) {
  const bool wide = form.payload_bytes != 0;
  if (region == kPayloadRegion) return peak * WideFormat::Words(form) * sizeof(uint64_t);
  if (region == kFreeSlotRegion) return wide ? peak * sizeof(Index) : 0;
  const bool compact = !wide && IsCompact(form.key_type);
  return Sizes(team).Capacity(region, peak) *
         (compact ? sizeof(Entry<uint32_t>) : sizeof(Entry<uint64_t>));
}

// In a Once: gives back what the regions have beyond the peak's needs. Slots of wide payloads never
// move, so they go back only as far as the last that has been used since the queue was empty.
HEARTH_OUTLINED_FN inline void TrimToPeak(Team team, Frame frame) {
  const auto& header = frame.header<Header>();
  for (int region = kLeafRegion; region <= kFreeSlotRegion; ++region) {
    const Index kept = region >= kPayloadRegion ? Max(header.peak, header.slots) : header.peak;
    frame.Trim(region, RegionBytes(team, FormOf(frame), region, kept));
  }
}

// Done when the regions suit this peak, which the caller then records.
HEARTH_FN inline Step ReservePeak(Team team, Frame frame, Index peak) {
  if (peak <= frame.header<Header>().peak) return Step::kDone;
  if (peak > kMostEntries) return Fail(team, frame, Error::kTooLarge);
  const Form form = FormOf(frame);
  for (int region = kLeafRegion; region <= kFreeSlotRegion; ++region) {
    const Step step =
        ReserveRaw<uint8_t>(team, frame, region, RegionBytes(team, form, region, peak));
    if (step == Step::kFailed) team.Once([&] { TrimToPeak(team, frame); });
    HEARTH_TRY(step);
  }
  return Step::kDone;
}

// In a Once: gives memory back if a large queue is down to a quarter. Half of it stays, so that one
// whose size swings does not keep asking the host.
HEARTH_FN inline void TrimQueue(Team team, Frame frame) {
  auto& header = frame.header<Header>();
  const Sizes sizes(team);
  const Index held = header.size() + header.claimed;
  const Index peak = held == 0 ? 0 : 2 * Max(held, sizes.least_room());
  const bool shrinks = header.peak > sizes.least_room() && held <= header.peak / 4 &&
                       peak < header.peak && header.front() <= sizes.Room(peak);
  if (shrinks) header.peak = peak;
  // An insert that was cancelled may have been given leaves.
  const Index ample = 8 * Max(header.peak, sizes.least_room()) * sizeof(Quad);
  if (shrinks || frame.job().regions[kLeafRegion].bytes > ample) TrimToPeak(team, frame);
}

}  // namespace hearth::kernels::heap
