#include "server/device/device.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kernels/team/futex.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

// Pinned memory is slow to allocate, so large columns pass through a few fixed buffers.
constexpr uint32_t kStagingBuffers = 8;
constexpr uint64_t kStagingBytes = uint64_t{2} << 20;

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
constexpr auto kFaultCheckPeriod = milliseconds(20);
// Counted, not timed, so that a process that was suspended goes on.
constexpr uint64_t kChecksWithoutProgress =
    2 * std::chrono::nanoseconds(kernels::kWaitBoundNanos) / kFaultCheckPeriod;

class Patient final : public Waiter {
  bool Poll() override { return false; }
};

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

[[noreturn]] void Die(std::string_view cause) {
  std::fprintf(stderr, "hearthd: the device has failed, and its structures are lost: %.*s\n",
               static_cast<int>(cause.size()), cause.data());
  std::_Exit(kDeviceFailedStatus);
}

uint32_t Acquire(uint32_t& word) { return std::atomic_ref(word).load(std::memory_order_acquire); }

uint64_t ReadStatistic(uint64_t& word) {
  return std::atomic_ref(word).load(std::memory_order_relaxed);
}

uint64_t Address(const void* pointer) { return std::bit_cast<uint64_t>(pointer); }

absl::StatusOr<std::unique_ptr<Backend>> ChooseBackend(const DeviceOptions& options) {
  std::string reason = "as asked";
  if (options.backend != BackendChoice::kCpu) {
    auto cuda = OpenCudaBackend();
    if (cuda.ok()) {
      absl::StrAppend(&(*cuda)->traits().detail, "; ",
                      options.backend == BackendChoice::kCuda ? reason : "a usable GPU was found");
      return cuda;
    }
    reason = std::string(cuda.status().message());
    if (options.backend == BackendChoice::kCuda) {
      return absl::UnavailableError(absl::StrCat("the cuda back end cannot start: ", reason));
    }
  }
  auto cpu = OpenCpuBackend(options.threads);
  absl::StrAppend(&cpu->traits().detail, "; ", reason);
  return cpu;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> Device::Open(const DeviceOptions& options) {
  HEARTH_ASSIGN_OR_RETURN(std::unique_ptr<Backend> backend, ChooseBackend(options));
  BackendTraits& traits = backend->traits();
  kernels::Schedule& schedule = traits.schedule;
  if (options.tiny) {
    traits.tuning = {.block_items = 40, .step_items = 100, .tiny = true};
    schedule.block_slice_nanos = schedule.grid_slice_nanos = 0;
  }
  schedule.idle_nanos =
      options.run_to_completion ? 0 : options.idle_nanos.value_or(schedule.idle_nanos);
  schedule.resident_nanos = options.resident_nanos.value_or(schedule.resident_nanos);

  const uint64_t memory_bytes = options.memory_bytes.value_or(traits.default_memory_bytes);
  std::unique_ptr<Device> device(new Device(std::move(backend), memory_bytes));
  HEARTH_RETURN_IF_ERROR(device->Start());
  return device;
}

Device::Device(std::unique_ptr<Backend> backend, uint64_t memory_bytes)
    : backend_(std::move(backend)),
      memory_(*backend_, memory_bytes),
      slots_(kernels::kSlots),
      long_jobs_(kernels::kSlots / 2),
      staging_buffers_(kStagingBuffers) {}

absl::Status Device::Start() {
  HEARTH_ASSIGN_OR_RETURN(void* machine, backend_->AllocateOnDevice(sizeof(kernels::Machine)));
  HEARTH_ASSIGN_OR_RETURN(void* mailbox, backend_->AllocateOnHost(sizeof(kernels::Mailbox)));
  HEARTH_ASSIGN_OR_RETURN(void* staging, backend_->AllocateOnHost(kStagingBuffers * kStagingBytes));
  machine_ = static_cast<kernels::Machine*>(machine);
  mailbox_ = static_cast<kernels::Mailbox*>(mailbox);
  staging_ = static_cast<std::byte*>(staging);

  Patient patient;
  const uint64_t blocks = RunOwn(kernels::Opcode::kInit, {}, patient);
  if (blocks == traits().blocks) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat(blocks, " of the kernel's ", traits().blocks, " blocks answered"));
}

Device::~Device() {
  if (mailbox_ == nullptr || Parked()) return;
  Patient patient;
  RunOwn(kernels::Opcode::kHalt, {}, patient);
}

uint64_t Device::busy_nanos() const { return ReadStatistic(mailbox_->busy_nanos); }

Device::Slot::Slot(Device& device, TicketPool::Ticket ticket)
    : device_(device), ticket_(std::move(ticket)), replies_before_(replies()) {}

uint32_t Device::Slot::replies() const {
  return Acquire(device_.mailbox_->reply_counts[ticket_.number()].value);
}

kernels::Report Device::Slot::report() const {
  kernels::SlotReport& latest = device_.mailbox_->reports[ticket_.number()];
  const uint32_t reply = Acquire(latest.reply);
  // Unless it names a reply that this object has had or awaits, an earlier holder's job left it.
  if (reply - 1 - replies_before_ > replies() - replies_before_) return {};
  return {.done = ReadStatistic(latest.report.done),
          .total = ReadStatistic(latest.report.total),
          .nodes = ReadStatistic(latest.report.nodes)};
}

std::byte* Device::Slot::request() const {
  return reinterpret_cast<std::byte*>(&device_.mailbox_->requests[ticket_.number()]);
}

std::byte* Device::Slot::on_device() const {
  return reinterpret_cast<std::byte*>(&device_.machine_->images[ticket_.number()]);
}

const std::byte* Device::Slot::reply() const {
  return reinterpret_cast<std::byte*>(&device_.mailbox_->replies[ticket_.number()]);
}

