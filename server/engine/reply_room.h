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
    if (bytes_each != 0 && count > (limit_ - charge_.amount()) / bytes_each) {
      return Error(v1::REASON_LIMIT_EXCEEDED, "the reply could pass ", limit_,
                   " bytes (limit message_bytes); have results packed, or keep them resident and "
                   "read them in pages");
    }
    return charge_.Add(count * bytes_each) ? absl::OkStatus() : HostMemoryError(charge_.budget());
  }

  void Return(uint64_t count, uint64_t bytes_each) { charge_.Refund(count * bytes_each); }

  // The part of the room that the finished reply takes.
  Charge Keep(uint64_t bytes) && {
    if (bytes < charge_.amount()) charge_.Refund(charge_.amount() - bytes);
    return std::move(charge_);
  }

 private:
  Charge charge_;
  uint64_t limit_;
};

}  // namespace hearth::server
