// The callers' half of the log. log_threads.cc has the half that does the I/O.
#include "server/store/log_writer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/status_macros.h"
#include "server/store/format.h"
#include "server/store/log_request.h"
#include "server/store/segment.h"
#include "server/store/system.h"

namespace hearth::server::store {
namespace {

class PatientWaiter final : public Waiter {
 public:
  bool Poll() override { return false; }
};

bool NeverGiveUp(bool /*stop*/) { return false; }

}  // namespace

Reservation::Reservation(Reservation&& other) noexcept
    : log_(std::exchange(other.log_, nullptr)), room_(std::exchange(other.room_, 0)) {}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  Reservation taken(std::move(other));
  std::swap(log_, taken.log_);
  std::swap(room_, taken.room_);
  return *this;
}

Reservation::~Reservation() {
  if (room_ > 0) log_->Release(room_);
}

void Reservation::Merge(Reservation other) {
  if (other) log_ = other.log_;
  room_ += std::exchange(other.room_, 0);
}

uint64_t Reservation::bytes() const {
  return room_ == 0 ? 0 : std::min(room_ - kFrameHeaderBytes, kMaxRecordBytes);
}

absl::StatusOr<Reservation> LogWriter::Reserve(uint64_t bytes, Waiter& waiter, Urgency urgency) {
  if (bytes > kMaxRecordBytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "a change of ", bytes, " bytes is past the limit of ", kMaxRecordBytes, " for the log"));
  }
  const uint64_t room = kFrameHeaderBytes + bytes;
  const uint64_t size_limit = options_.system->FileSizeLimit();
  std::unique_lock lock(mutex_);
  if (!Await(lock, progressed_, waiter,
             [&] { return buffered_ <= options_.buffer_bytes || !failure_.ok(); })) {
    return absl::CancelledError("stopped while waiting for the disk");
  }
  HEARTH_RETURN_IF_ERROR(failure_);
  if (EndWith(room, urgency, size_limit) <= std::min(claimed_end_, size_limit)) {
    promised_ += room;
  } else {
    Request request{Request::Kind::kReserve, room, urgency};
    HEARTH_RETURN_IF_ERROR(Ask(lock, request, waiter));
  }
  return Reservation(*this, room);
}

uint64_t LogWriter::EndWith(uint64_t room, Urgency urgency, uint64_t size_limit) const {
  // For a closing frame, and after a restart for the frame that ends the segment.
  constexpr uint64_t kMarks = 2 * kFrameHeaderBytes;
  const uint64_t kept_back =
      urgency == Urgency::kUrgent ? 0 : std::min(options_.emergency_bytes, size_limit / 8);
  return end_ + promised_ + room + kMarks + kept_back;
}

void LogWriter::Release(uint64_t room) {
  const std::lock_guard lock(mutex_);
  promised_ -= room;
}

uint64_t LogWriter::Append(Reservation reservation, std::string record) {
  const uint64_t room = kFrameHeaderBytes + record.size();
  std::unique_lock lock(mutex_);
  promised_ = promised_ + room - std::exchange(reservation.room_, 0);
  buffered_ += room;
  const bool first = queued_.empty();
  queued_.push_back(std::move(record));
  const uint64_t number = ++appended_;
  lock.unlock();
  if (first) has_work_.notify_one();
  return number;
}

absl::Status LogWriter::AwaitCommit(uint64_t number, Waiter& waiter) {
  std::unique_lock lock(mutex_);
  Await(
      lock, progressed_, waiter, [&] { return durable() >= number || !failure_.ok(); },
      NeverGiveUp);
  return durable() >= number ? absl::OkStatus() : failure_;
}

absl::Status LogWriter::Ask(std::unique_lock<std::mutex>& lock, Request& request, Waiter& waiter) {
  requests_.push_back(&request);
  has_work_.notify_one();
  Await(lock, progressed_, waiter, [&] { return request.done; }, NeverGiveUp);
  return request.status;
}

absl::StatusOr<uint64_t> LogWriter::Rotate() {
  PatientWaiter waiter;
  Request request{Request::Kind::kRotate};
  std::unique_lock lock(mutex_);
  HEARTH_RETURN_IF_ERROR(Ask(lock, request, waiter));
  return request.first_number;
}

absl::Status LogWriter::Sync() {
  PatientWaiter waiter;
  Request request{Request::Kind::kSync};
  std::unique_lock lock(mutex_);
  return Ask(lock, request, waiter);
}

uint64_t LogWriter::segment_bytes() const {
  const std::lock_guard lock(mutex_);
  return end_;
}

LogCounters LogWriter::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

}  // namespace hearth::server::store
