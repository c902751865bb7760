// One lookup on a ring, encoded and decoded with no message in between: protobuf's would take an
// eighth of the whole round trip.
#pragma once

#include <hearth/client.h>

#include <cstdint>
#include <optional>

namespace hearth::internal {

struct SingleLookup {
  struct Answer {
    uint64_t value;
    bool found;
  };

  // Nothing, if there is no ring or it does not simply succeed. A lookup changes nothing, so the
  // caller can then run it as a program, which says what is wrong, or mends it.
  std::optional<Answer> Try(const Client& client) const;

  Handle array;
  Handle version;
  uint32_t index;
};

}  // namespace hearth::internal
