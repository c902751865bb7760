#include "client/cpp/same_host_channel.h"

#include <google/protobuf/message_lite.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <climits>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/cpp/failure.h"
#include "client/cpp/fork.h"
#include "client/cpp/same_host_socket.h"
#include "proto/same_host/ring.h"
#include "proto/same_host/system.h"

namespace hearth::internal {
namespace {

// A few small jobs. Past that the daemon may be waiting for this very core.
constexpr auto kRingSpin = std::chrono::microseconds(40);
// If the last reply came within this long, the next is worth staying awake for.
constexpr auto kRingAwake = std::chrono::milliseconds(3);
// How late the death of a daemon is noticed.
constexpr auto kLookPeriod = std::chrono::milliseconds(50);

constexpr uint64_t SlotBit(uint32_t slot) { return uint64_t{1} << slot; }

}  // namespace

struct SameHostChannel::State {
  State(const std::string& path, absl::Duration silence) : socket(path), longest_silence(silence) {}

  same_host::Ring& ring() const { return *reinterpret_cast<same_host::Ring*>(memory.get()); }
  // The ring and the connection are then the parent's, and must be left alone.
  bool inherited() const { return Forked(); }
  bool broken() const {
    return socket.ended() || inherited() || ring().closed.load(std::memory_order_acquire) != 0;
  }
  bool IsAnswered(uint32_t slot, uint32_t turn) const {
    return ring().slots[slot].answered.load() == turn;
  }

  std::optional<uint32_t> TakeSlot();
  void ReclaimAbandoned();
  void Abandon(uint32_t slot);
  // Gives the slot to the daemon, and returns the turn that it is to answer.
  uint32_t Post(uint32_t slot, uint32_t request_bytes);
  absl::Status AwaitAnswer(uint32_t slot, uint32_t turn, Patience patience);
  absl::Status Sleep(uint32_t slot, uint32_t turn, Patience patience);

