#include "server/same_host/poller.h"

#include <bit>
#include <utility>

#include "proto/same_host/system.h"
#include "server/same_host/poller_pool.h"
#include "server/same_host/ring_client.h"
#include "server/same_host/ring_request.h"

namespace hearth::server {
namespace {

constexpr auto kPollerSpin = std::chrono::microseconds(150);
// If its last pause was shorter than this, it stays awake as long: a request may wait for a slice
// of another's job, and a sleep costs the next one two wake-ups.
constexpr auto kPollerAwake = std::chrono::milliseconds(3);
// While its fibers wait for what cannot wake it.
constexpr auto kLongestPollerNap = std::chrono::milliseconds(1);
constexpr auto kReviewPeriod = std::chrono::milliseconds(10);
constexpr auto kRingFallsQuietAfter = std::chrono::milliseconds(100);
// It then sees to its fibers, and goes on with the next ring.
constexpr int kSinglesPerSweep = 32;
constexpr int kSinglesPerProgram = 4;

same_host::Vigil PollerVigil(bool pauses_are_short) {
  if (!same_host::Vigil::HasCoresToSpare()) return {.spin = {}, .awake = kPollerSpin};
  return {.spin = kPollerSpin, .awake = pauses_are_short ? kPollerAwake : kPollerSpin};
}

}  // namespace

Poller::Poller(PollerPool& pool) : pool_(pool), thread_([this] { Run(); }) {}

Poller::~Poller() { Stop(); }

void Poller::Give(std::shared_ptr<RingClient> client) {
  {
    const std::lock_guard lock(mutex_);
    given_.push_back(std::move(client));
    has_given_ = true;
  }
  changed_.notify_one();
}

void Poller::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Poller::Run() {
  Clock::time_point now = reviewed_ = Clock::now();
  Clock::time_point last_work = now;
  same_host::Vigil vigil = PollerVigil(false);
  while (!stopping_ || !fibers_.empty() || !lane_.empty()) {
    if (Round(now)) {
      if (now - last_work > kPollerSpin) vigil = PollerVigil(now - last_work < kPollerAwake);
      last_work = Clock::now();
      busy_ += last_work - std::exchange(now, last_work);
    } else {
      if (!vigil.Keep(now - last_work)) Sleep(now - last_work);
      now = Clock::now();
    }
    if (now - reviewed_ > kReviewPeriod) Review(now);
  }
}

bool Poller::Round(Clock::time_point now) {
  bool worked = AcceptGiven(now);
  worked |= fibers_.Advance(now);
  // The latest to be woken goes first, so new programs wait until all have gone.
  if (!fibers_.has_woken()) worked |= Sweep(now);
  worked |= lane_.Dispatch(now, [&](Posting posting) { RunAlone(std::move(posting)); });
  return worked;
}

bool Poller::AcceptGiven(Clock::time_point now) {
  if (!has_given_.load(std::memory_order_relaxed)) return false;
  const std::lock_guard lock(mutex_);
  for (std::shared_ptr<RingClient>& client : given_) watched_.push_back({std::move(client), now});
  given_.clear();
  has_given_ = false;
  ring_count_ = watched_.size();
  return true;
}

bool Poller::Sweep(Clock::time_point now) {
  int taken = 0;
  for (size_t visited = 0; visited < watched_.size() && taken < kSinglesPerSweep; ++visited) {
    if (++next_ring_ >= watched_.size()) next_ring_ = 0;
    Watched& ring = watched_[next_ring_];
    if (ring.seen == 0) ring.seen = ring.client->ring().Posted();
    for (const int most = taken + kSinglesPerSweep;
         taken < most && ring.seen != 0 && !ring.client->ended();) {
      taken += Take(ring.client, std::countr_zero(ring.seen), now);
      ring.seen &= ring.seen - 1;
      ring.last_post = now;
    }
  }
  return taken != 0;
}

int Poller::Take(const std::shared_ptr<RingClient>& client, uint32_t slot, Clock::time_point now) {
  const SharedRing::Post post = client->ring().Take(slot);
  if (post.kind == SharedRing::Post::Kind::kFault) {
    client->Expel("a post out of turn, or of a wrong length");
  }
  if (post.kind != SharedRing::Post::Kind::kProgram) return kSinglesPerProgram;
  Posting posting{client, slot, post.bytes, now};
  if (lane_.Take(posting)) return 1;
  RunAlone(std::move(posting));
  return kSinglesPerProgram;
}

void Poller::RunAlone(Posting posting) {
  const auto [client, slot, bytes, arrived] = std::move(posting);
  auto request = std::make_unique<RingRequest>(client, slot, bytes, arrived);
  if (!fibers_.Start(request, arrived)) client->backlog().Add(std::move(request));
}

void Poller::Review(Clock::time_point now) {
  load_ = std::chrono::duration<double>(std::exchange(busy_, {})) / (now - reviewed_);
  reviewed_ = now;
  DropRingsQuietSince(now - kRingFallsQuietAfter);
  if (watched_.empty()) return;
  if (Poller* other = pool_.FindRelief(*this)) {
    other->Give(std::move(watched_.back().client));
    watched_.pop_back();
    ring_count_ = watched_.size();
  }
}

void Poller::DropRingsQuietSince(Clock::time_point time) {
  std::erase_if(watched_, [&](const Watched& ring) {
    return ring.client->ended() || (ring.last_post <= time && ring.client->ring().StopWatching());
  });
  ring_count_ = watched_.size();
}

void Poller::Sleep(Clock::duration idle) {
  DropRingsQuietSince(Clock::time_point::max());
  if (!watched_.empty()) return;
  load_ = 0;
  std::unique_lock lock(mutex_);
  if (fibers_.empty()) {
    changed_.wait(lock, [&] { return has_given_ || stopping_; });
  } else {
    changed_.wait_for(lock, Nap(idle, kLongestPollerNap), [&] { return has_given_.load(); });
  }
}

}  // namespace hearth::server
