// Tells a write that a crash cut off from damage to what had been written.
#pragma once

#include "absl/status/statusor.h"
#include "server/store/file.h"
#include "server/store/frame_reader.h"

namespace hearth::server::store {

// `reader` has just found a bad frame in `file`, the log's last segment. It is a torn tail if no
// sound frame follows it, unless it is whole but for one bit, which no crash leaves. A disk may
// also write unsynced sectors in any order, so it is one too if a sector of it is all zeros, and no
// later frame shows that it had been synced.
absl::StatusOr<bool> IsTornTail(const File& file, const FrameReader& reader,
                                FrameReader::Found found);

}  // namespace hearth::server::store
