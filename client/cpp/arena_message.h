// A message whose parts, if it is small, need no allocations of their own.
#pragma once

#include <google/protobuf/arena.h>

#include <array>

namespace hearth::internal {

template <typename Message>
class ArenaMessage {
 public:
  Message& get() const { return *message_; }

 private:
  std::array<char, 1536> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Message* message_ = google::protobuf::Arena::CreateMessage<Message>(&arena_);
};

}  // namespace hearth::internal
