// The half of the log that does the I/O. Only the writing thread changes the segment. Under
// kEverySecond another thread syncs, so that no reply waits for the disk.
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "server/log.h"
#include "server/status_macros.h"
#include "server/store/file.h"
#include "server/store/format.h"
#include "server/store/log_request.h"
#include "server/store/log_writer.h"
#include "server/store/segment.h"
#include "server/store/system.h"

namespace hearth::server::store {
namespace {

template <typename Work>
auto Unlocked(std::unique_lock<std::mutex>& lock, Work work) {
  lock.unlock();
  auto result = work();
  lock.lock();
  return result;
}

void LogFailure(Severity severity, const char* event, const absl::Status& status) {
  Log(severity, event, {{"error", std::string(status.message())}});
}

}  // namespace

LogWriter::LogWriter(std::unique_ptr<Segment> segment, Options options)
    : options_(std::move(options)),
      appended_(segment->next_number() - 1),
      durable_(last_appended()),
      segment_(std::move(segment)),
      written_(last_appended()),
      synced_(written_),
      end_(segment_->end()),
      claimed_end_(end_) {
  // Claims the emergency reserve. On a full disk we start all the same.
  std::unique_lock lock(mutex_);
  Promise(lock, 0, Urgency::kOrdinary).IgnoreError();
  writer_ = std::thread(&LogWriter::WriteUntilStopped, this);
  if (options_.sync == SyncPolicy::kEverySecond) {
    syncer_ = std::thread(&LogWriter::SyncUntilStopped, this);
  }
}

LogWriter::~LogWriter() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  has_work_.notify_one();
  stopped_.notify_one();
  writer_.join();
  if (syncer_.joinable()) syncer_.join();
  lock.lock();
  if (!SyncWritten(lock).ok() || !segment_->ends_in_record()) return;
  // The records are safe without it.
  const absl::Status marked = segment_->Mark(FrameType::kClosing);
  if (!marked.ok()) LogFailure(Severity::kWarning, "log_left_open", marked);
}

void LogWriter::WriteUntilStopped() {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_work_.wait(lock, [&] { return !queued_.empty() || !requests_.empty() || stopping_; });
    if (queued_.empty() && requests_.empty()) return;
    // Taken with the records, so that a request follows all that were appended before it.
    const std::vector<Request*> requests = std::exchange(requests_, {});
    if (!queued_.empty()) WriteQueued(lock);
    for (Request* request : requests) {
      request->status = Serve(lock, *request);
      request->done = true;
      progressed_.notify_all();
    }
  }
}

void LogWriter::SyncUntilStopped() {
  std::unique_lock lock(mutex_);
  Clock::time_point due = Clock::now() + options_.sync_interval;
  while (!stopped_.wait_until(lock, due, [&] { return stopping_; })) {
    due = Clock::now() + options_.sync_interval;
    if (!SyncWritten(lock).ok()) return;
  }
}

void LogWriter::WriteQueued(std::unique_lock<std::mutex>& lock) {
  std::vector<std::string> records = std::exchange(queued_, {});
  if (broken_) return;
  const uint64_t synced = synced_;
  const absl::Status status = Unlocked(lock, [&] {
    absl::Status written = segment_->Write(records, synced);
    records.clear();
    return written;
  });
  if (!StopOnFailure(lock, status).ok()) return;

  const uint64_t bytes = segment_->end() - end_;
  const uint64_t last = segment_->next_number() - 1;
  counters_.bytes += bytes;
  counters_.records += last - written_;
  end_ += bytes;
  promised_ -= bytes;
  buffered_ -= bytes;
  written_ = last;
  if (options_.sync == SyncPolicy::kAlways && !SyncWritten(lock).ok()) return;
  durable_.store(last, std::memory_order_release);
  progressed_.notify_all();
}

absl::Status LogWriter::SyncWritten(std::unique_lock<std::mutex>& lock) {
  const uint64_t last = written_;
  if (broken_ || synced_ == last) return StopOnFailure(lock, absl::OkStatus());
  const std::shared_ptr<Segment> segment = segment_;
  HEARTH_RETURN_IF_ERROR(StopOnFailure(lock, Unlocked(lock, [&] { return segment->Sync(); })));
  synced_ = std::max(synced_, last);
  ++counters_.syncs;
  return absl::OkStatus();
}