  SameHostSocket socket;
  const absl::Duration longest_silence;
  std::shared_ptr<std::byte> memory;
  // A bit for each slot. An abandoned one is free once it has been answered.
  std::atomic<uint64_t> free_slots = UINT64_MAX;
  std::atomic<uint64_t> abandoned_slots = 0;
  std::atomic<bool> replies_are_quick = true;
  static_assert(same_host::kSlots == 64);
};

// The lowest, which is likeliest to be in a cache.
std::optional<uint32_t> SameHostChannel::State::TakeSlot() {
  if (abandoned_slots.load(std::memory_order_relaxed) != 0) ReclaimAbandoned();
  uint64_t slots = free_slots.load(std::memory_order_relaxed);
  while (slots != 0) {
    if (free_slots.compare_exchange_weak(slots, slots & (slots - 1))) {
      return std::countr_zero(slots);
    }
  }
  return std::nullopt;
}

void SameHostChannel::State::ReclaimAbandoned() {
  for (uint64_t slots = abandoned_slots.exchange(0); slots != 0; slots &= slots - 1) {
    const uint32_t slot = std::countr_zero(slots);
    (IsAnswered(slot, ring().posted[slot]) ? free_slots : abandoned_slots) |= SlotBit(slot);
  }
}

void SameHostChannel::State::Abandon(uint32_t slot) {
  if (inherited()) return;
  ring().slots[slot].abandoned = 1;
  abandoned_slots |= SlotBit(slot);
}

uint32_t SameHostChannel::State::Post(uint32_t slot, uint32_t request_bytes) {
  same_host::Ring& shared = ring();
  shared.slots[slot].request_bytes.store(request_bytes, std::memory_order_relaxed);
  shared.slots[slot].abandoned.store(0, std::memory_order_relaxed);
  const uint8_t turn = ++shared.posted[slot];
  if (shared.daemon_sleeps != 0 && shared.daemon_sleeps.exchange(0) != 0) socket.WakeDaemon();
  return turn;
}

absl::Status SameHostChannel::State::AwaitAnswer(uint32_t slot, uint32_t turn, Patience patience) {
  if (IsAnswered(slot, turn)) return absl::OkStatus();
  if (!same_host::Vigil::HasCoresToSpare()) return Sleep(slot, turn, patience);
  const bool was_quick = replies_are_quick.load(std::memory_order_relaxed);
  const same_host::Vigil vigil{.spin = kRingSpin, .awake = was_quick ? kRingAwake : kRingSpin};
  const auto waited = [start = std::chrono::steady_clock::now()] {
    return std::chrono::steady_clock::now() - start;
  };
  while (!IsAnswered(slot, turn)) {
    const std::chrono::nanoseconds so_far = waited();
    if ((so_far > kRingSpin && patience() <= absl::ZeroDuration()) || !vigil.Keep(so_far)) {
      absl::Status status = Sleep(slot, turn, patience);
      replies_are_quick.store(waited() < kRingAwake, std::memory_order_relaxed);
      return status;
    }
  }
  if (!was_quick) replies_are_quick.store(true, std::memory_order_relaxed);
  return absl::OkStatus();
}

absl::Status SameHostChannel::State::Sleep(uint32_t slot, uint32_t turn, Patience patience) {
  same_host::Slot& shared = ring().slots[slot];
  shared.client_sleeps = 1;
  const absl::Cleanup awake = [&] { shared.client_sleeps.store(0, std::memory_order_relaxed); };
  uint32_t pulse = ring().pulse.load(std::memory_order_relaxed);
  absl::Duration silence;
  for (bool slept = false;; slept = true) {
    const uint32_t answered = shared.answered;
    if (answered == turn) return absl::OkStatus();
    if (broken() || (slept && socket.LookForEnd())) {
      // A daemon that is stopping answers, and then hangs up.
      return IsAnswered(slot, turn) ? absl::OkStatus() : socket.OutOfReach("it hung up");
    }
    const absl::Duration wait = std::min(patience(), absl::FromChrono(kLookPeriod));
    if (wait <= absl::ZeroDuration()) {
      return socket.OutOfReach("the call was cut short, or it did not reply in time");
    }
    if (silence > longest_silence) {
      socket.HangUp();
      return socket.OutOfReach("it has gone silent");
    }
    const auto start = std::chrono::steady_clock::now();
    same_host::SleepOn(shared.answered, answered, absl::ToChronoNanoseconds(wait));
    // No more than it meant to sleep: this process may have been stopped along with the daemon.
    silence += std::min(wait, absl::FromChrono(std::chrono::steady_clock::now() - start));
    const uint32_t latest = ring().pulse.load(std::memory_order_relaxed);
    if (std::exchange(pulse, latest) != latest) silence = absl::ZeroDuration();
  }
}

SameHostChannel::Call::Call(std::shared_ptr<SameHostChannel> channel, uint32_t slot, uint32_t turn)
    : channel_(std::move(channel)), slot_(slot), turn_(turn) {}

SameHostChannel::Call& SameHostChannel::Call::operator=(Call&& other) noexcept {
  if (this == &other) return *this;
  if (channel_ != nullptr) channel_->state_->Abandon(slot_);
  channel_ = std::move(other.channel_);
  slot_ = other.slot_;
  turn_ = other.turn_;
  next_look_ = other.next_look_;
  return *this;
}

SameHostChannel::Call::~Call() {
  if (channel_ != nullptr) channel_->state_->Abandon(slot_);
}

bool SameHostChannel::Call::ready() const {
  if (channel_ == nullptr) return true;
  State& state = *channel_->state_;
  if (state.IsAnswered(slot_, turn_) || state.broken()) return true;
  const auto now = std::chrono::steady_clock::now();
  if (!next_look_) next_look_ = now + kLookPeriod;
  if (now < *next_look_) return false;
  next_look_ = now + kLookPeriod;
  return state.socket.LookForEnd();
}

absl::Status SameHostChannel::Call::Await(Message& reply, Patience patience) {
  if (channel_ == nullptr) return FailArgument("the reply has been read already");
  const std::shared_ptr<SameHostChannel> channel = std::move(channel_);
  State& state = *channel->state_;
  if (state.inherited()) return state.socket.OutOfReach("the call was made before a fork");
  absl::Cleanup abandon = [&] { state.Abandon(slot_); };
  HEARTH_CLIENT_TRY(state.AwaitAnswer(slot_, turn_, patience));

  const same_host::Slot& shared = state.ring().slots[slot_];
  const uint64_t bytes = shared.reply_bytes.load(std::memory_order_relaxed);
  bool parsed = false;
  if (bytes <= same_host::kSlotBytes) {
    parsed = reply.ParseFromArray(shared.data.data(), static_cast<int>(bytes));
  } else if (bytes <= INT_MAX) {
    std::string whole;
    whole.reserve(bytes);
    for (;;) {
      whole.append(reinterpret_cast<const char*>(shared.data.data()),
                   std::min<uint64_t>(bytes - whole.size(), same_host::kSlotBytes));
      if (whole.size() == bytes) break;
      turn_ = state.Post(slot_, same_host::kNextPiece);
      HEARTH_CLIENT_TRY(state.AwaitAnswer(slot_, turn_, patience));
    }
    parsed = reply.ParseFromString(whole);
  }
  std::move(abandon).Cancel();
  state.free_slots |= SlotBit(slot_);
  return parsed ? absl::OkStatus() : state.socket.OutOfReach("its reply cannot be parsed");
}

absl::StatusOr<std::shared_ptr<SameHostChannel>> SameHostChannel::Open(
    const std::string& path, const std::string& namespace_name, const std::string& token,
    uint64_t lease, absl::Duration timeout, absl::Duration longest_silence) {
  WatchForFork();
  auto state = std::make_unique<State>(path, longest_silence);
  HEARTH_CLIENT_LET(memory, state->socket.Connect(namespace_name, token, lease, timeout));
  state->memory = std::move(memory);
  return std::shared_ptr<SameHostChannel>(new SameHostChannel(std::move(state)));
}

SameHostChannel::SameHostChannel(std::unique_ptr<State> state) : state_(std::move(state)) {}

SameHostChannel::~SameHostChannel() {
  if (!state_->inherited()) state_->socket.HangUp();
}

std::optional<SameHostChannel::Call> SameHostChannel::Send(const Message& program, size_t bytes) {
  if (bytes > same_host::kSlotBytes || state_->broken()) return std::nullopt;
  const std::optional<uint32_t> slot = state_->TakeSlot();
  if (!slot) return std::nullopt;
  program.SerializeWithCachedSizesToArray(state_->ring().slots[*slot].data.data());
  const uint32_t turn = state_->Post(*slot, bytes);
  return Call(shared_from_this(), *slot, turn);
}

void SameHostChannel::Ask(std::span<const uint8_t> program,
                          absl::FunctionRef<void(std::span<const uint8_t> reply)> read) {
  const std::optional<uint32_t> slot = state_->broken() ? std::nullopt : state_->TakeSlot();
  if (!slot) return;
  same_host::Slot& shared = state_->ring().slots[*slot];
  std::ranges::copy(program, shared.data.begin());
  const uint32_t turn = state_->Post(*slot, program.size());
  if (!state_->AwaitAnswer(*slot, turn, absl::InfiniteDuration).ok()) return state_->Abandon(*slot);
  const uint64_t bytes = shared.reply_bytes.load(std::memory_order_relaxed);
  if (bytes <= same_host::kSlotBytes) read({shared.data.data(), bytes});
  state_->free_slots |= SlotBit(*slot);
}

absl::StatusOr<SameHostBuffer> SameHostChannel::CreateBuffer(uint64_t bytes,
                                                             absl::Duration timeout) {
  if (state_->inherited()) return state_->socket.OutOfReach("it was opened before a fork");
  return state_->socket.CreateBuffer(bytes, timeout);
}

std::vector<uint64_t> SameHostChannel::TakeStrayBuffers() {
  if (state_->inherited()) return {};
  return state_->socket.TakeStrayBuffers();
}

bool SameHostChannel::broken() const { return state_->broken(); }

}  // namespace hearth::internal
