// What a Results holds: the daemon's message, and the shared memory that its long columns lie in.
#pragma once

#include <memory>
#include <optional>

#include "client/cpp/arena_message.h"
#include "client/cpp/block.h"
#include "client/cpp/wire.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

struct Reply {
  // Of one of the message's columns. Absent if it was delivered in some other form.
  std::optional<Elements> ElementsOf(const v1::Column& column) const;
  // If little of the room was used, copies that out and gives the room back.
  void ShedRoom();

  ArenaMessage<v1::Results> message;
  std::shared_ptr<const Block> room;
  bool ended_early = false;
};

}  // namespace hearth::internal