absl::Status LogWriter::Serve(std::unique_lock<std::mutex>& lock, Request& request) {
  HEARTH_RETURN_IF_ERROR(StopOnFailure(lock, absl::OkStatus()));
  switch (request.kind) {
    case Request::Kind::kReserve:
      return Promise(lock, request.room, request.urgency);
    case Request::Kind::kRotate:
      if (written_ >= segment_->first_number()) HEARTH_RETURN_IF_ERROR(StartSegment(lock));
      request.first_number = segment_->first_number();
      return absl::OkStatus();
    case Request::Kind::kSync:
      break;
  }
  return SyncWritten(lock);
}

absl::Status LogWriter::Promise(std::unique_lock<std::mutex>& lock, uint64_t room,
                                Urgency urgency) {
  const uint64_t size_limit = options_.system->FileSizeLimit();
  // Others may take from the space while it is being claimed.
  for (;;) {
    const uint64_t end = EndWith(room, urgency, size_limit);
    if (end <= std::min(claimed_end_, size_limit)) break;
    const absl::Status claimed = ClaimUpTo(lock, end, size_limit, urgency);
    if (!claimed.ok()) {
      if (room > 0) ++counters_.refusals;
      if (!std::exchange(full_, true)) LogFailure(Severity::kError, "disk_full", claimed);
      // The caller's client is not told the path.
      return absl::ResourceExhaustedError("the data directory has no room to log the change");
    }
  }
  promised_ += room;
  return absl::OkStatus();
}

absl::Status LogWriter::ClaimUpTo(std::unique_lock<std::mutex>& lock, uint64_t end,
                                  uint64_t size_limit, Urgency urgency) {
  if (end > size_limit) return FileError("extend", segment_->path(), EFBIG);
  if (end <= claimed_end_) return absl::OkStatus();
  const uint64_t from = claimed_end_;
  const auto claim = [&](uint64_t to, uint64_t spare_bytes) {
    absl::Status status = Unlocked(lock, [&] { return segment_->Claim(from, to, spare_bytes); });
    if (status.ok()) claimed_end_ = to;
    return status;
  };
  const uint64_t ahead = end + options_.chunk_bytes;
  if (!claim(std::min(ahead, size_limit), options_.spare_bytes).ok()) {
    return claim(end, urgency == Urgency::kUrgent ? 0 : options_.spare_bytes);
  }
  if (ahead <= size_limit && std::exchange(full_, false)) Log(Severity::kInfo, "disk_has_room");
  return absl::OkStatus();
}

absl::Status LogWriter::StartSegment(std::unique_lock<std::mutex>& lock) {
  const uint64_t size_limit = options_.system->FileSizeLimit();
  HEARTH_RETURN_IF_ERROR(ClaimUpTo(lock, end_ + kFrameHeaderBytes, size_limit, Urgency::kUrgent));
  HEARTH_RETURN_IF_ERROR(SyncWritten(lock));

  // What is promised will be written in the new segment, so promise no more than that will have.
  const uint64_t room = EndWith(0, Urgency::kOrdinary, size_limit) - end_;
  const uint64_t new_claimed_end = std::min(kFileHeaderBytes + room, size_limit);
  const uint64_t old_claimed_end = claimed_end_;
  claimed_end_ = std::min(claimed_end_, end_ + room);
  absl::StatusOr<std::unique_ptr<Segment>> next = Unlocked(lock, [&] {
    return Segment::Draft(segment_->directory(), segment_->next_number(), new_claimed_end);
  });
  if (!next.ok()) {
    claimed_end_ = old_claimed_end;
    return next.status();
  }

  const absl::Status switched = Unlocked(lock, [&] {
    HEARTH_RETURN_IF_ERROR(segment_->Mark(FrameType::kContinued));
    // The space comes back in any case when the segment is removed.
    segment_->Trim().IgnoreError();
    return (*next)->Install();
  });
  HEARTH_RETURN_IF_ERROR(StopOnFailure(lock, switched));
  segment_ = *std::move(next);
  end_ = segment_->end();
  claimed_end_ = new_claimed_end;
  return absl::OkStatus();
}

absl::Status LogWriter::StopOnFailure(std::unique_lock<std::mutex>& lock,
                                      const absl::Status& status) {
  if (status.ok() && !broken_) return status;
  // A sync cannot be tried again: the kernel may have dropped the pages that it failed to write.
  if (!std::exchange(broken_, true)) {
    lock.unlock();
    LogFailure(Severity::kError, "log_failed", status);
    FlushLog();
    if (!options_.on_fatal) std::_Exit(kFatalStatus);
    options_.on_fatal(status);
    lock.lock();
    failure_ = absl::UnavailableError("the log can no longer be written");
    progressed_.notify_all();
  }
  progressed_.wait(lock, [&] { return !failure_.ok(); });
  return failure_;
}

}  // namespace hearth::server::store
