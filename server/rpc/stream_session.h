// Serves one Stream call.
//
// The thread that reads a program runs it and writes its reply, so a quick program crosses no
// thread. When one turns out slow, its thread passes the reading to another, up to a limit; past
// that the stream is not read, which holds back this client alone.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "server/rpc/program_order.h"
#include "server/rpc/program_stream.h"
#include "server/rpc/request.h"

namespace hearth::server {

class StreamSession {
 public:
  StreamSession(Engine& engine, CallState& call, ProgramStream& stream, Budget& extra_threads)
      : engine_(engine), call_(call), stream_(stream), thread_charge_(extra_threads) {}

  // Returns when the client has stopped sending and every program has been answered.
  void Serve();

 private:
  void Work();
  // False when the stream has ended.
  bool BecomeReader();
  void PassReading();
  // Reads and answers one program. Returns whether this thread is still the reader.
  bool ServeOne();

  Engine& engine_;
  CallState& call_;
  ProgramStream& stream_;
  ProgramOrder order_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_reader_ = false;
  bool ended_ = false;
  size_t idle_ = 0;
  Charge thread_charge_;
  std::vector<std::thread> threads_;
};

}  // namespace hearth::server
