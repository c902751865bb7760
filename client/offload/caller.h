// The broker's end of one connection: a thread of the program, which waits for the answer.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "absl/time/time.h"
#include "client/offload/wire.h"
#include "proto/same_host/system.h"

namespace hearth::offload {

using same_host::Descriptor;

class Caller {
 public:
  // The socket must outlive it.
  explicit Caller(int socket) : socket_(socket) {}

  // False unless a request comes, from this user and this build's library.
  bool ReceiveRequest();
  const wire::Request& request() const { return request_; }
  Descriptor TakeObjectFile() { return std::move(files_[2]); }

  template <typename Message>
  bool Send(Message message, int file = -1) const {
    return same_host::Envelope(&message, sizeof message).Send(socket_, file) == sizeof message;
  }
  template <typename Message>
  bool Receive(Message& message, absl::Duration patience) const {
    return Await(patience) &&
           recv(socket_, &message, sizeof message, MSG_DONTWAIT) == sizeof message;
  }
  // Whether a message, or the end of the connection, comes in time.
  bool Await(absl::Duration patience) const;

  // From the program's memory. Several threads may call it at once.
  bool Read(uint64_t address, std::span<uint8_t> into) const;
  // The text of its /proc/PID/maps.
  std::string ReadMappings() const;
  // In doubt, it has.
  bool HasOtherThreads() const;

 private:
  const int socket_;
  pid_t process_ = 0;
  wire::Request request_;
  // Its memory, its mappings, and an object.
  std::array<Descriptor, 3> files_;
};

}  // namespace hearth::offload
