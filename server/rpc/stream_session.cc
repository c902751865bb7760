#include "server/rpc/stream_session.h"

#include <system_error>

namespace hearth::server {

void StreamSession::Serve() {
  Work();
  // The stream has ended, so there is no reader to add a thread.
  for (std::thread& thread : threads_) thread.join();
}

void StreamSession::Work() {
  while (BecomeReader()) {
    while (ServeOne()) {
    }
  }
}

bool StreamSession::BecomeReader() {
  std::unique_lock lock(mutex_);
  ++idle_;
  changed_.wait(lock, [&] { return ended_ || !has_reader_; });
  --idle_;
  has_reader_ = true;
  return !ended_;
}

void StreamSession::PassReading() {
  const std::lock_guard lock(mutex_);
  has_reader_ = false;
  if (idle_ > 0) return changed_.notify_one();
  if (threads_.size() + 1 >= engine_.limits().stream_programs || !thread_charge_.Add(1)) return;
  try {
    threads_.emplace_back([this] { Work(); });
  } catch (const std::system_error&) {
    thread_charge_.Refund(1);  // Reading goes on when a program ends.
  }
}

bool StreamSession::ServeOne() {
  grpc::ByteBuffer buffer;
  if (!stream_.Read(buffer)) {
    const std::lock_guard lock(mutex_);
    ended_ = true;
    changed_.notify_all();
    return false;
  }
  bool reader = true;
  // The request is freed after the reply is written, while the client is reading it.
  ProgramRequest request(engine_, call_, buffer);
  ProgramOrder::Place place(order_, request.program());
  buffer = request.Execute([&](Waiter& waiter) { return place.AwaitTurn(waiter); },
                           [&] {
                             reader = false;
                             PassReading();
                           });
  stream_.Write(buffer);
  return reader;
}

}  // namespace hearth::server
