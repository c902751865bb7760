// Serves one Stream call.
//
// The thread that reads a program runs it and writes its reply, so a quick program crosses no
// thread. When one turns out slow, its thread passes the reading to another, up to a limit; past
// that the stream is not read, which holds back this client alone. A program that waits for a
// queue's entries stands aside: it does not count towards that limit, and has no place in the
// order.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "server/rpc/program_order.h"
#include "server/rpc/program_stream.h"
#include "server/rpc/request.h"

namespace hearth::server {

class StreamSession {
 public:
  StreamSession(Engine& engine, CallState& call, ProgramStream& stream, Budget& extra_threads)
      : engine_(engine), call_(call), stream_(stream), thread_charge_(extra_threads) {}

  // Returns when the client has stopped sending, or has sent a program after losing its rights, and
  // every earlier program has been answered.
  absl::Status Serve();

 private:
  class Serving;
  using Threads = std::list<std::thread>;

  // Returns when the stream has ended, or if the thread `may_retire` and enough others are idle.
  void Work(std::unique_lock<std::mutex>& lock, bool may_retire);
  // With the mutex held: has another thread read, if none does and the limit allows. False if no
  // thread can be had.
  bool FindReader();
  void RunThread(Threads::iterator self);
  // Reads and answers one program. Returns whether this thread is still the reader.
  bool ServeOne();
  void EndReading(const absl::Status& refusal);

  Engine& engine_;
  CallState& call_;
  ProgramStream& stream_;
  ProgramOrder order_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_reader_ = false;
  bool ended_ = false;
  absl::Status refusal_;
  // Threads that have no program and do not read. The one that calls Serve starts as one.
  size_t idle_ = 1;
  // Programs whose threads have passed the reading on, and that do not stand aside.
  size_t slow_ = 0;
  Charge thread_charge_;
  Threads threads_;
  // The last thread to retire, which the next one joins.
  std::thread retired_;
};

}  // namespace hearth::server
