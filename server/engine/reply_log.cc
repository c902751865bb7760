#include "server/engine/reply_log.h"

#include <utility>

#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {

absl::Status ReplyLog::CheckRoom() const {
  if (entries_.size() < limits_.kept_replies && kept_bytes_ < limits_.kept_reply_bytes) {
    return absl::OkStatus();
  }
  return Error(v1::REASON_OVERLOADED, "the lease has ", entries_.size(), " replies of ",
               kept_bytes_,
               " bytes that received_through has not acknowledged (limits kept_replies and "
               "kept_reply_bytes)");
}

absl::StatusOr<ReplyLog::Admission> ReplyLog::Admit(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (sequence <= received_through_) {
    return Error(v1::REASON_OUTCOME_UNKNOWN, "the reply to sequence number ", sequence,
                 " was acknowledged and is no longer kept");
  }
  auto found = entries_.find(sequence);
  if (found == entries_.end()) {
    HEARTH_RETURN_IF_ERROR(CheckRoom());
    found = entries_.emplace(sequence, std::make_shared<Entry>()).first;
  }
  return Admission{found->second, !std::exchange(found->second->begun, true)};
}

void ReplyLog::Finish(uint64_t sequence, Entry& entry, std::shared_ptr<const Reply> reply) {
  const std::lock_guard lock(mutex_);
  if (sequence > received_through_) kept_bytes_ += reply->bytes.size();
  entry.reply = std::move(reply);
  finished_.notify_all();
}

std::shared_ptr<const Reply> ReplyLog::AwaitReply(const Entry& entry, Waiter& waiter) {
  std::unique_lock lock(mutex_);
  Await(lock, finished_, waiter, [&] { return entry.reply != nullptr; });
  return entry.reply;
}

void ReplyLog::Acknowledge(uint64_t received_through) {
  const std::lock_guard lock(mutex_);
  received_through_ = std::max(received_through_, received_through);
  auto it = entries_.begin();
  for (; it != entries_.end() && it->first <= received_through_; it = entries_.erase(it)) {
    Entry& entry = *it->second;
    if (entry.reply != nullptr) kept_bytes_ -= entry.reply->bytes.size();
    // If it is still running, the client has given up on it.
    entry.cancelled = true;
  }
}

absl::Status ReplyLog::Cancel(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (sequence <= received_through_) return absl::OkStatus();
  if (!entries_.contains(sequence)) {
    HEARTH_RETURN_IF_ERROR(CheckRoom());
    entries_.emplace(sequence, std::make_shared<Entry>());
  }
  entries_[sequence]->cancelled = true;
  return absl::OkStatus();
}

}  // namespace hearth::server
