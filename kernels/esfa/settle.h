// Settling: turns fresh cells and the rows of an update into settled versions, and drops the codes
// and endpoints that no live version needs.
//
// It builds the new tier beside the old, switches to it, and copies it home. Until the switch
// nothing visible changes, and old endpoints are counted before there must be room for them, so an
// array that has filled memory can settle again once versions are deleted.
//
// A settle is either part of one update, and works in scratch; or it is spread over the small
// updates that follow, a few steps each, and works in lasting regions. Their cells stay fresh.
#pragma once

#include "kernels/esfa/layout.h"

namespace hearth::kernels::esfa {

// In a Once: begins a settle of the fresh tier and, unless it is spread, of the update's rows. No
// spread settle is running.
HEARTH_OUTLINED_FN void BeginSettle(Frame frame, bool spread);

// One step. A settle that is not spread ends by giving the update's output.
HEARTH_OUTLINED_FN Step SettleStep(Team team, Frame frame);

// In a Once after each step of a spread settle: records where another update would take it up, and
// says whether this one may leave it there.
HEARTH_OUTLINED_FN bool RecordSettle(Frame frame);

// In a Once: ends a spread settle that is done or has failed, and frees its memory.
HEARTH_FN inline void EndSpreadSettle(Frame frame) {
  frame.header<Header>().settle = {};
  frame.Trim(kSpreadRegions, 0);
  frame.Trim(kSpreadRegions + 1, 0);
}

}  // namespace hearth::kernels::esfa
