#include "server/device/machine_link.h"

#include <bit>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "kernels/team/futex.h"
#include "proto/same_host/brief_mutex.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

// A sleep costs over 50 us, so a thread spins for longer than small jobs take. On the CPU the
// machine may need its core.
constexpr auto kSpinOnGpu = microseconds(150);
constexpr auto kSpinOnCpu = microseconds(15);
// How late a long job's reply can be noticed: on a GPU, which cannot wake the thread; and when the
// kernel parks just as the job arrives.
constexpr auto kLongestNapOnGpu = microseconds(100);
constexpr auto kLongestNapOnCpu = milliseconds(2);
// A nap would add a tenth to a job of a millisecond, so a few threads yield instead, for this long.
constexpr auto kWatchOnGpu = milliseconds(4);
constexpr uint32_t kMostWatchers = 2;

// Counts the threads that wait for the GPU past their spin, in this process, whose cores they
// share.
class Watcher {
 public:
  Watcher() : rank_(count_++) {}
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher() { --count_; }

  bool may_yield() const { return rank_ < kMostWatchers; }

 private:
  static inline std::atomic<uint32_t> count_ = 0;
  uint32_t rank_;
};

uint32_t Acquire(uint32_t& word) { return std::atomic_ref(word).load(std::memory_order_acquire); }

uint64_t ReadStatistic(uint64_t& word) {
  return std::atomic_ref(word).load(std::memory_order_relaxed);
}

}  // namespace

absl::Status MachineLink::Start() {
  HEARTH_ASSIGN_OR_RETURN(void* machine, backend_->AllocateOnDevice(sizeof(kernels::Machine)));
  HEARTH_ASSIGN_OR_RETURN(void* mailbox, backend_->AllocateOnHost(sizeof(kernels::Mailbox)));
  machine_ = static_cast<kernels::Machine*>(machine);
  mailbox_ = static_cast<kernels::Mailbox*>(mailbox);
  watchdog_ = std::make_unique<Watchdog>(*backend_, [this] { return Progress(); });
  return absl::OkStatus();
}

MachineLink::~MachineLink() {
  if (watchdog_) Park();
}

uint64_t MachineLink::busy_nanos() const { return ReadStatistic(mailbox_->busy_nanos); }

// A thread that shares its time may be slow to see its reply, or to launch the kernel again. So the
// machine is judged by the jobs that it has, and only while it is resident.
std::optional<uint64_t> MachineLink::Progress() {
  uint32_t answered = 0;
  for (uint32_t slot = 0; slot < kernels::kSlots; ++slot) answered += replies(slot);
  const std::lock_guard lock(ring_mutex_);
  if (Parked() || (answered == jobs_ && !parking_)) return std::nullopt;
  return busy_nanos();
}

uint32_t MachineLink::replies(uint32_t slot) const {
  return Acquire(mailbox_->reply_counts[slot].value);
}

kernels::Report MachineLink::report(uint32_t slot, uint32_t replies_before) const {
  kernels::SlotReport& latest = mailbox_->reports[slot];
  const uint32_t reply = Acquire(latest.reply);
  // Unless it names a reply that has come since, or the next, an earlier job left it.
  if (reply - 1 - replies_before > replies(slot) - replies_before) return {};
  return {.done = ReadStatistic(latest.report.done),
          .total = ReadStatistic(latest.report.total),
          .nodes = ReadStatistic(latest.report.nodes)};
}

void MachineLink::Run(kernels::Message job, Waiter& waiter, bool cancellable) {
  uint32_t& count = mailbox_->reply_counts[job.slot].value;
  const uint32_t before = Acquire(count);
  Post(job);

  const bool wakes_host = backend_->traits().wakes_host;
  const Clock::time_point start = Clock::now();
  std::optional<Watcher> watcher;
  for (;;) {
    // In this order, so that a kernel that parked after replying is not launched for nothing.
    const bool parked = Parked();
    if (Acquire(count) != before) return;
    if (parked) {
      // Whoever has the mutex is launching the kernel, or needs it parked for now.
      const std::unique_lock lock(launch_mutex_, std::try_to_lock);
      if (lock && Parked()) Launch();
    }

    waiter.Yield();
    const Clock::duration waited = Clock::now() - start;
    if (waited < (wakes_host ? kSpinOnCpu : kSpinOnGpu)) continue;
    if (waiter.Poll() && std::exchange(cancellable, false)) Post({.slot = job.slot});
    if (waiter.shares_thread()) continue;
    if (!wakes_host && !watcher) watcher.emplace();
    if (watcher && watcher->may_yield() && waited < kWatchOnGpu) {
      std::this_thread::yield();
      continue;
    }
    const auto nap = Nap(waited, wakes_host ? kLongestNapOnCpu : kLongestNapOnGpu);
    kernels::FutexWait(count, before, std::chrono::nanoseconds(nap).count());
  }
}

void MachineLink::Unpin(std::byte* on_host) {
  const std::lock_guard lock(launch_mutex_);
  const bool resident = !Parked();
  Park();
  backend_->Unpin(on_host);
  // So that jobs get a round between one buffer and the next.
  if (resident) Launch();
}

void MachineLink::Post(kernels::Message message) {
  const std::unique_lock lock = same_host::BriefLock(ring_mutex_);
  kernels::Quad& pair = mailbox_->ring[messages_ % kernels::kRingSize / 2];
  uint64_t& word = messages_ % 2 == 0 ? pair.low : pair.high;
  message.serial = ++messages_;
  if (message.quads != 0) ++jobs_;
  // Publishes the slot's request.
  std::atomic_ref(word).store(std::bit_cast<uint64_t>(message), std::memory_order_release);
}

bool MachineLink::Parked() const {
  return Acquire(mailbox_->parked_launch) == static_cast<uint32_t>(launches_);
}

// If the kernel parks by itself first, the request only ends its next launch after one round.
void MachineLink::Park() {
  if (Parked()) return;
  Post({.slot = kernels::kSlots});
  parking_ = true;
  const Clock::time_point start = Clock::now();
  while (!Parked()) std::this_thread::sleep_for(Nap(Clock::now() - start, kLongestNapOnCpu));
  parking_ = false;
}

void MachineLink::Launch() {
  const BackendTraits& traits = backend_->traits();
  const absl::Status status = backend_->Launch({.machine = machine_,
                                                .mailbox = mailbox_,
                                                .tuning = traits.tuning,
                                                .schedule = traits.schedule,
                                                .serial = static_cast<uint32_t>(++launches_)});
  if (!status.ok()) watchdog().Die(std::string(status.message()));
}

}  // namespace hearth::server
