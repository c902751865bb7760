// Room in a program's reply. An instruction reserves it before it commits, so that nothing is
// taken from a structure and then found too large to send.
#pragma once

#include "server/engine/budget.h"
#include "server/engine/error.h"

namespace hearth::server {

inline absl::Status HostMemoryError(const Budget& host) {
  const Budget& full = host.tightest();
  return Error(v1::REASON_OVERLOADED,
               "programs, unacknowledged replies, claims and variables' names fill the ",
               full.is_quota() ? "namespace's " : "daemon's ", full.limit(),
               " bytes of host memory ", full.is_quota() ? "(quota queued)" : "(limit host_bytes)");
}

inline absl::Status HandlesError(const Budget& handles) {
  const Budget& full = handles.tightest();
  return Error(v1::REASON_LIMIT_EXCEEDED, full.is_quota() ? "the namespace's " : "", "leases hold ",
               full.limit(), " handles to structures ",
               full.is_quota() ? "(quota handles)" : "(limit structure_handles)");
}

class ReplyRoom {
 public:
  ReplyRoom(Budget& host, uint64_t limit) : charge_(host), limit_(limit) {}

  absl::Status Reserve(uint64_t count, uint64_t bytes_each) {
    if (bytes_each != 0 && count > (limit_ - reserved_) / bytes_each) {
      return Error(v1::REASON_LIMIT_EXCEEDED, "the reply could pass ", limit_,
                   " bytes (limit message_bytes); have results packed, or keep them resident and "
                   "read them in pages");
    }
    const uint64_t wanted = reserved_ + count * bytes_each;
    if (wanted > charge_.amount()) {
      const uint64_t lacking = wanted - charge_.amount();
      if (!charge_.Add(lacking + kSpareBytes) && !charge_.Add(lacking)) {
        return HostMemoryError(charge_.budget());
      }
    }
    reserved_ = wanted;
    return absl::OkStatus();
  }

  uint64_t reserved() const { return reserved_; }

  void Return(uint64_t count, uint64_t bytes_each) {
    reserved_ -= count * bytes_each;
    if (charge_.amount() > reserved_ + 2 * kSpareBytes)
      charge_.Refund(charge_.amount() - reserved_);
  }

  // The part of the room that the finished reply takes.
  Charge Keep(uint64_t bytes) && {
    if (bytes < charge_.amount()) charge_.Refund(charge_.amount() - bytes);
    return std::move(charge_);
  }

 private:
  // All threads share the budget, so a small program draws on it once.
  static constexpr uint64_t kSpareBytes = 256;

  Charge charge_;
  uint64_t limit_;
  uint64_t reserved_ = 0;
};

}  // namespace hearth::server
