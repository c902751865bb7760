#include "server/rpc/stream_session.h"

#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>

namespace hearth::server {

// A program, from when it is read until its reply is written.
class StreamSession::Serving final : public Turn {
 public:
  Serving(StreamSession& session, const v1::Program& program)
      : session_(session), place_(std::in_place, session.order_, program) {}

  bool Await(Waiter& waiter) override { return place_->AwaitTurn(waiter); }

  void NoteSlow() override {
    if (role_ != Role::kReader) return;
    const std::lock_guard lock(session_.mutex_);
    role_ = Role::kSlow;
    ++session_.slow_;
    session_.has_reader_ = false;
    // If there is no thread, reading goes on when a program ends.
    session_.FindReader();
  }

  bool StandAside() override {
    const std::lock_guard lock(session_.mutex_);
    if (role_ == Role::kReader) {
      session_.has_reader_ = false;
    } else {
      --session_.slow_;
    }
    if (!session_.FindReader()) {
      role_ = Role::kSlow;
      ++session_.slow_;
      return false;
    }
    role_ = Role::kAside;
    place_.reset();
    return true;
  }

  // Returns whether its thread is still the reader.
  bool End() {
    if (role_ == Role::kSlow) {
      const std::lock_guard lock(session_.mutex_);
      --session_.slow_;
    }
    return role_ == Role::kReader;
  }

 private:
  enum class Role : uint8_t { kReader, kSlow, kAside };

  StreamSession& session_;
  std::optional<ProgramOrder::Place> place_;
  Role role_ = Role::kReader;
};

absl::Status StreamSession::Serve() {
  std::unique_lock lock(mutex_);
  Work(lock, /*may_retire=*/false);
  lock.unlock();
  // The stream has ended, so no thread is added or retires.
  for (std::thread& thread : threads_) thread.join();
  if (retired_.joinable()) retired_.join();
  return refusal_;
}

void StreamSession::Work(std::unique_lock<std::mutex>& lock, bool may_retire) {
  const uint64_t most = engine_.limits().stream_programs;
  for (;;) {
    changed_.wait(lock, [&] { return ended_ || (!has_reader_ && slow_ < most); });
    if (ended_) return;
    --idle_;
    has_reader_ = true;
    lock.unlock();
    while (ServeOne()) {
    }
    lock.lock();
    if (may_retire && idle_ >= most && has_reader_) return;
    ++idle_;
  }
}

bool StreamSession::FindReader() {
  if (ended_ || has_reader_ || slow_ >= engine_.limits().stream_programs) return true;
  if (idle_ > 0) {
    changed_.notify_one();
    return true;
  }
  if (!thread_charge_.Add(1)) return false;
  const auto added = threads_.emplace(threads_.end());
  try {
    *added = std::thread([this, added] { RunThread(added); });
  } catch (const std::system_error&) {
    threads_.erase(added);
    thread_charge_.Refund(1);
    return false;
  }
  ++idle_;
  return true;
}

void StreamSession::RunThread(Threads::iterator self) {
  std::unique_lock lock(mutex_);
  Work(lock, /*may_retire=*/true);
  if (ended_) return;
  std::thread earlier = std::exchange(retired_, std::move(*self));
  threads_.erase(self);
  thread_charge_.Refund(1);
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

bool StreamSession::ServeOne() {
  grpc::ByteBuffer buffer;
  if (!stream_.Read(buffer)) {
    EndReading(absl::OkStatus());
    return false;
  }
  const absl::StatusOr<Rights> rights = call_.credential().Check();
  if (!rights.ok()) {
    EndReading(rights.status());
    return false;
  }
  // The request is freed after the reply is written, while the client is reading it.
  ProgramRequest request(engine_, call_, *rights, buffer);
  Serving serving(*this, request.program());
  buffer = request.Execute(&serving);
  stream_.Write(buffer);
  return serving.End();
}

void StreamSession::EndReading(const absl::Status& refusal) {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  refusal_ = refusal;
  changed_.notify_all();
}

}  // namespace hearth::server
