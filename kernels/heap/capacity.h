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

// Done when the regions suit this peak, which the caller then records.
HEARTH_FN inline Step ReservePeak(Team team, Frame frame, Index peak) {
  if (peak <= frame.header<Header>().peak) return Step::kDone;
  if (peak > kMostEntries) return Fail(team, frame, Error::kTooLarge);
  const Form form = FormOf(frame);
  for (int region = kLeafRegion; region <= kFreeSlotRegion; ++region) {
    HEARTH_TRY(ReserveRaw<uint8_t>(team, frame, region, RegionBytes(team, form, region, peak)));
  }
  return Step::kDone;
}

// In a Once: gives memory back if a large queue is down to a quarter. Half of it stays, so that one
// whose size swings does not keep asking the host. Slots of wide payloads never move, so they go
// back only as far as the last that has been used since the queue was empty.
HEARTH_FN inline void TrimQueue(Team team, Frame frame) {
  auto& header = frame.header<Header>();
  const Sizes sizes(team);
  const Index held = header.size() + header.claimed;
  if (header.peak <= sizes.least_room() || held > header.peak / 4) return;
  const Index peak = held == 0 ? 0 : 2 * Max(held, sizes.least_room());
  if (peak >= header.peak || header.front() > sizes.Room(peak)) return;
  header.peak = peak;
  for (int region = kLeafRegion; region <= kFreeSlotRegion; ++region) {
    const Index kept = region >= kPayloadRegion ? Max(peak, header.slots) : peak;
    frame.Trim(region, RegionBytes(team, FormOf(frame), region, kept));
  }
}

}  // namespace hearth::kernels::heap