void Device::Slot::Run(size_t bytes, Waiter& waiter, bool cancellable) const {
  const uint32_t slot = ticket_.number();
  const uint32_t replies_so_far = replies();
  device_.Post(slot, bytes);
  device_.AwaitReply(slot, replies_so_far, waiter, cancellable);
}

void Device::Post(uint32_t slot, size_t bytes) {
  const std::lock_guard lock(ring_mutex_);
  kernels::Quad& pair = mailbox_->ring[messages_ % kernels::kRingSize / 2];
  uint64_t& word = messages_ % 2 == 0 ? pair.low : pair.high;
  const kernels::Message message{
      .serial = ++messages_,
      .slot = static_cast<uint16_t>(slot),
      .quads = static_cast<uint16_t>(kernels::DivideUp(bytes, sizeof(kernels::Quad)))};
  // Publishes the slot's request.
  std::atomic_ref(word).store(std::bit_cast<uint64_t>(message), std::memory_order_release);
}

bool Device::Parked() const {
  return Acquire(mailbox_->parked_launch) == static_cast<uint32_t>(launches_);
}

void Device::LaunchIfParked() {
  if (!Parked()) return;
  const std::lock_guard lock(launch_mutex_);
  if (!Parked()) return;
  const absl::Status status = backend_->Launch({.machine = machine_,
                                                .mailbox = mailbox_,
                                                .tuning = traits().tuning,
                                                .schedule = traits().schedule,
                                                .serial = static_cast<uint32_t>(++launches_)});
  if (!status.ok()) Die(std::string(status.message()));
}

void Device::AwaitReply(uint32_t slot, uint32_t replies, Waiter& waiter, bool cancellable) {
  uint32_t& count = mailbox_->reply_counts[slot].value;
  const bool wakes_host = traits().wakes_host;
  const Clock::time_point start = Clock::now();
  Clock::time_point checked = start;
  uint64_t progress = 0;
  uint64_t checks_without_progress = 0;
  std::optional<Watcher> watcher;
  for (;;) {
    // In this order, so that a kernel that parked after replying is not launched for nothing.
    const bool parked = Parked();
    if (Acquire(count) != replies) return;
    if (parked) LaunchIfParked();

    waiter.Yield();
    const Clock::time_point now = Clock::now();
    if (now - start < (wakes_host ? kSpinOnCpu : kSpinOnGpu)) continue;
    if (waiter.Poll() && std::exchange(cancellable, false)) Post(slot, 0);
    if (now - checked > kFaultCheckPeriod) {
      checked = now;
      if (const absl::Status status = backend_->Check(); !status.ok()) {
        Die(std::string(status.message()));
      }
      const uint64_t busy = busy_nanos();
      checks_without_progress =
          std::exchange(progress, busy) == busy ? checks_without_progress + 1 : 0;
      if (checks_without_progress > kChecksWithoutProgress) Die("the kernel is stuck");
    }
    if (waiter.shares_thread()) continue;
    if (!wakes_host && !watcher) watcher.emplace();
    if (watcher && watcher->may_yield() && now - start < kWatchOnGpu) {
      std::this_thread::yield();
      continue;
    }
    const auto nap = Nap(now - start, wakes_host ? kLongestNapOnCpu : kLongestNapOnGpu);
    kernels::FutexWait(count, replies, std::chrono::nanoseconds(nap).count());
  }
}

uint64_t Device::RunOwn(kernels::Opcode opcode, std::initializer_list<uint64_t> immediates,
                        Waiter& waiter) {
  struct Image {
    kernels::Job job;
    kernels::Instruction instruction;
    uint64_t value;
  };
  const Slot slot = TakeSlot(waiter);
  auto* image = new (slot.request())
      Image{.job = {.count = 1}, .instruction = {.opcode = opcode, .run_end = 1}};
  image->instruction.outputs[0] = {.data = slot.on_device() + offsetof(Image, value),
                                   .capacity = 1};
  std::ranges::copy(immediates, image->instruction.immediates);
  slot.Run(sizeof(Image), waiter, /*cancellable=*/false);
  return reinterpret_cast<const Image*>(slot.reply())->value;
}

void Device::Upload(std::byte* to, std::span<const std::byte> from, Waiter& waiter) {
  for (uint64_t done = 0; done < from.size(); done += kStagingBytes) {
    const uint64_t bytes = std::min(kStagingBytes, from.size() - done);
    const TicketPool::Ticket ticket = staging_buffers_.Take(waiter);
    std::byte* buffer = staging_ + ticket.number() * kStagingBytes;
    std::memcpy(buffer, from.data() + done, bytes);
    Copy(to + done, buffer, bytes, waiter);
  }
}

void Device::Download(std::span<std::byte> to, const std::byte* from, Waiter& waiter) {
  for (uint64_t done = 0; done < to.size(); done += kStagingBytes) {
    const uint64_t bytes = std::min(kStagingBytes, to.size() - done);
    const TicketPool::Ticket ticket = staging_buffers_.Take(waiter);
    std::byte* buffer = staging_ + ticket.number() * kStagingBytes;
    Copy(buffer, from + done, bytes, waiter);
    std::memcpy(to.data() + done, buffer, bytes);
  }
}

void Device::Copy(std::byte* to, const std::byte* from, uint64_t bytes, Waiter& waiter) {
  RunOwn(kernels::Opcode::kCopy, {Address(to), Address(from), bytes}, waiter);
}

void Device::Clear(std::byte* to, uint64_t bytes, Waiter& waiter) {
  RunOwn(kernels::Opcode::kClear, {Address(to), bytes}, waiter);
}

}  // namespace hearth::server
