#include "server/same_host/shared_ring.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "server/engine/buffer.h"
#include "server/engine/error.h"
#include "server/rpc/decode.h"
#include "server/status_macros.h"

namespace hearth::server {

absl::StatusOr<std::unique_ptr<SharedRing>> SharedRing::Create(Budget& budget,
                                                               same_host::Descriptor& file) {
  constexpr size_t kBytes = sizeof(same_host::Ring);
  Charge charge(budget);
  HEARTH_RETURN_IF_ERROR(ChargeForSharing(charge, kBytes));
  file = same_host::Descriptor(memfd_create("hearth-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  void* address = MAP_FAILED;
  // Were the client to shrink it, the daemon would fault.
  if (file && ftruncate(file.get(), kBytes) == 0 &&
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
    address = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  }
  if (address == MAP_FAILED) {
    return Error(v1::REASON_OUT_OF_MEMORY, "the host has no ring to give: ", std::strerror(errno));
  }
  return std::make_unique<SharedRing>(std::move(charge), *static_cast<same_host::Ring*>(address));
}

SharedRing::SharedRing(Charge charge, same_host::Ring& shared)
    : charge_(std::move(charge)), shared_(shared) {
  shared_.daemon_sleeps = 1;
}

SharedRing::~SharedRing() { munmap(&shared_, sizeof shared_); }

bool SharedRing::BeginWatching() {
  if (watched_.exchange(true)) return false;
  shared_.daemon_sleeps = 0;
  return true;
}

bool SharedRing::StopWatching() {
  const Turns taken = taken_;
  // In this order, so that whoever sees the flag and rings finds no watcher, or a later one.
  watched_ = false;
  shared_.daemon_sleeps = 1;
  return PostedSince(taken) == 0 || !BeginWatching();
}

uint64_t SharedRing::PostedSince(const Turns& taken) const {
  using Word [[gnu::may_alias]] = uint64_t;
  const auto* words = reinterpret_cast<const Word*>(shared_.posted.data());
  uint64_t slots = 0;
  for (uint32_t first = 0; first < same_host::kSlots; first += sizeof(Word)) {
    const uint64_t word = __atomic_load_n(words++, __ATOMIC_SEQ_CST);
    if (std::memcmp(&word, &taken[first], sizeof word) == 0) continue;
    const auto* turns = reinterpret_cast<const uint8_t*>(&word);
    for (uint32_t i = 0; i < sizeof word; ++i) {
      if (turns[i] == taken[first + i]) continue;
      slots |= uint64_t{1} << (first + i);
      // Most requests fit in two lines, and the client's core has both.
      const auto* lines = reinterpret_cast<const char*>(&shared_.slots[first + i]);
      __builtin_prefetch(lines);
      __builtin_prefetch(lines + 64);
    }
  }
  return slots;
}

SharedRing::Post SharedRing::Take(uint32_t slot) {
  SlotState& state = slots_[slot];
  const uint8_t turn = shared_.posted[slot].load(std::memory_order_acquire);
  // Another watcher may have come and gone since this one saw the post.
  if (std::exchange(taken_[slot], turn) == turn) return {Post::Kind::kNothingToRun};
  if (state.held.load(std::memory_order_acquire)) return {Post::Kind::kFault};
  state.turn = turn;
  const uint32_t bytes = shared_.slots[slot].request_bytes.load(std::memory_order_relaxed);
  if (bytes == same_host::kNextPiece && state.reply != nullptr) {
    SendPiece(slot);
    return {Post::Kind::kNothingToRun};
  }
  if (bytes > same_host::kSlotBytes) return {Post::Kind::kFault};
  state.reply.reset();
  state.held.store(true, std::memory_order_relaxed);
  return {Post::Kind::kProgram, bytes};
}

void SharedRing::CopyRequest(uint32_t slot, std::span<uint8_t> to) const {
  std::copy_n(shared_.slots[slot].data.begin(), to.size(), to.begin());
  // The compiler must not read the slot again in place of the copy.
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

void SharedRing::Answer(uint32_t slot, std::shared_ptr<const Reply> reply, uint64_t tag) {
  SlotState& state = slots_[slot];
  state.reply = std::move(reply);
  state.tag = tag;
  state.sent = 0;
  SendPiece(slot);
}

void SharedRing::SendPiece(uint32_t slot) {
  SlotState& state = slots_[slot];
  same_host::Slot& shared = shared_.slots[slot];
  // If this is its last piece, the reply is freed while the client reads it.
  std::shared_ptr<const Reply> reply = std::move(state.reply);
  const std::string tail = TagField(state.tag);
  const uint64_t total = reply->bytes.size() + tail.size();
  uint64_t skip = state.sent;
  size_t filled = 0;
  for (const std::string_view part : {std::string_view(reply->bytes), std::string_view(tail)}) {
    const size_t from = std::min<uint64_t>(skip, part.size());
    skip -= from;
    filled += part.copy(reinterpret_cast<char*>(shared.data.data()) + filled,
                        same_host::kSlotBytes - filled, from);
  }
  state.sent += filled;
  if (state.sent < total && !IsAbandoned(slot)) state.reply = std::move(reply);
  GiveBack(slot, total);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  Announce(slot);
}

void SharedRing::AnswerUnannounced(uint32_t slot, std::string_view reply) {
  std::ranges::copy(reply, shared_.slots[slot].data.begin());
  GiveBack(slot, reply.size());
}

void SharedRing::GiveBack(uint32_t slot, uint64_t reply_bytes) {
  same_host::Slot& shared = shared_.slots[slot];
  shared.reply_bytes.store(reply_bytes, std::memory_order_relaxed);
  const uint8_t turn = slots_[slot].turn;
  slots_[slot].held.store(false, std::memory_order_release);
  shared.answered.store(turn, std::memory_order_release);
}

void SharedRing::Announce(uint32_t slot) {
  same_host::Slot& shared = shared_.slots[slot];
  if (shared.client_sleeps != 0) same_host::WakeSleeper(shared.answered);
}

}  // namespace hearth::server
