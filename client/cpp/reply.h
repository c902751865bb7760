#pragma once
#include "client/cpp/arena_message.h"
#include "hearth/v1/program.pb.h"
namespace hearth::internal {
struct Reply : ArenaMessage<v1::Results> {};
}  // namespace hearth::internal
