#include "server/engine/reply_log.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {

absl::StatusOr<std::shared_ptr<ReplyLog::Entry>> ReplyLog::EntryFor(uint64_t sequence) {
  if (const auto found = entries_.find(sequence); found != entries_.end()) return found->second;
  if (sequence <= received_through_) return nullptr;
  if (entries_.size() < limits_.kept_replies && kept_bytes_ < limits_.kept_reply_bytes) {
    return entries_[sequence] = std::make_shared<Entry>();
  }
  return Error(v1::REASON_OVERLOADED, "the lease has ", entries_.size(), " replies of ",
               kept_bytes_,
               " bytes that received_through has not acknowledged (limits kept_replies and "
               "kept_reply_bytes)");
}

absl::StatusOr<ReplyLog::Admission> ReplyLog::Admit(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  HEARTH_ASSIGN_OR_RETURN(const auto entry, EntryFor(sequence));
  if (entry == nullptr) {
    return Error(v1::REASON_OUTCOME_UNKNOWN, "the reply to sequence number ", sequence,
                 " was acknowledged and is no longer kept");
  }
  return Admission{entry, !std::exchange(entry->begun, true)};
}

std::shared_ptr<ReplyLog::Entry> ReplyLog::AdmitIfNew(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Entry> entry = EntryFor(sequence).value_or(nullptr);
  if (entry == nullptr || entry->cancelled || std::exchange(entry->begun, true)) return nullptr;
  return entry;
}

void ReplyLog::Withdraw(Entry& entry) {
  const std::lock_guard lock(mutex_);
  entry.begun = false;
  finished_.notify_all();
}

void ReplyLog::Finish(uint64_t sequence, Entry& entry, std::shared_ptr<const Reply> reply) {
  const std::lock_guard lock(mutex_);
  if (entries_.contains(sequence)) kept_bytes_ += reply->bytes.size();
  entry.reply = std::move(reply);
  finished_.notify_all();
}

std::shared_ptr<const Reply> ReplyLog::AwaitReply(const Entry& entry, Waiter& waiter) {
  std::unique_lock lock(mutex_);
  Await(lock, finished_, waiter, [&] { return entry.reply != nullptr || !entry.begun; });
  return entry.reply;
}

void ReplyLog::Acknowledge(uint64_t received_through, absl::Span<const uint64_t> awaited) {
  std::vector<uint64_t> kept(awaited.begin(), awaited.end());
  std::ranges::sort(kept);
  const std::lock_guard lock(mutex_);
  for (auto it = entries_.begin(); it != entries_.end() && it->first <= received_through;) {
    if (std::ranges::binary_search(kept, it->first)) {
      ++it;
      continue;
    }
    Entry& entry = *it->second;
    if (entry.reply != nullptr) kept_bytes_ -= entry.reply->bytes.size();
    // If it is still running, the client has given up on it.
    entry.cancelled = true;
    it = entries_.erase(it);
  }
  // An awaited program may have been overtaken on its way here. Without room for its entry, it is
  // refused when it comes.
  for (const uint64_t sequence : kept) {
    if (sequence > received_through || !EntryFor(sequence).ok()) break;
  }
  received_through_ = std::max(received_through_, received_through);
}

absl::Status ReplyLog::Cancel(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  HEARTH_ASSIGN_OR_RETURN(const auto entry, EntryFor(sequence));
  if (entry != nullptr) entry->cancelled = true;
  return absl::OkStatus();
}

}  // namespace hearth::server
