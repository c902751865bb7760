#include "server/device/device.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/device/machine_link.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Pinned memory is slow to allocate, so large columns pass through a few fixed buffers.
constexpr uint32_t kStagingBuffers = 16;
constexpr uint64_t kStagingBytes = uint64_t{2} << 20;
constexpr uint32_t kLongJobs = kernels::kSlots / 4 * 3;
// A debugging tool slows the kernel, and may stop it.
constexpr auto kStuckUnderTools = std::chrono::minutes(4);

class Patient final : public Waiter {
  bool Poll() override { return false; }
};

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

struct Device::Common {
  explicit Common(std::unique_ptr<Backend> backend) : link(std::move(backend)) {}

  MachineLink link;
  std::byte* staging = nullptr;
  TicketPool slots{kernels::kSlots};
  TicketPool long_jobs{kLongJobs};
  TicketPool staging_buffers{kStagingBuffers};
};

absl::StatusOr<std::unique_ptr<Device>> Device::Open(const DeviceOptions& options) {
  HEARTH_ASSIGN_OR_RETURN(std::unique_ptr<Backend> backend, ChooseBackend(options));
  if (options.wrap_backend) backend = options.wrap_backend(std::move(backend));
  BackendTraits& traits = backend->traits();
  kernels::Schedule& schedule = traits.schedule;
  if (options.tiny) {
    traits.tuning = {.block_items = 40, .step_items = 100, .tiny = true};
    schedule.block_slice_nanos = schedule.grid_slice_nanos = 0;
  }
  schedule.idle_nanos =
      options.run_to_completion ? 0 : options.idle_nanos.value_or(schedule.idle_nanos);
  schedule.resident_nanos = options.resident_nanos.value_or(schedule.resident_nanos);
  if (options.run_to_completion) traits.stuck_after = kStuckUnderTools;

  const uint64_t memory_bytes = options.memory_bytes.value_or(traits.default_memory_bytes);
  std::unique_ptr<Device> device(new Device(std::move(backend), memory_bytes));
  HEARTH_RETURN_IF_ERROR(device->Start());
  return device;
}

Device::Device(std::unique_ptr<Backend> backend, uint64_t memory_bytes)
    : common_(std::make_shared<Common>(std::move(backend))),
      memory_(link().backend(), memory_bytes) {}

Device::Device(Device& whole, uint64_t memory_quota)
    : common_(whole.common_), memory_(whole.memory_, memory_quota) {}

Device::~Device() = default;

absl::Status Device::Start() {
  HEARTH_ASSIGN_OR_RETURN(void* staging,
                          link().backend().AllocateOnHost(kStagingBuffers * kStagingBytes));
  common_->staging = static_cast<std::byte*>(staging);
  HEARTH_RETURN_IF_ERROR(link().Start());

  Patient patient;
  const uint64_t blocks = RunOwn(kernels::Opcode::kInit, {}, patient);
  if (blocks == traits().blocks) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat(blocks, " of the kernel's ", traits().blocks, " blocks answered"));
}

MachineLink& Device::link() const { return common_->link; }
const BackendTraits& Device::traits() const { return link().backend().traits(); }
uint64_t Device::launches() const { return link().launches(); }
uint64_t Device::busy_nanos() const { return link().busy_nanos(); }
bool Device::live() const { return link().watchdog().live(); }

void Device::OnFailure(std::function<void()> hook) { link().watchdog().OnFailure(std::move(hook)); }

Device::Slot Device::TakeSlot(Waiter& waiter) {
  return {link(), common_->slots.Take(slots_, waiter)};
}

std::optional<TicketPool::Ticket> Device::AdmitLongJob(Waiter& waiter) {
  return common_->long_jobs.TakeUnlessStopped(long_jobs_, waiter);
}

Device::Slot::Slot(MachineLink& link, TicketPool::Ticket ticket)
    : link_(link), ticket_(std::move(ticket)), replies_before_(link.replies(ticket_.number())) {}

kernels::Report Device::Slot::report() const {
  return link_.report(ticket_.number(), replies_before_);
}

std::byte* Device::Slot::request() const {
  return reinterpret_cast<std::byte*>(&link_.mailbox().requests[ticket_.number()]);
}

std::byte* Device::Slot::on_device() const {
  return reinterpret_cast<std::byte*>(&link_.machine()->images[ticket_.number()]);
}

const std::byte* Device::Slot::reply() const {
  return reinterpret_cast<std::byte*>(&link_.mailbox().replies[ticket_.number()]);
}

void Device::Slot::Run(size_t bytes, Waiter& waiter, bool cancellable) const {
  link_.Run({.slot = static_cast<uint8_t>(ticket_.number()),
             .share = static_cast<uint8_t>(ticket_.seat()),
             .quads = static_cast<uint16_t>(kernels::DivideUp(bytes, sizeof(kernels::Quad)))},
            waiter, cancellable);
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
    const TicketPool::Ticket ticket = common_->staging_buffers.Take(staging_buffers_, waiter);
    std::byte* buffer = common_->staging + ticket.number() * kStagingBytes;
    std::memcpy(buffer, from.data() + done, bytes);
    Copy(to + done, buffer, bytes, waiter);
  }
}

void Device::Download(std::span<std::byte> to, const std::byte* from, Waiter& waiter) {
  for (uint64_t done = 0; done < to.size(); done += kStagingBytes) {
    const uint64_t bytes = std::min(kStagingBytes, to.size() - done);
    const TicketPool::Ticket ticket = common_->staging_buffers.Take(staging_buffers_, waiter);
    std::byte* buffer = common_->staging + ticket.number() * kStagingBytes;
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
