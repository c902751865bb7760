// The daemon's end of the memory that proto/same_host/ring.h lays out. The client may write
// anything there at any moment, so each word is read once, and none decides where the daemon
// writes.
//
// At most one poller watches a ring at a time. It takes each post, and the slot then belongs to
// whichever thread runs its program, until Answer.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/same_host/ring.h"
#include "proto/same_host/system.h"
#include "server/engine/budget.h"
#include "server/engine/reply_log.h"

namespace hearth::server {

class SharedRing {
 public:
  struct Post {
    enum class Kind : uint8_t { kProgram, kNothingToRun, kFault };
    Kind kind;
    uint32_t bytes = 0;
  };

  // `file` is for the client to map. The ring starts with no watcher.
  static absl::StatusOr<std::unique_ptr<SharedRing>> Create(Budget& budget,
                                                            same_host::Descriptor& file);
  SharedRing(Charge charge, same_host::Ring& shared);
  SharedRing(const SharedRing&) = delete;
  SharedRing& operator=(const SharedRing&) = delete;
  ~SharedRing();

  // False if it has a watcher already.
  bool BeginWatching();
  // The client's next post will ask for a watcher. False, and the watch goes on, if one came first.
  bool StopWatching();
  // For the watcher: a bit for each slot that has a post, and one of those posts.
  uint64_t Posted() const { return PostedSince(taken_); }
  Post Take(uint32_t slot);

  // For the slot's holder.
  void CopyRequest(uint32_t slot, std::span<uint8_t> to) const;
  bool IsAbandoned(uint32_t slot) const {
    return shared_.slots[slot].abandoned.load(std::memory_order_relaxed) != 0;
  }
  void Answer(uint32_t slot, std::shared_ptr<const Reply> reply, uint64_t tag);
  // Answer in two parts, for a reply that fits its slot. A full fence must come between them, and
  // many answers can share it.
  void AnswerUnannounced(uint32_t slot, std::string_view reply);
  void Announce(uint32_t slot);

  void Beat() { shared_.pulse.fetch_add(1, std::memory_order_relaxed); }
  void NoteClosed() { shared_.closed = 1; }

 private:
  using Turns = std::array<uint8_t, same_host::kSlots>;
  struct SlotState {
    // From Take until the answer, the rest of this is the holder's.
    std::atomic<bool> held = false;
    uint8_t turn = 0;
    // Kept until its last piece is sent.
    std::shared_ptr<const Reply> reply;
    uint64_t tag = 0;
    uint64_t sent = 0;
  };

  uint64_t PostedSince(const Turns& taken) const;
  void SendPiece(uint32_t slot);
  void GiveBack(uint32_t slot, uint64_t reply_bytes);

  const Charge charge_;
  same_host::Ring& shared_;
  std::atomic<bool> watched_ = false;
  // The watcher's: `posted`, as far as it has been taken.
  Turns taken_{};
  std::array<SlotState, same_host::kSlots> slots_;
};

}  // namespace hearth::server
