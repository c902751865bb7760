// What this process knows of its broker, and a connection to it.
#pragma once

#include <sys/un.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "client/offload/board.h"
#include "client/offload/preload/system.h"
#include "client/offload/wire.h"

namespace hearth::offload::preload {

struct Session {
  // From the value of wire::kSessionVariable.
  void Parse(const char* value);

  int broker = 0;
  sockaddr_un address{};
  uint32_t address_bytes = 0;
  // These two are set before anything is patched.
  Board* board = nullptr;
  bool profiling = false;
  std::atomic<bool> reads_float_flags = false;
  // The broker has ended, or has stopped answering. It is not asked again.
  std::atomic<bool> lost = false;
};

extern Session session;

class Connection {
 public:
  // Connects, and sends the request. If that fails, so does all that follows.
  explicit Connection(const wire::Request& request, const File* object = nullptr);
  ~Connection();

  bool is_open() const { return socket_.is_open(); }

  template <typename Message>
  bool Send(const Message& message) {
    return SendBytes(&message, sizeof message, nullptr, 0);
  }
  // False if the broker hangs up instead, or sends nothing in time.
  template <typename Message>
  bool Receive(Message& message, int64_t patience_nanos, File* file = nullptr) {
    return ReceiveBytes(&message, sizeof message, patience_nanos, file);
  }

 private:
  bool Connect();
  bool SendBytes(const void* data, size_t bytes, const int* files, size_t file_count);
  bool ReceiveBytes(void* data, size_t bytes, int64_t patience_nanos, File* file);
  bool AwaitMessage(int64_t patience_nanos);

  File socket_;
  bool answered_ = false;
  bool timed_out_ = false;
};

}  // namespace hearth::offload::preload
